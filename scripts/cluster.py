#!/usr/bin/env python3
"""Trains one run on a Ray cluster: one learner and some workers, which Ray restarts if they die.

Example:
  scripts/cluster.py --run s3://bucket/big --minutes 120 --workers 8 -- --set network.width=256
"""

import argparse
import ctypes
import io
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

ROOT = Path(__file__).resolve().parent.parent
PR_SET_PDEATHSIG = 1


class Died(Exception):
    """The program ended in a way that a second try may mend."""


@dataclass(frozen=True)
class Cargo:
    """What a task needs. It travels in Ray's object store, which is not logged."""

    program: bytes
    config: bytes
    aws: dict[str, str]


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
    with tempfile.TemporaryDirectory(prefix="andernach-") as folder:
        (Path(folder) / "config.toml").write_bytes(cargo.config)
        command = [str(unpack(cargo.program, Path(folder))), *words]
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | cargo.aws,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=die_with_parent,
            check=False,
        )
    # 2 is a mistake of the user's, and 127 a missing library. No second try mends either.
    if done.returncode in (2, 127):
        raise RuntimeError(f"andernach {words[0]} cannot run; its message is above")
    if done.returncode != 0:
        time.sleep(2)
        raise Died(f"andernach {words[0]} ended with {done.returncode}")
    return done.stdout


def learn(cargo: Cargo, words: list[str], deadline: float) -> str:
    """A restarted learner gets only the time that is left."""
    seconds = max(1, round(deadline - time.time()))
    try:
        return execute(cargo, ["train", "config.toml", "--time", f"{seconds}s", *words])
    except Died as error:
        if time.time() > deadline:
            raise RuntimeError(f"{error}, and the time is up; its message is above") from None
        raise


def supervise(learner: Any, workers: list[Any]) -> str:
    """The learner's last words. Workers that cannot run are given up, until none is left."""
    running, failures = [learner, *workers], 0
    while True:
        [task], running = ray.wait(running)
        try:
            text = str(ray.get(task))
        except RuntimeError as error:
            failures += 1
            message = getattr(error, "cause", error)
            if task == learner or failures == len(workers):
                sys.exit(f"error: {message}")
            print(f"warning: {message}", file=sys.stderr)
            continue
        if task == learner:
            if running:
                ray.wait(running, num_returns=len(running), timeout=5)
            return text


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
    add("--learner-gpus", type=float, default=0, help="with a resnet")
    add("--config", type=Path, default=ROOT / "configs/cluster.toml")
    add(
        "--program",
        type=Path,
        default=ROOT / "target/release/andernach",
        help="the binary if nodes have libtorch where it was built, or else scripts/package's archive",
    )
    add("--worker-program", type=Path, help="a build without libtorch (default: --program)")
    add("--address", default="auto", help="the Ray cluster's")
    add("train", nargs="*", help="after --, more arguments for andernach train")
    args = parser.parse_args()
    if args.minutes <= 0 or args.workers < 1 or args.worker_cpus < 1:
        parser.error("--minutes, --workers and --worker-cpus must be above 0")
    for path in (args.config, args.program, args.worker_program):
        if path and not path.is_file():
            parser.error(f"there is no file {path}; mend the path, or build it with scripts/run")
    return args


def main() -> None:
    args = parse()
    run = args.run if "://" in args.run else str(Path(args.run).resolve())
    aws = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    ray.init(address=args.address)

    def ship(program: Path) -> Any:
        return ray.put(Cargo(program.read_bytes(), args.config.read_bytes(), aws))

    def restarted(task: Any, cpus: int, gpus: float) -> Any:
        return ray.remote(task).options(
            num_cpus=cpus, num_gpus=gpus, max_retries=-1, retry_exceptions=[Died]
        )

    cargo = ship(args.program)
    words = ["--run", run, "--workers", "0", "--threads", "1", *args.train]
    learner = restarted(learn, 1, args.learner_gpus).remote(
        cargo, words, time.time() + 60 * args.minutes
    )
    # Workers that came first could take the CPU that the learner needs.
    ray.wait([learner], timeout=3)
    cargo = ship(args.worker_program) if args.worker_program else cargo
    words = ["worker", "--run", run, "--threads", str(args.worker_cpus), "--name", "ray"]
    worker = restarted(execute, args.worker_cpus, args.worker_gpus)
    # The learner may take long to get its node, or to fetch its replay buffer.
    words += ["--wait", f"{60 * args.minutes + 60:.0f}s"]
    print(supervise(learner, [worker.remote(cargo, words) for _ in range(args.workers)]), end="")


if __name__ == "__main__":
    main()
