"""An engine's process, which never outlives Playprobe."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread

import psutil

from playprobe.core.errors import TargetError
from playprobe.core.paths import command_line
from playprobe.worlds import keeper

_TAIL_BYTES = 4000
# Leads the engine's process group and kills it once its input ends, as when Playprobe is killed.
_LEADER = "sh", "-c", "trap '' HUP; read _; kill -KILL 0"


class Child:
    """With all that it starts. Its output goes to a file, so it never waits for a reader."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        pipes: bool = False,
    ) -> None:
        """`env` is added to Playprobe's own environment.

        With `pipes`, it is talked to through `ask`.
        """
        self._unfinished, self._tail = b"", b""
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        with ExitStack() as stack:
            folder = TemporaryDirectory(prefix="playprobe-", ignore_cleanup_errors=True)
            self._log = log = Path(stack.enter_context(folder), "output")
            writer = stack.enter_context(log.open("ab"))
            self._reader = stack.enter_context(log.open("rb", buffering=0))
            self._group: int | None = None
            if sys.platform != "win32":
                leader = subprocess.Popen(_LEADER, stdin=subprocess.PIPE, process_group=0)
                self._group = stack.enter_context(leader).pid
            try:
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE if pipes else subprocess.DEVNULL,
                    stdout=subprocess.PIPE if pipes else writer,
                    stderr=writer,
                    env={**os.environ, **(env or {})},
                    cwd=cwd,
                    process_group=self._group,
                )
            except OSError as error:
                message = f"{command_line(command)} would not start: {error.strerror}."
                raise TargetError(message) from error
            stack.callback(self._kill)
            if sys.platform == "win32":
                # It has no process groups to kill. Its own keeps Ctrl-C from the keeper.
                keeping = [sys.executable, "-P", keeper.__file__, str(self.pid)]
                apart = subprocess.CREATE_NEW_PROCESS_GROUP
                stack.enter_context(
                    subprocess.Popen(keeping, stdin=subprocess.PIPE, creationflags=apart)
                )
            if self.process.stdout:
                pipe = os.dup(self.process.stdout.fileno())
                Thread(target=self._listen, args=[pipe], daemon=True).start()
            self._cleanup = stack.pop_all()

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def status(self) -> int | None:
        """None while it runs. A signal that ended it is given as its negative."""
        return self.process.poll()

    def wait(self, seconds: float | None = None) -> int | None:
        """The status, if it ends in time."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.status

    def ask(self, line: bytes, seconds: float) -> bytes:
        """Its next line, or nothing if it has ended. Raises `TimeoutError`."""
        assert self.process.stdin
        with suppress(OSError):
            os.write(self.process.stdin.fileno(), line + b"\n")
        try:
            return self._replies.get(timeout=seconds)
        except Empty:
            raise TimeoutError from None

    def output(self) -> str:
        """The whole lines that it wrote to either stream since the last call."""
        self._read()
        lines, end, self._unfinished = self._unfinished.rpartition(b"\n")
        return (lines + end).decode(errors="replace")

    def clear_output(self) -> None:
        """For a long run, at a time when it writes nothing."""
        os.truncate(self._log, self._reader.seek(0))
        self._unfinished = self._tail = b""

    def tail(self) -> str:
        """The last that it wrote."""
        self._read()
        return self._tail.decode(errors="replace").strip()

    def stop(self) -> None:
        """Its output can still be read afterwards."""
        self._cleanup.close()

    def _read(self) -> None:
        if not self._reader.closed and (fresh := self._reader.read()):
            self._unfinished += fresh
            self._tail = (self._tail + fresh)[-_TAIL_BYTES:]

    def _listen(self, pipe: int) -> None:
        """On a thread, since Windows cannot wait for a pipe with a time limit."""
        with suppress(OSError), os.fdopen(pipe, "rb") as lines:
            while (line := lines.readline()).endswith(b"\n"):
                self._replies.put(line)
        self._replies.put(b"")

    def _kill(self) -> None:
        # Some may have left the group.
        if self.status is None:
            with suppress(psutil.Error):
                keeper.kill_tree(psutil.Process(self.pid))
        if sys.platform != "win32" and self._group:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)
        with suppress(OSError), self.process:
            self.process.wait()
        self._read()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def ending(status: int) -> str:
    """As in "The engine ..."."""
    with suppress(ValueError):
        return f"was ended by {signal.Signals(-status).name}"
    return f"exited with status {status}"
