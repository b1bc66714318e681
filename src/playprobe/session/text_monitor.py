"""The check for suspicious text in what entities show and in logs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import SEEK_END
from pathlib import Path
from typing import Self

from pydantic import field_validator

from playprobe.core.entity import Entity
from playprobe.core.files import MEGABYTE
from playprobe.core.incident import Fault, Kind
from playprobe.core.options import Options, Texts, parse_options
from playprobe.core.world import HasLog, World

# Whole messages of runtimes. Words such as "error" are too common in games that work.
RUNTIME_ERRORS = (
    r"Traceback \(most recent call last\):"
    r"|NullReferenceException: Object reference not set to"
    r"|TypeError: Cannot (read|set) propert(y|ies)"
    r"|Invalid (get|set) index '.{0,80}' \(on base:"
)

_LONGEST_TEXT = 2000
_LONGEST_QUOTE = 300
_MOST_BYTES_IN_A_STEP = MEGABYTE
_BYTES_OF_A_HEAD = 1024
_NUMBERS = re.compile(r"\d+")


class TextOptions(Options):
    suspicious: Texts = ()
    """Regular expressions, in addition to the messages of runtimes."""
    log: Texts = ()
    """Files that the system under test writes while it runs."""

    @field_validator("suspicious")
    @classmethod
    def _are_patterns(cls, patterns: Texts) -> Texts:
        for pattern in patterns:
            try:
                if re.search(pattern, "") or "\n" in pattern:
                    raise ValueError("write a pattern on one line that no empty text matches")
            except (re.error, RecursionError, OverflowError) as error:
                raise ValueError(f"{error}; write a regular expression") from error
        return patterns

    @classmethod
    def of_key(cls, key: str) -> Self:
        """Those that bring back the fault with this key."""
        pattern, file, *_ = f"{key}\n".split("\n")
        values = {"suspicious": pattern or (), "log": file or ()}
        (options,) = parse_options(values, cls)
        assert isinstance(options, cls)
        return options


class TextMonitor:
    def __init__(self, options: TextOptions, world: World) -> None:
        self._own = {pattern: re.compile(pattern) for pattern in options.suspicious}
        self._all = {"": re.compile(RUNTIME_ERRORS), **self._own}
        self._files = {name: _Tail(Path(name)) for name in options.log}
        self._console = world.logged if self._own and isinstance(world, HasLog) else tuple

    def doubts(self) -> list[str]:
        missing = (name for name, tail in self._files.items() if not tail.was_read)
        return [f"The log file {name} could never be read." for name in missing]

    def restart(self) -> None:
        """Before a reset, since what was logged up to here belongs to another episode."""
        self._console()
        for tail in self._files.values():
            tail.skip()

    def faults(self, changes: Iterable[tuple[Entity | None, Entity | None]]) -> Iterator[Fault]:
        for before, after in changes:
            if after and not (before and before.properties == after.properties):
                yield from self._in_entity(after)
        # Apps print errors that they have handled, so only the user's patterns apply here.
        yield from _in_lines(self._console(), self._own, "")
        for name, tail in self._files.items():
            yield from _in_lines(tail.lines(), self._all, name)

    def _in_entity(self, entity: Entity) -> Iterator[Fault]:
        for name, text in entity.properties.items():
            for source, pattern in self._all.items() if isinstance(text, str) else ():
                if match := pattern.search(str(text)[:_LONGEST_TEXT]):
                    message = f"{entity.id}.{name} has suspicious text: {_quoted(match)}"
                    key = f"{source}\n\n{entity.id}"
                    yield Fault(Kind.SUSPICIOUS_TEXT, key, message, (entity.id,), match.string)


def _in_lines(
    lines: Iterable[str], patterns: dict[str, re.Pattern[str]], file: str
) -> Iterator[Fault]:
    for line in lines:
        for source, pattern in patterns.items():
            if match := pattern.search(line[:_LONGEST_TEXT]):
                # What comes before the match is often a time or a thread.
                key = f"{source}\n{file}\n{_NUMBERS.sub('#', _quoted(match, lead=0))}"
                message = f"{file or 'The log'} has suspicious text: {_quoted(match)}"
                yield Fault(Kind.SUSPICIOUS_TEXT, key, message)


def _quoted(match: re.Match[str], lead: int = _LONGEST_QUOTE // 3) -> str:
    start = max(0, match.start() - lead)
    return " ".join(match.string[start : start + _LONGEST_QUOTE].split())


class _Tail:
    """The whole lines that a file gains. One that starts anew is read from its start."""

    def __init__(self, path: Path) -> None:
        self.was_read = False
        self._path = path
        self._offset = 0
        self._head = b""

    def skip(self) -> None:
        with suppress(OSError):
            self.lines()
            self._offset = self._path.stat().st_size

    def lines(self) -> list[str]:
        # The game may not have made it yet, and a pipe would block.
        with suppress(OSError):
            if self._path.is_file():
                return self._read()
        return []

    def _read(self) -> list[str]:
        with self._path.open("rb") as file:
            self.was_read, head = True, file.read(_BYTES_OF_A_HEAD)
            if not head.startswith(self._head) or file.seek(0, SEEK_END) < self._offset:
                self._offset = 0
            self._head = head
            file.seek(self._offset)
            data = file.read(_MOST_BYTES_IN_A_STEP)
        is_full = len(data) == _MOST_BYTES_IN_A_STEP
        whole = data.rfind(b"\n") + 1 or len(data) * is_full
        self._offset += whole
        return data[:whole].decode(errors="replace").splitlines()
