#!/usr/bin/env python3
"""Trains through a real Ray cluster and a real S3 server on loopback, and breaks both on the way.

It needs Linux with `unshare` and `ip`, `weed` (SeaweedFS) on PATH, Python's `ray`, and a release
build. It runs in a network of its own, so nothing can reach it or be reached from it.
"""

import json
import os
import runpy
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(ROOT / "target/release/andernach")
RUN, SECRET, HOST = "s3://runs/test", "not-for-any-log", "127.0.0.2"
SECONDS = 200
LAUNCHER = str(ROOT / "scripts/cluster.py")
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ |= {
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_ENDPOINT_URL": f"http://{HOST}:18333",
    "NO_PROXY": HOST,
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
started = []

if "--isolated" not in sys.argv:
    os.execvp("unshare", ["unshare", "-rn", sys.executable, __file__, "--isolated"])
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def start(folder, name, *words):
    log = open(folder / f"{name}.log", "a")  # noqa: SIM115
    started.append(
        subprocess.Popen(words, stdout=log, stderr=log, cwd=folder, start_new_session=True)
    )
    return started[-1]


def descendants(pid):
    listing = subprocess.check_output(["ps", "-eo", "pid=,ppid=,args="], text=True)
    rows, found = [line.split(None, 2) for line in listing.splitlines()], {str(pid): ""}
    while more := {row[0]: row[2] for row in rows if row[1] in found and row[0] not in found}:
        found |= more
    return {int(pid): words for pid, words in found.items()}


def kill(pids):
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass


def andernach(*words, **variables):
    command = [PROGRAM, *words, "--json"]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | variables, check=False
    )


def ask(*words):
    done = andernach(*words)
    return json.loads(done.stdout) if done.returncode == 0 else {}


def wait_until(what, holds, seconds=90):
    deadline = time.time() + seconds
    while not (result := holds()):
        assert time.time() < deadline, f"waited in vain until {what}"
        time.sleep(1)
    print(f"ok: {what}", flush=True)
    return result


def goes_on(what):
    games = wait_until("the run answers", lambda: ask("status", RUN))["games"]
    wait_until(
        f"the run goes on after {what}", lambda: ask("status", RUN).get("games", 0) > games + 500
    )


def start_store(folder):
    ports = ["-master.port=19333", "-volume.port=18080", "-filer.port=18888", "-s3.port=18333"]
    sizes = ["-master.volumeSizeLimitMB=256", "-volume.max=40", "-master.telemetry=false"]
    words = ["server", "-dir=store", f"-ip={HOST}", f"-ip.bind={HOST}", "-s3", "-s3.config=s3.json"]
    return start(folder, "store", "weed", *words, *ports, *sizes)


def start_node(folder, name, *words):
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats"]
    sizes = ["--num-gpus=0", "--object-store-memory=300000000"]
    return start(folder, name, *ray, f"--node-ip-address={HOST}", *sizes, *words)


