import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def cluster(tmp_path):
    """The address of a real Dask scheduler with two workers."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file]
    scheduler = ["dask_scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
    worker = ["dask_worker", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
    env = {**os.environ, "PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    with ExitStack() as stack:
        for module, *flags in (scheduler, worker, worker):
            command = [sys.executable, "-m", f"distributed.cli.{module}", *flags, *common]
            process = stack.enter_context(subprocess.Popen(command, env=env, cwd="/"))
            stack.callback(process.kill)
        with Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"]
