"""Snapshots of a running game, as forks of its engine that wait. Fuzzers call it a fork server."""

import os
import platform
import shutil
import signal
import sys
import weakref
from contextlib import suppress
from pathlib import Path

import orjson
import psutil

from playprobe.worlds.child import Child
from playprobe.worlds.connection import Connection
from playprobe.worlds.godot import PROBE

_SECONDS_TO_COMPILE = 60
_FLAGS = "-shared", "-fPIC", "-Wl,-z,nodelete,-z,now"
_EXTENSION = """\
[configuration]
entry_symbol="playprobe_freeze"
compatibility_minimum="4.1"
[libraries]
linux="fork.so"
"""


def build_extension(folder: Path) -> Path | None:
    """The one with which the probe forks. It needs Linux and a C compiler."""
    compiler = shutil.which("cc")
    if not (compiler and platform.system() == "Linux"):
        return None
    child = Child([compiler, *_FLAGS, "-o", "fork.so", str(PROBE / "fork.c")], cwd=folder)
    try:
        if child.wait(_SECONDS_TO_COMPILE) != 0:
            return None
    finally:
        child.stop()
    (extension := folder / "fork.gdextension").write_text(_EXTENSION)
    return extension


class Frozen:
    """An engine that does nothing but fork. It ends when nothing refers to it any more."""

    def __init__(self, connection: Connection, port: int) -> None:
        assert connection.child
        self.process, self._port, self._timeout = connection.child, port, connection.timeout
        self.close = weakref.finalize(self, connection.close)

    def fork(self) -> Connection:
        if sys.platform != "win32":
            os.kill(self.process.pid, signal.SIGURG)
        return self.meet()

    def meet(self) -> Connection:
        """The copy that is waiting for a connection."""
        connection = Connection(("127.0.0.1", self._port), self._timeout)
        connection.open()
        pid = orjson.loads(connection.exchange({}, self._timeout))["pid"]
        origin = self.process.origin if isinstance(self.process, Fork) else self
        connection.child = self.process if pid == self.process.pid else Fork(pid, origin)
        return connection


def freeze(connection: Connection) -> tuple[Frozen | None, Connection]:
    """The engine as it stays, if it can be frozen now, and the connection on which play goes on."""
    reply = orjson.loads(connection.exchange({"freeze": True}, connection.timeout))
    if not reply:
        return None, connection
    frozen = Frozen(connection, reply["port"])
    if (onward := frozen.meet()).child is not frozen.process:
        return frozen, onward
    connection.child = None
    return None, onward


class Fork:
    """It is in the process group of the engine that was started, and writes to the same log."""

    def __init__(self, pid: int, origin: Frozen) -> None:
        self.pid, self.origin = pid, origin
        self._process = psutil.Process(pid)

    def wait(self, seconds: float | None = None) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def output(self) -> str:
        return self.origin.process.output()

    def clear_output(self) -> None:
        self.origin.process.clear_output()

    def tail(self) -> str:
        return self.origin.process.tail()

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._process.wait()
