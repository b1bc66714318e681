"""An engine's process, which never outlives Playprobe."""

import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from playprobe.core.errors import TargetError

_TAIL_BYTES = 4000
# Leads the engine's process group and kills it once its input ends, as when Playprobe is killed.
_KEEPER = "sh", "-c", "trap '' HUP; read _; kill -KILL 0"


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

        With `pipes`, the caller talks through `process.stdin` and `process.stdout`.
        """
        self._unfinished, self._tail = b"", b""
        with ExitStack() as stack:
            folder = TemporaryDirectory(prefix="playprobe-", ignore_cleanup_errors=True)
            log = Path(stack.enter_context(folder), "output")
            writer = stack.enter_context(log.open("ab"))
            self._reader = stack.enter_context(log.open("rb", buffering=0))
            self._group = None
            if sys.platform != "win32":
                keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, process_group=0)
                self._group = stack.enter_context(keeper).pid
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
                message = f"{shlex.join(command)} would not start: {error.strerror}."
                raise TargetError(message) from error
            stack.callback(self._kill)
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

    def output(self) -> str:
        """The whole lines that it wrote to either stream since the last call."""
        self._read()
        lines, end, self._unfinished = self._unfinished.rpartition(b"\n")
        return (lines + end).decode(errors="replace")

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

    def _kill(self) -> None:
        if self._group is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)
        # It may have left the group.
        self.process.kill()
        with suppress(BrokenPipeError), self.process:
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
