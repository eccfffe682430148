#!/usr/bin/env python3
"""Trains through a real Ray cluster and a real S3 server on loopback, and breaks both on the way.

It needs Linux with `unshare` and `ip`, `weed` (SeaweedFS) on PATH, Python's `ray`, and a release
build. It runs in a network of its own, so nothing can reach it or be reached from it.
"""

import json
import os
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
    node = start_node(folder, "node", f"--address={HOST}:6379", "--num-cpus=1")
    words = ["--run", RUN, f"--minutes={SECONDS / 60}", "--workers=2", f"--address={HOST}:6379"]
    words += ["--", "--set=budget.save_seconds=2", "--set=selfplay.simulations=16"]
    launcher = start(folder, "launcher", sys.executable, str(ROOT / "scripts/cluster.py"), *words)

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


with tempfile.TemporaryDirectory(prefix="ac-") as name:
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
