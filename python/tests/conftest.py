import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("ANDERNACH", ROOT / "target/release/andernach")


@pytest.fixture(autouse=True)
def no_learned_games(tmp_path, monkeypatch):
    """Keeps the user's own data folder out of the tests."""
    monkeypatch.setenv("ANDERNACH_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Runs the command line in a folder of its own, and returns its output."""
    folder = tmp_path_factory.mktemp("desk")

    def run(words):
        done = subprocess.run(
            [PROGRAM, *shlex.split(words)], cwd=folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run.folder = folder
    return run


@pytest.fixture(scope="session")
def run(program):
    """A short run of chess, which python-chess can check."""
    program(
        "train --variant chess --run run --steps 40 --threads 1 --seed 1"
        " --set budget.keep_targets=true"
    )
    return program.folder / "run"
