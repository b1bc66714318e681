"""The connection to a probe."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from playprobe.core.errors import TargetError
from playprobe.core.options import explain
from playprobe.protocol.probe.messages import VERSION, Refusal, Welcome
from playprobe.worlds.connection import (
    SECONDS_BETWEEN_KNOCKS,
    TIMEOUTS_TO_LOAD,
    Connection,
    LostError,
    Reply,
)


class RefusedError(TargetError):
    """The probe answered with an error."""


class Link(Connection):
    on_reply: Callable[[str, bytes, type[BaseModel]], None] | None = None
    """Is shown the type of each request, the reply and its model."""
    last_reply = b""

    def ask(self, request: Mapping[str, object], model: type[Reply], patience: int = 1) -> Reply:
        line, what = self.exchange(request, self.timeout * patience), str(request["type"])
        self.last_reply = line
        if self._lines and self._lines.has_more:
            # Each later request would get the reply to an earlier one.
            self.close()
            raise self.breach(
                what, f"It is more than one line, of which the first is {line!r:.60}."
            )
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

    def greet(self) -> Welcome:
        """A hang-up counts as a refusal: a dying engine and a forwarded port still accept calls."""
        deadline = time.monotonic() + self.timeout
        while True:
            if not self.is_open:
                self.open()
            try:
                return self.ask({"type": "hello", "protocol": VERSION}, Welcome, TIMEOUTS_TO_LOAD)
            except LostError as error:
                if self.child or time.monotonic() > deadline:
                    problem = f"{error} No probe at {self.name} replied to 'hello'."
                    more = self.tail() if self.child else self.advice
                    raise TargetError(f"{problem}\n{more}".strip()) from error
            time.sleep(SECONDS_BETWEEN_KNOCKS)

    def breach(self, what: str, problem: str) -> TargetError:
        return TargetError(
            f"The reply of {self.name} to '{what}' breaks the protocol: {problem} "
            "See docs/protocol.md."
        )
