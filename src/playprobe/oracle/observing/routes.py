"""From the messages of a topic to the cells of its fields."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playprobe.oracle.observing.cells import Cell
from playprobe.oracle.observing.fields import (
    MISSING,
    RETAINED,
    Path,
    dig,
    header_stamp,
    plain,
    read_field,
)


@dataclass(slots=True, eq=False)
class Route:
    """What is read from one topic."""

    keys: list[tuple[str, Cell]] = field(default_factory=list)
    """Fields that are most likely a key of the message."""
    paths: list[tuple[str, Path, Cell]] = field(default_factory=list)
    handlers: list[Callable[[int, Any], None]] = field(default_factory=list)
    last_ns: int | None = None
    waiting: deque[Any] = field(default_factory=deque)
    """Messages with the time of the last one. Each gets a nanosecond of its own."""
    stamp: int | None = None
    """Of the last message, once `keep_stamps` has been called."""
    retained: bool = False
    """Whether the last message is from before the run, once `keep_origins` has been called."""

    def keep_stamps(self) -> None:
        if self._keep_stamp not in self.handlers:
            self.handlers.append(self._keep_stamp)

    def keep_origins(self) -> None:
        if self._keep_origin not in self.handlers:
            self.handlers.append(self._keep_origin)

    def receive(self, time: int, data: Any) -> None:
        for key, cell in self.keys:
            try:
                value = data[key]
            except (LookupError, TypeError):
                value = read_field(data, key)
            if type(value) is float and cell.low <= value <= cell.high:
                # `Cell.set` for most samples. The call would cost a fifth of the whole time.
                cell.times.append(time)
                cell.values.append(value)
            elif (value := plain(value)) is not MISSING:
                cell.set(time, value)
        if self.paths or self.handlers:
            self._receive_rest(time, data)

    def _receive_rest(self, time: int, data: Any) -> None:
        for text, path, cell in self.paths:
            value = plain(dig(data, path))
            if value is not MISSING or (value := read_field(data, text)) is not MISSING:
                cell.set(time, value)
        for handler in self.handlers:
            handler(time, data)

    def _keep_stamp(self, _: int, data: Any) -> None:
        self.stamp = header_stamp(data)

    def _keep_origin(self, _: int, data: Any) -> None:
        self.retained = type(data) is dict and RETAINED in data
