"""The connection to a probe, and the engine's process if Playprobe starts it."""

import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from playprobe.core.errors import TargetError
from playprobe.core.options import explain
from playprobe.protocol.probe.lines import Lines, TooLongError
from playprobe.protocol.probe.messages import Refusal
from playprobe.worlds.child import Child, ending

Reply = TypeVar("Reply", bound=BaseModel)

TIMEOUTS_TO_LOAD = 6
"""Starting and resetting may take this many times as long as a step."""

_SECONDS_BETWEEN_KNOCKS = 0.02
_SECONDS_TO_EXIT = 1.0


class LostError(TargetError):
    """The connection ended."""


class SilenceError(LostError):
    """No reply came in time, so Playprobe ended the connection."""


class RefusedError(TargetError):
    """The probe answered with an error."""


class Link:
    def __init__(
        self, host: str, port: int, timeout: float, launch: Callable[[], Child] | None = None
    ) -> None:
        self.name = f"{host}:{port}"
        self.timeout = timeout
        self.child: Child | None = None
        """The latest, also after it has ended."""
        self.status: int | None = None
        """Of the child, if it had ended by itself when the connection was lost."""
        self.on_reply: Callable[[str, bytes, type[BaseModel]], None] | None = None
        """Is shown the type of each request, the reply and its model."""
        self.last_reply = b""
        self._address = host, port
        self._launch = launch
        self._lines: Lines | None = None

    @property
    def is_open(self) -> bool:
        return self._lines is not None

    def open(self) -> None:
        """An engine takes a while to listen, so a refusal is final only after a time-out."""
        self.close()
        self.status = None
        try:
            if self._launch:
                self.child = self._launch()
            self._lines = Lines(self._knock())
        except BaseException:
            self.close()
            raise

    def ask(self, request: Mapping[str, object], model: type[Reply], patience: int = 1) -> Reply:
        line, what = self._exchange(request, self.timeout * patience), str(request["type"])
        self.last_reply = line
        if b'"error"' in line:
            with suppress(ValidationError):
                refusal = Refusal.model_validate_json(line)
                raise RefusedError(f"The probe at {self.name} refused '{what}': {refusal.error}")
        if self.on_reply:
            self.on_reply(what, line, model)
        try:
            return model.model_validate_json(line)
        except ValidationError as error:
            raise self.breach(what, explain(error)) from error

    def breach(self, what: str, problem: str) -> TargetError:
        return TargetError(
            f"The reply of {self.name} to '{what}' breaks the protocol: {problem} "
            "See docs/protocol.md."
        )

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
                    problem = f"No probe answers at {self.name}: {error.strerror or error}."
                    raise TargetError(f"{problem} {self._advice(seconds)}") from error
            if self.child is None:
                time.sleep(_SECONDS_BETWEEN_KNOCKS)
            elif (status := self.child.wait(_SECONDS_BETWEEN_KNOCKS)) is not None:
                self.status = status
                problem = f"The engine {ending(status)} before it listened at {self.name}."
                raise TargetError(f"{problem}\n{self.child.tail()}".strip())

    def _advice(self, seconds: float) -> str:
        if self.child is None:
            return "Start the engine first, or name its command with --set launch=COMMAND."
        advice = f"The engine had {seconds:g} s to listen; --set timeout=SECONDS gives it longer."
        return f"{advice}\n{self.child.tail()}".strip()

    def _exchange(self, request: Mapping[str, object], timeout: float) -> bytes:
        try:
            return self._converse(request, timeout)
        except BaseException:
            # Requests have no ids, so a late reply would be taken for the next one's.
            self.close()
            raise

    def _converse(self, request: Mapping[str, object], timeout: float) -> bytes:
        if self._lines is None:
            raise LostError("The engine is not connected.")
        try:
            self._lines.send(request, timeout)
            return self._lines.receive(timeout)
        except TooLongError as error:
            raise self.breach(str(request["type"]), f"It is {error}.") from error
        except TimeoutError as error:
            raise SilenceError(f"The engine did not answer in {timeout:g} s.") from error
        except OSError as error:
            self.status = self.child.wait(_SECONDS_TO_EXIT) if self.child else None
            how = "closed the connection" if self.status is None else ending(self.status)
            raise LostError(f"The engine {how}.") from error