def test_variables():
    environment_on = runpy.run_path(LAUNCHER)["environment_on"]
    keys = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    place = {"AWS_ENDPOINT_URL_S3": "http://here", "AWS_REGION": "here"}
    shipped = keys | place | {"AWS_SESSION_TOKEN": "c"}
    assert environment_on({"AWS_REGION": "", "HOME": "/"}, shipped) == shipped | {"HOME": "/"}
    for own in (
        {"AWS_ACCESS_KEY_ID": "x", "AWS_SECRET_ACCESS_KEY": "y"},
        {"AWS_WEB_IDENTITY_TOKEN_FILE": "token", "AWS_ROLE_ARN": "role"},
        {"AWS_EC2_METADATA_DISABLED": "false"},
    ):
        assert environment_on(own, shipped) == own | place
    own = {"AWS_ENDPOINT_URL": "http://there", "AWS_DEFAULT_REGION": "there"}
    place["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "true"
    assert environment_on(own, keys | place) == own | keys
    print("ok: a node keeps its own AWS settings, unmixed")


def test_plan(folder: Path) -> None:
    launcher = runpy.run_path(LAUNCHER)
    cases = [(1, 64), (15, 64), (100, 64), (100, 4), (1000, 64), (100, 0)]
    assert [launcher["default_learner_cpus"](*case) for case in cases] == [1, 2, 8, 4, 16, 1]

    ini, config = folder / "two.INI", folder / "two.toml"
    ini.write_text("[one:chess]\n\n[other:chess]\ncastling = false\n")
    config.write_text('variant = "two.INI:other"\n')
    for words in ([], [f"--variant={ini}:other"], [f"--set=variant={ini}:other"]):
        training = launcher["plan_training"](config, [*words, "--threads=3"])
        assert ini in training.files and training.threads == 3, training
        assert training.words[-2:] == ["--variant", f"{os.path.relpath(ini)}:other"], training
    print("ok: the learner's threads follow the workers', and a section's file is shipped")


def test_unshared_events(folder):
    """The learner's task, on a node that lacks the launcher's folder for events."""
    launcher = runpy.run_path(LAUNCHER)
    cargo = launcher["Cargo"](Path(PROGRAM).read_bytes(), {})
    words = ["--run=s3://runs/events", "--threads=1"]
    outcome = launcher["learn"](cargo, words, folder / "absent", time.time() + 2)
    assert any(outcome.events.values()) and not (folder / "absent").exists()
    launcher["keep_events"](folder, outcome.events)
    assert all((folder / name).read_bytes() == data for name, data in outcome.events.items())
    print("ok: events come back from a node that shares no folder")


def test_launcher(folder):
    """Short runs, in which only the launcher has a fault or files of its own."""

    def launch(*words, **variables):
        command = [sys.executable, LAUNCHER, "--workers=1", f"--address={HOST}:6379", *words]
        environment = os.environ | variables
        return subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )

    (folder / "games").mkdir()
    (folder / "base.toml").write_text('extends = "chess"\n[rules]\nno_progress_plies = 60\n')
    (folder / "games/own.toml").write_text('name = "own"\nextends = "../base.toml"\n')
    (folder / "games/run.toml").write_text('Variant = "own.toml"\r\n', encoding="utf-8-sig")
    assert ask("train", f"--run={folder}/seed", f"--variant={folder}/games/own.toml", "--steps=1")
    words = ["--run=s3://runs/own", "--minutes=0.2", f"--config={folder}/games/run.toml"]
    words += ["--", "--init", "seed", "--events=events"]
    done = launch(*words, AWS_SECRET_ACCESS_KEY="wrong-" + SECRET)
    assert done.returncode == 0, done.stderr
    assert list((folder / "events").glob("events.out.tfevents.*"))
    nets = ["s3://runs/own/nets/0000000000.safetensors", f"{folder}/seed"]
    first, seed = (ask("analyse", f"--net={net}", "--nodes=50", "--threads=1") for net in nets)
    assert first["lines"] == seed["lines"], (first, seed)
    print("ok: a variant file, --init and --events work, with the node's own credentials")

    done = launch("--run=s3://runs/own", "--minutes=1", "--", "--variant=absent.toml")
    assert done.returncode == 2 and "train cannot run" in done.stderr, done.stderr
    done = launch("--run=s3://runs/own", "--minutes=0.05", "--grace=0.05", "--learner-gpus=1")
    assert done.returncode == 1 and "has not ended in time" in done.stderr, done.stderr
    print("ok: the launcher gives up on a learner that cannot run, or that no node can take")


