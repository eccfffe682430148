#!/usr/bin/env python3
"""Trains one run on a Ray cluster: one learner and some workers, which Ray restarts if they die.

Example:
  scripts/cluster.py --run s3://bucket/big --minutes 120 --workers 8 -- --set network.width=256
"""

import argparse
import ctypes
import io
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import ray

ROOT = Path(__file__).resolve().parent.parent
PR_SET_PDEATHSIG = 1
# The exit code for a mistake of the user's, here as in the program.
MISTAKE = 2
MISSING_LIBRARY = 127
# With configs/cluster.toml, one core of the learner keeps up with so many of the workers'.
WORKER_CPUS_PER_LEARNER_CPU = 14
# The program learns on no more threads.
MAX_LEARNER_CPUS = 16
# The starts of the names of variables that make one setting together, so must not be mixed.
AWS_GROUPS = {
    "credentials": (
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_WEB_IDENTITY_",
        "AWS_ROLE_",
        "AWS_CONTAINER_",
    ),
    "endpoint": ("AWS_ENDPOINT", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"),
    "region": ("AWS_REGION", "AWS_DEFAULT_REGION"),
}


class Died(Exception):
    """The program ended in a way that a second try may fix."""


class CannotRun(Exception):
    """The program ended in a way that no second try fixes."""


@dataclass(frozen=True)
class Cargo:
    """What a task needs. It travels in Ray's object store, which is not logged."""

    program: bytes
    aws: dict[str, str]
    # By absolute path. A node lays them out alike under a folder of its own, and runs the program
    # at the launcher's place in that copy, so relative paths mean there what they mean here.
    files: dict[Path, bytes] = field(default_factory=dict)
    working_directory: Path = field(default_factory=Path.cwd)


@dataclass(frozen=True)
class Outcome:
    """What the learner printed, and its event files by name."""

    text: str
    events: dict[str, bytes]


def fail(message: object, code: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(code)


def aws_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Those that are set. An empty one is not, as for the program."""
    return {
        name: value
        for name, value in environment.items()
        if name.startswith("AWS_") and value.strip()
    }


def environment_on(node: Mapping[str, str], shipped: Mapping[str, str]) -> dict[str, str]:
    """A node's own variables, and the launcher's for each setting that the node lacks."""

    def setting(name: str) -> str:
        # This one names STS, the service that gives a role its credentials.
        if name == "AWS_ENDPOINT_URL_STS":
            return name
        return next((key for key, starts in AWS_GROUPS.items() if name.startswith(starts)), name)

    own = {setting(name) for name in aws_variables(node)}
    if node.get("AWS_EC2_METADATA_DISABLED", "").strip().lower() == "false":
        own.add("credentials")
    return {**node, **{name: value for name, value in shipped.items() if setting(name) not in own}}


def named_in(file: Path, key: str) -> Path | None:
    """What a TOML file's key names, taken as a path from the file's folder."""
    data = file.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        table = tomllib.loads("\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines()))
    except ValueError:
        # The program will say what is wrong with it.
        return None
    value = {name.lower(): value for name, value in table.items()}.get(key)
    return file.parent / value if isinstance(value, str) else None


def split_section(variant: Path) -> tuple[Path, str]:
    """The file of `FILE.ini:NAME` and its `:NAME`. Any other variant is all file."""
    file, _, name = str(variant).rpartition(":")
    return (Path(file), f":{name}") if file.lower().endswith(".ini") else (variant, "")


@dataclass
class Training:
    """The arguments of `andernach train` on a node, and the files from here that they need."""

    words: list[str] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)
    events: Path | None = None
    threads: int | None = None

    def ship(self, file: Path) -> str:
        """Adds the file, and gives the path by which a node finds it."""
        self.files[Path(os.path.abspath(file))] = file.read_bytes()
        return os.path.relpath(file)

    def ship_variant(self, file: Path) -> str:
        """Ships a variant file with all that it extends."""
        path = self.ship(file)
        base = named_in(file, "extends")
        if base and base.is_file() and Path(os.path.abspath(base)) not in self.files:
            self.ship_variant(base)
        return path


def plan_training(config: Path, words: list[str]) -> Training:
    """A name that is no file here, such as a built-in variant's or a URL, is passed on as it is."""
    parser = argparse.ArgumentParser("andernach train", add_help=False, allow_abbrev=False)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--variant")
    parser.add_argument("--init")
    parser.add_argument("--events", type=Path)
    parser.add_argument("--threads", type=int)
    given, others = parser.parse_known_args(words)
    training = Training(threads=given.threads)
    training.words += [training.ship(config), *others]

    # As in the program, --variant overrides --set, which overrides the config.
    variant = named_in(config, "variant")
    for setting in given.set:
        training.words += ["--set", setting]
        key, _, value = setting.partition("=")
        if key.strip().lower() == "variant":
            variant = Path(value.strip().strip("'\""))
    if given.variant:
        variant = Path(given.variant)
    file, section = split_section(variant) if variant else (None, "")
    if file and file.is_file():
        training.words += ["--variant", training.ship_variant(file) + section]
    elif given.variant:
        training.words += ["--variant", given.variant]

    if given.init:
        # A run's directory stands for its newest net.
        net = max(Path(given.init).glob("nets/[0-9]*.safetensors"), default=Path(given.init))
        is_here = given.init != "builtin" and net.is_file()
        training.words += ["--init", training.ship(net) if is_here else given.init]
    if given.events:
        training.events = given.events.resolve()
    return training


def default_learner_cpus(worker_cpus: int, largest_node: int) -> int:
    """As many as keep up with the workers, if a node has that many."""
    wanted = math.ceil(worker_cpus / WORKER_CPUS_PER_LEARNER_CPU)
    return max(1, min(wanted, MAX_LEARNER_CPUS, largest_node))


def largest_node_cpus() -> int:
    nodes = [node for node in ray.nodes() if node["Alive"]]
    return max((int(node["Resources"].get("CPU", 0)) for node in nodes), default=0)


def unpack(program: bytes, folder: Path) -> Path:
    """Puts a binary, or an archive from scripts/package, into the folder."""
    if program.startswith(b"\x1f\x8b"):
        with tarfile.open(fileobj=io.BytesIO(program)) as archive:
            archive.extractall(folder)
        return next(folder.glob("*/andernach"))
    path = folder / "andernach"
    path.write_bytes(program)
    path.chmod(0o755)
    return path


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def execute(cargo: Cargo, words: list[str]) -> str:
    """Runs the program on a node, and gives what it printed."""
    with tempfile.TemporaryDirectory(prefix="andernach-") as folder:
        program = unpack(cargo.program, Path(folder))

        def copy_of(path: Path) -> Path:
            return Path(folder, "files", *path.parts[1:])

        copy_of(cargo.working_directory).mkdir(parents=True)
        for path, data in cargo.files.items():
            copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path).write_bytes(data)
        done = subprocess.run(
            [program, *words],
            cwd=copy_of(cargo.working_directory),
            env=environment_on(os.environ, cargo.aws),
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=die_with_parent,
            check=False,
        )
    if done.returncode in (MISTAKE, MISSING_LIBRARY):
        raise CannotRun(f"andernach {words[0]} cannot run; its message is above")
    if done.returncode != 0:
        time.sleep(2)
        raise Died(f"andernach {words[0]} ended with {done.returncode}")
    return done.stdout


def learn(cargo: Cargo, words: list[str], events: Path | None, deadline: float) -> Outcome:
    """A restarted learner gets only the time that is left."""
    seconds = max(1, round(deadline - time.time()))
    # The launcher has made the events' folder, so a node that lacks it does not share it. There
    # they go into one that a restarted learner finds again.
    spare = Path(tempfile.gettempdir(), f"andernach-events-{os.getuid()}-{deadline}")
    if events:
        events = events if events.is_dir() else spare
        words = [*words, "--events", str(events)]
    try:
        text = execute(cargo, ["train", "--time", f"{seconds}s", *words])
    except Died as error:
        if time.time() > deadline:
            raise RuntimeError(f"{error}, and the time is up; its message is above") from None
        raise
    files = events.glob("events.out.tfevents.*") if events else []
    outcome = Outcome(text, {file.name: file.read_bytes() for file in files})
    if events == spare:
        shutil.rmtree(spare)
    return outcome


def supervise(learner: Any, workers: list[Any], deadline: float) -> Outcome:
    """Waits for the learner. Workers that cannot run are given up, until none is left.

    Ray lets a task wait for ever for a node that can take it, hence the deadline. Tasks that are
    left end with this process, which owns them.
    """
    running = [learner, *workers]
    failures = 0
    while True:
        ended, running = ray.wait(running, timeout=max(0, deadline - time.time()))
        if not ended:
            fail(
                "the learner has not ended in time; see with 'ray status' whether a node can "
                "take it, or raise --grace",
                1,
            )
        try:
            result = ray.get(ended[0])
        except ray.exceptions.RayError as error:
            failures += 1
            cause = getattr(error, "cause", error)
            if ended[0] == learner or failures == len(workers):
                fail(cause, MISTAKE if isinstance(cause, CannotRun) else 1)
            print(f"warning: {cause}", file=sys.stderr)
            continue
        if isinstance(result, Outcome):
            if running:
                ray.wait(running, num_returns=len(running), timeout=5)
            return result


def keep_events(folder: Path, events: dict[str, bytes]) -> None:
    """Writes those that are not here already, as they are if the node shares the folder."""
    for name, data in events.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(data)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--run", required=True, help="s3://BUCKET/NAME, or a directory that every node has")
    add("--minutes", type=float, required=True, help="how long to train")
    add("--workers", type=int, required=True, help="how many worker tasks")
    add("--worker-cpus", type=int, default=1, help="for each of them (default: 1)")
    add("--worker-gpus", type=float, default=0, help="for each of them, with a resnet")
    add(
        "--learner-cpus",
        type=int,
        help=f"its threads (default: 1 for each {WORKER_CPUS_PER_LEARNER_CPU} of the workers' CPUs)",
    )
    add("--learner-gpus", type=float, default=0, help="with a resnet")
    add("--config", type=Path, default=ROOT / "configs/cluster.toml")
    add(
        "--program",
        type=Path,
        default=ROOT / "target/release/andernach",
        help="the binary if nodes have libtorch where it was built, or else scripts/package's archive",
    )
    add("--worker-program", type=Path, help="a build without libtorch (default: --program)")
    add(
        "--grace",
        type=float,
        default=15,
        help="the minutes after --minutes at which to give up on the learner (default: 15)",
    )
    add("--address", default="auto", help="the Ray cluster's")
    add("train", nargs="*", help="after --, more arguments for andernach train")
    args = parser.parse_args()
    amounts = (args.minutes, args.grace, args.workers, args.worker_cpus)
    if not all(0 < amount < math.inf for amount in amounts):
        parser.error("--minutes, --grace, --workers and --worker-cpus must be above 0")
    if args.learner_cpus is not None and args.learner_cpus < 1:
        parser.error("--learner-cpus must be above 0")
    if not all(0 <= gpus < math.inf for gpus in (args.learner_gpus, args.worker_gpus)):
        parser.error("--learner-gpus and --worker-gpus must be 0 or more")
    for path in (args.config, args.program, args.worker_program):
        if path and not path.is_file():
            parser.error(f"there is no file {path}; fix the path, or build it with scripts/run")
    return args


def main() -> None:
    args = parse()
    run = args.run if "://" in args.run else str(Path(args.run).resolve())
    aws = aws_variables(os.environ)
    try:
        training = plan_training(args.config, args.train)
        if training.threads is not None and (args.learner_cpus or training.threads < 1):
            fail("give the learner's threads once, above 0, as --learner-cpus", MISTAKE)
        if training.events:
            training.events.mkdir(parents=True, exist_ok=True)
        ray.init(address=args.address)
    except OSError as error:
        fail(error, MISTAKE)

    def restarted(task: Any, cpus: int, gpus: float) -> Any:
        return ray.remote(task).options(
            num_cpus=cpus, num_gpus=gpus, max_retries=-1, retry_exceptions=[Died]
        )

    deadline = time.time() + 60 * args.minutes
    cargo = ray.put(Cargo(args.program.read_bytes(), aws, training.files))
    cpus = args.learner_cpus or training.threads
    cpus = cpus or default_learner_cpus(args.workers * args.worker_cpus, largest_node_cpus())
    words = ["--run", run, "--workers", "0", "--threads", str(cpus), *training.words]
    task = restarted(learn, cpus, args.learner_gpus)
    learner = task.remote(cargo, words, training.events, deadline)
    # Workers that came first could take the CPU that the learner needs.
    ray.wait([learner], timeout=3)

    if args.worker_program:
        cargo = ray.put(Cargo(args.worker_program.read_bytes(), aws))
    words = ["worker", "--run", run, "--threads", str(args.worker_cpus), "--name", "ray"]
    # The learner may take long to get its node, or to fetch its replay buffer.
    words += ["--wait", f"{60 * args.minutes + 60:.0f}s"]
    worker = restarted(execute, args.worker_cpus, args.worker_gpus)
    workers = [worker.remote(cargo, words) for _ in range(args.workers)]

    outcome = supervise(learner, workers, deadline + 60 * args.grace)
    print(outcome.text, end="")
    if training.events:
        keep_events(training.events, outcome.events)


if __name__ == "__main__":
    main()
