"""What a world reports from a step, beside what agents can see."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The kinds of finding."""

    EXCEPTION = "exception"
    CRASH = "crash"
    HANG = "hang"
    NAN_POSITION = "nan_position"
    BAD_VALUE = "bad_value"
    FELL_OUT = "fell_out"
    STUCK = "stuck"
    RULE = "rule"
    CONSOLE_ERROR = "console_error"
    SUSPICIOUS_TEXT = "suspicious_text"
    LOAD_WARNING = "load_warning"
    NEVER_USABLE = "never_usable"
    NO_EFFECT = "no_effect"
    NEVER_OPENS = "never_opens"
    LOST_LINK = "lost_link"
    NEW_LINK = "new_link"
    CHANGED = "changed"
    UNREACHABLE = "unreachable"
    DEAD_HANDLER = "dead_handler"
    OUT_OF_REACH = "out_of_reach"
    MISMATCH = "mismatch"
    INTRUSION = "intrusion"


@dataclass(frozen=True, slots=True)
class Fault:
    """Something went wrong in the system under test."""

    kind: Kind
    key: str
    """Equal for the same bug in any run: no times, ports, counters or line numbers."""
    message: str
    entities: tuple[str, ...] = ()
    detail: str = ""
    """A stack trace or the like."""
    former_keys: tuple[str, ...] = ()
    """What earlier releases had for `key`, so that the findings they stored still replay.

    Several bugs may have shared one, so it never stands for the id. It is never stored.
    """

    def rewritten(self, change: Callable[[str], str]) -> "Fault":
        """With each of its texts changed."""
        key, message, detail, *entities = map(
            change, (self.key, self.message, self.detail, *self.entities)
        )
        known = (*self.former_keys, self.key)
        former = dict.fromkeys(each for each in (*known, *map(change, known)) if each != key)
        return Fault(self.kind, key, message, tuple(entities), detail, tuple(former))

    @property
    def fatal(self) -> bool:
        """Whether the world takes no call but `reset` and `close` from now on."""
        return self.kind in (Kind.CRASH, Kind.HANG)


@dataclass(frozen=True, slots=True)
class Effect:
    """The system did something that no entity shows, such as a sound or a request."""

    what: str


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the user should know and that is no bug, such as a blocked URL."""

    message: str


Incident = Fault | Effect | Note


def finding_id(fault: Fault) -> str:
    return _id(fault.kind, fault.key)


def former_ids(fault: Fault) -> list[str]:
    return [_id(fault.kind, key) for key in fault.former_keys]


def _id(kind: Kind, key: str) -> str:
    return f"{kind}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:8]}"
