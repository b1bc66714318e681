import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with SIGINT ignored, which would reach the tests of Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Where `make setup` puts the engines that the system lacks.
os.environ["PATH"] += os.pathsep + str(Path(__file__).parents[1] / "build" / "godot" / "bin")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party inputs beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the third-party inputs in ../shared are absent")
    return SHARED


@pytest.fixture
def playprobe(tmp_path):
    """Run the command line in a scratch folder, as a user would."""

    def run(*arguments, timeout=300):
        done = subprocess.run(
            [sys.executable, "-m", "playprobe", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "200"},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    return run
