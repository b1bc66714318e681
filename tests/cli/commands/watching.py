"""`playprobe watch` as a child process. PYTEST_DONT_REWRITE"""

import json
import queue
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from tests.mosquitto import PATIENCE


class Watching:
    def __init__(self, folder, arguments):
        self.out = folder / "out"
        self.lines = []
        self._coming = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-m", "playprobe", "watch", *map(str, arguments), "--out", self.out],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self._process.stdout as lines:
            for line in lines:
                self.lines.append(line)
                self._coming.put(line)
        self._coming.put("")

    def says(self, text):
        """Wait for the next line that holds `text`."""
        while text not in (line := self._coming.get(timeout=PATIENCE)):
            assert line, f"it ended without saying {text!r}:\n{''.join(self.lines)}"
        return line

    def stop(self, how=signal.SIGINT):
        self._process.send_signal(how)
        return self.status()

    def status(self):
        status = self._process.wait(PATIENCE)
        self._reader.join()
        assert "Traceback" not in "".join(self.lines), "".join(self.lines)
        return status

    def result(self, inside="."):
        return json.loads((self.out / inside / "result.json").read_text())

    def kill(self):
        self._process.kill()
        self._process.wait()


@pytest.fixture
def watching(tmp_path):
    """Start a watch, and wait until it is ready."""

    def start(*arguments):
        watch = Watching(tmp_path, arguments)
        stack.callback(watch.kill)
        watch.ready = watch.says("Ready")
        return watch

    with ExitStack() as stack:
        yield start


def write_rules(path, require, top="", **signals):
    """A file with one rule, named as the file is."""
    declared = "".join(f'{name} = "{source}"\n' for name, source in signals.items())
    rule = f'[[rules]]\nname = "{path.stem}"\nrequire = "{require}"\n'
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{top}\n[signals]\n{declared}{rule}")
    return path
