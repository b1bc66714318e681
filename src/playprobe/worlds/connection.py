"""A line of JSON each way to an engine, and the engine's process if Playprobe starts it."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, Self, TypeVar
from urllib.parse import urlsplit

import psutil
from pydantic import BaseModel

from playprobe.core.errors import TargetError
from playprobe.core.incident import Kind
from playprobe.protocol.probe.lines import Lines, TooLongError
from playprobe.worlds.child import ending

Address = tuple[str, int]
Reply = TypeVar("Reply", bound=BaseModel)

TIMEOUTS_TO_LOAD = 6
"""Starting and resetting may take this many times as long as a step."""
SECONDS_BETWEEN_KNOCKS = 0.02

_SECONDS_TO_EXIT = 1.0
_MOST_EXTENSIONS = 20
_FAIR_SHARE = 0.8


class Process(Protocol):
    """As much of a `Child` as a connection needs."""

    @property
    def pid(self) -> int: ...

    def wait(self, seconds: float | None = None) -> int | None: ...

    def output(self) -> str: ...

    def clear_output(self) -> None: ...

    def tail(self) -> str: ...

    def stop(self) -> None: ...


class LostError(TargetError):
    """The connection ended."""

    kind = Kind.CRASH


class SilenceError(LostError):
    """No reply came in time, so Playprobe ended the connection."""

    kind = Kind.HANG


def address_in(target: str) -> Address | None:
    """Of `SCHEME:HOST:PORT`."""
    with suppress(ValueError):
        url = urlsplit("//" + target.partition(":")[2].removeprefix("//"))
        if url.hostname and url.port is not None and not url.path.strip("/"):
            return url.hostname.encode("idna").decode(), url.port
    return None


class Connection:
    listener = "probe"
    advice = "Start the engine first, or name its command with --set launch=COMMAND."
    """For when nothing listens."""

    def __init__(
        self, address: Address, timeout: float, launch: Callable[[], Process] | None = None
    ) -> None:
        self.name = "{}:{}".format(*address)
        self.timeout = timeout
        self.child: Process | None = None
        """The latest, also after it has ended."""
        self._address = address
        self._launch = launch
        self._lines: Lines | None = None

    @classmethod
    def sharing(cls, other: "Connection") -> Self:
        """One that goes on with the same engine. Closing either ends it."""
        shared = cls(other._address, other.timeout)
        shared.child, shared._lines = other.child, other._lines
        return shared

    @property
    def is_open(self) -> bool:
        return self._lines is not None

    def open(self) -> None:
        """An engine takes a while to listen, so a refusal is final only after a time-out."""
        self.close()
        try:
            if self._launch:
                self.child = self._launch()
            self._lines = Lines(self._knock())
        except BaseException:
            self.close()
            raise

    def exchange(self, request: object, timeout: float) -> bytes:
        try:
            return self._converse(request, timeout)
        except BaseException:
            # Requests have no ids, so a late reply would be taken for the next one's.
            self.close()
            raise

    def tail(self) -> str:
        return self.child.tail() if self.child else ""

    def close(self) -> None:
        if self.child:
            self.child.stop()
        if self._lines:
            self._lines.close(abruptly=self.child is not None)
            self._lines = None

    def _knock(self) -> socket.socket:
        seconds = self.timeout * (TIMEOUTS_TO_LOAD if self.child else 1)
        deadline = time.monotonic() + seconds
        while True:
            try:
                return socket.create_connection(self._address, self.timeout)
            except OSError as error:
                if not isinstance(error, ConnectionError) or time.monotonic() > deadline:
                    cause = error.strerror or error
                    problem = f"No {self.listener} answers at {self.name}: {cause}."
                    raise TargetError(f"{problem} {self._remedy(seconds)}") from error
            if self.child is None:
                time.sleep(SECONDS_BETWEEN_KNOCKS)
            elif (status := self.child.wait(SECONDS_BETWEEN_KNOCKS)) is not None:
                problem = f"The engine {ending(status)} before it listened at {self.name}."
                raise TargetError(f"{problem}\n{self.tail()}".strip())

    def _remedy(self, seconds: float) -> str:
        if self.child is None:
            return self.advice
        advice = f"The engine had {seconds:g} s to listen; --set timeout=SECONDS gives it longer."
        return f"{advice}\n{self.tail()}".strip()

    def _await_reply(self, lines: Lines, timeout: float) -> bytes:
        """On a busy machine an engine may wait for a processor, and that is no hang."""
        with suppress(TimeoutError):
            return lines.receive(timeout / 2)
        worked = self._cpu_seconds()
        for _ in range(_MOST_EXTENSIONS):
            with suppress(TimeoutError):
                return lines.receive(timeout / 2)
            if (
                not 0 < self._cpu_seconds() - worked < timeout / 2 * _FAIR_SHARE
                or not self._is_running()
            ):
                break
        raise TimeoutError

    def _cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(psutil.Process(self.child.pid).cpu_times()[:2]) if self.child else 0
        return 0

    def _is_running(self) -> bool:
        with suppress(psutil.Error):
            return bool(
                self.child and psutil.Process(self.child.pid).status() == psutil.STATUS_RUNNING
            )
        return False

    def _converse(self, request: object, timeout: float) -> bytes:
        if self._lines is None:
            raise LostError("The engine is not connected.")
        try:
            self._lines.send(request, timeout)
            return self._await_reply(self._lines, timeout)
        except TooLongError as error:
            raise TargetError(f"A reply of {self.name} is {error}.") from error
        except TimeoutError as error:
            raise SilenceError(f"The engine did not answer in {timeout:g} s.") from error
        except OSError as error:
            status = self.child.wait(_SECONDS_TO_EXIT) if self.child else None
            how = "closed the connection" if status is None else ending(status)
            raise LostError(f"The engine {how}.") from error
