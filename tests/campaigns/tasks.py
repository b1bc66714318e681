"""What the tests hand to other processes."""

import os
import signal
import threading
from pathlib import Path

from playprobe.core.incident import Fault, Kind
from tests.toy import Corridor


def die(times, counter):
    deaths = len(counter.read_text()) if counter.exists() else 0
    if deaths < times:
        counter.write_text("x" * (deaths + 1))
        os.kill(os.getpid(), signal.SIGKILL)
    return deaths


def block(started, cleaned):
    try:
        started("append", os.getpid())
        threading.Event().wait()
    finally:
        cleaned.touch()


class Mortal(Corridor):
    """The first copy to be used outside the command's process shows a bug, and is then killed."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.is_doomed = Path(folder), False

    def step(self, actions):
        if self.is_doomed:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().step(actions)

    def use(self, name):
        is_first_worker = (self.folder / "command").read_text() == str(os.getpid())
        if is_first_worker or (self.folder / "died").exists():
            return super().use(name)
        (self.folder / "died").touch()
        self.is_doomed = True
        return [*super().use(name), Fault(Kind.EXCEPTION, "last words", "Last words")]
