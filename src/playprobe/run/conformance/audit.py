"""What `conform` found."""

from collections.abc import Iterator
from enum import StrEnum

from playprobe.core.errors import Exit

_MOST_OF_A_SORT = 5


class Topic(StrEnum):
    REPLIES = "replies"
    OBSERVATIONS = "observations"
    IDS = "stable ids"
    ACTIONS = "actions"
    RESET = "reset"
    DETERMINISM = "determinism"


class Audit:
    def __init__(self) -> None:
        self.problems: dict[tuple[Topic, str], dict[str, str]] = {}
        """By topic and sort, then by what each is about."""
        self.doubts: dict[Topic, str] = {}
        self.skipped: dict[Topic, str] = {}
        self.notes: dict[str, None] = {}

    def blame(self, topic: Topic, sort: str, message: str, about: str = "") -> None:
        """Only the first message of a sort about one thing is kept."""
        self.problems.setdefault((topic, sort), {}).setdefault(about, message)

    def summary(self) -> Iterator[tuple[Topic, str, list[str]]]:
        for topic in Topic:
            sorts = (list(each.values()) for (t, _), each in self.problems.items() if t is topic)
            lines = [line for messages in sorts for line in _shortened(messages)]
            if lines:
                yield topic, "FAILED", lines
            elif topic in self.skipped:
                yield topic, "skipped", [self.skipped[topic]]
            elif topic in self.doubts:
                yield topic, "undecided", [self.doubts[topic]]
            else:
                yield topic, "ok", []

    @property
    def exit(self) -> Exit:
        return Exit.FAILED if self.problems else Exit.NO_ANSWER if self.doubts else Exit.PASSED

    @property
    def verdict(self) -> str:
        if count := sum(map(len, self.problems.values())):
            return f"Failed. {count} problem{'s' * (count > 1)}."
        return "No answer. Not everything could be checked." if self.doubts else "Passed."


def _shortened(messages: list[str]) -> list[str]:
    if (more := len(messages) - _MOST_OF_A_SORT) > 1:
        return [*messages[:_MOST_OF_A_SORT], f"And {more:,} more of that sort."]
    return messages
