"""What ROS topics said before a test started, as far as it still holds.

A bridge delivers a latched message once, and nothing marks it as one. So the last message of every
topic is kept, but for topics that stream: those speak again by themselves, or have stopped with the
test before.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.oracle import Rules
from playprobe.oracle.language.terms import Field, Source
from playprobe.oracle.observing.fields import RETAINED, field_paths, parse_path
from playprobe.protocol.marks import Live, Mark

STREAMING_MESSAGES = 20
"""A topic streams once this many in a row came less than a second apart."""


@dataclass(slots=True)
class _Last:
    message: Any
    time_ns: int
    in_a_row: int


class Latches:
    def __init__(self, topics: Collection[str]) -> None:
        self._topics = topics
        self._last: dict[str, _Last] = {}

    def hear(self, event: Event) -> None:
        time_ns, topic, data = event
        if topic == Live.RETAINED and data[0] not in self._last:
            topic, data = data
        if topic in self._topics:
            last = self._last.get(topic) or _Last(None, time_ns, 0)
            if topic.endswith("_static"):
                data = _all_frames(last.message, data)
            in_a_row = last.in_a_row if time_ns - last.time_ns < NS_PER_SECOND else 0
            self._last[topic] = _Last(data, time_ns, in_a_row + 1)
        elif topic == Mark.GAP:
            for name, last in self._last.items():
                if not name.endswith("_static"):
                    last.message = None

    def held(self, rules: Rules) -> Iterator[tuple[str, Any]]:
        """Topics with their messages. What was heard also goes before any `initial` value."""
        for topic, last in self._last.items():
            presets = _keys(rules.presets, topic)
            others = _keys(rules.awaited, topic) - presets
            if last.in_a_row < STREAMING_MESSAGES or topic.endswith("_static"):
                if last.message is not None or presets or topic not in rules.optional_topics:
                    yield topic, last.message
            elif presets:
                yield topic, last.message and _without(last.message, others)


def _keys(sources: Iterable[Source], topic: str) -> set[str]:
    """Those of the topic's messages under which the sources lie."""
    paths = (each.path for each in sources if isinstance(each, Field) and each.topic == topic)
    return {(parse_path(path) or ("",))[0] for path in paths}


def _without(message: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    kept = {key: value for key, value in message.items() if key not in keys}
    withheld = field_paths({key: message[key] for key in keys if key in message})
    return kept | {RETAINED: withheld} if withheld else kept


def _all_frames(before: Any, message: Any) -> Any:
    """Each publisher of fixed frames latches only its own."""
    with suppress(TypeError, KeyError):
        links = [*before["transforms"], *message["transforms"]]
        return {"transforms": list({link["child_frame_id"]: link for link in links}.values())}
    return message