def test(folder):
    credentials = [{"accessKey": "tester", "secretKey": SECRET}]
    identity = {"name": "tester", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (folder / "store").mkdir()
    store = start_store(folder)
    words = ["--head", "--port=6379", "--include-dashboard=false", f"--temp-dir={folder}/ray"]
    head = start_node(folder, "head", *words, "--num-cpus=2")

    wait_until(
        "a missing bucket is named", lambda: "does not exist" in andernach("status", RUN).stderr
    )
    shell = ["weed", "shell", f"-master={HOST}:19333"]
    subprocess.run(shell, input=b"s3.bucket.create -name runs\n", capture_output=True, check=True)
    refused = andernach("status", RUN, AWS_SECRET_ACCESS_KEY="wrong-" + SECRET)
    assert refused.returncode == 2 and refused.stderr.count("\n") == 1, refused.stderr
    assert "refuses access" in refused.stderr and SECRET not in refused.stderr, refused.stderr

    log = folder / "head.log"
    wait_until("the head has started", lambda: head.poll() or "runtime started" in log.read_text())
    assert head.poll() is None
    test_unshared_events(folder)
    test_launcher(folder)
    node = start_node(folder, "node", f"--address={HOST}:6379", "--num-cpus=1")
    words = ["--run", RUN, f"--minutes={SECONDS / 60}", "--workers=2", f"--address={HOST}:6379"]
    words += ["--", "--set=budget.save_seconds=2", "--set=selfplay.simulations=16"]
    launcher = start(folder, "launcher", sys.executable, LAUNCHER, *words)

    def programs(command, nodes=(head, node)):
        processes = (item for parent in nodes for item in descendants(parent.pid).items())
        return [pid for pid, words in processes if f"andernach {command} " in words]

    wait_until(
        "two workers play",
        lambda: sum(w["games"] > 0 for w in ask("status", RUN).get("workers", [])) == 2,
    )
    assert "another trainer is using" in andernach("train", "--run", RUN, "--time=1s").stderr
    for command, count in (("worker", 2), ("train", 1)):
        victim = programs(command)[0]
        kill([victim])
        wait_until(
            f"Ray restarts the {command}",
            lambda c=command, n=count, v=victim: len(set(programs(c)) - {v}) == n,
        )
        goes_on(f"a killed {command}")
    assert programs("worker", [node]) or programs("train", [node])
    kill(descendants(node.pid))
    node = start_node(folder, "node", f"--address={HOST}:6379", "--num-cpus=1")
    goes_on("a killed node")

    before = ask("openings", RUN, "--depth=1")["games"]
    store.terminate()
    store.wait()
    time.sleep(60)
    start_store(folder)
    goes_on("a minute without the store")
    assert launcher.wait(SECONDS) == 0

    # A shard that arrived as the run ended is read when it is next opened.
    status, stored = (
        ask("train", "--run", RUN, "--workers=0", "--steps=0"),
        ask("openings", RUN, "--depth=1"),
    )
    assert before < stored["games"] == status["games"] and stored["skipped"] == 0, (
        stored["games"],
        status["games"],
    )
    assert not any(worker["name"].startswith("local") for worker in status["workers"])
    print(f"ok: {status['games']} games are stored, and as many counted")
    for opponent in ("random", f"{RUN}/nets/0000000000.safetensors"):
        score = ask("match", RUN, opponent, "--games=200", "--nodes=32")["score"]
        assert score > 0.9, score
        print(f"ok: the net scores {score:.1%} against {opponent}")
    assert ask("export", RUN, "--since=95%", f"--out={folder}/games.pgn")["games"] > 0
    print("ingest:", ask("bench", "--run", RUN))
    logs = [path for path in folder.rglob("*") if path.is_file() and path.name != "s3.json"]
    leaks = [path for path in logs if SECRET.encode() in path.read_bytes()]
    assert not leaks, leaks
    for name, sign in (("run.json", "neo-andernach"), ("config/0000000000.toml", "simulations")):
        line = f"fs.cat /buckets/runs/test/{name}\n"
        text = subprocess.run(shell, input=line, capture_output=True, text=True, check=True).stdout
        assert sign in text and SECRET not in text, text
    print("ok: no log and no config holds the secret")


test_variables()
with tempfile.TemporaryDirectory(prefix="ac-") as name:
    test_plan(Path(name))
    try:
        test(Path(name))
    except BaseException:
        for log in Path(name).glob("*.log"):
            print(f"--- {log.name}", *log.read_text().splitlines()[-12:], sep="\n")
        raise
    finally:
        kill(
            [
                pid
                for process in started
                if process.poll() is None
                for pid in descendants(process.pid)
            ]
        )
