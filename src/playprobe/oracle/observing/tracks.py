"""The recent samples of a source on its own clock, for reading it between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection
from typing import Any

from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.oracle.language import rotations
from playprobe.oracle.language.ambiguity import ANYTHING, unknown_for
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Field, Frame, Rate, Term
from playprobe.oracle.observing.fields import MISSING, header_stamp, read_field
from playprobe.oracle.observing.frames import Pose, links_in, pose_of
from playprobe.oracle.observing.silence import (
    JITTER,
    MISSED_PERIODS,
    SAME_TIME_NS,
    SHORTEST_SILENCE_NS,
)

LOOKAHEAD_NS = 3 * NS_PER_SECOND // 2
"""How long an instant waits for the next sample of each source, to be read between the two."""
_FEWEST_KEPT = 64

Blend = Callable[[Any, Any, float], Any]
"""The value at a share of the way from one sample to another."""


def blend_values(first: Any, second: Any, share: float) -> Any:
    if not share or type(first) is not type(second):
        return second if share and second is ANYTHING else first
    if type(first) is float:
        return first + (second - first) * share
    if type(first) is not tuple or len(first) != len(second):
        return first
    if len(first) == 4 and all(abs(sum(x * x for x in q) - 1) < 0.01 for q in (first, second)):
        return rotations.slerp(first, second, share)
    return tuple(a + (b - a) * share for a, b in zip(first, second, strict=True))


def _blend_transforms(first: Any, second: Any, share: float) -> Pose:
    if not share:
        return pose_of(first)
    shift, turn = map(blend_values, pose_of(first), pose_of(second), (share, share))
    return shift, turn


class Track:
    """`times` follows the stamps where they advance, and `received` where they do not."""

    def __init__(self, span_ns: int, blend: Blend = blend_values, *, ahead: bool = False) -> None:
        """`ahead` says that it has the samples of the next `LOOKAHEAD_NS` too."""
        self.received: list[int] = []
        self.times: list[int] = []
        self.stamps: list[int | None] = []
        self.values: list[Any] = []
        self.stamped = False
        self.blend = blend
        self._span, self._ahead = span_ns, ahead
        self._start = 0
        self._most = _FEWEST_KEPT

    def add(self, time: int, stamp: int | None, value: Any) -> None:
        if not self.times:
            own = self._start = time
        else:
            time = max(time, self.received[-1] + 1)
            elapsed, last = time - self.received[-1], self.stamps[-1]
            if stamp is not None and last is not None and stamp > last:
                elapsed, self.stamped = stamp - last, True
            elif stamp is not None and self.stamped and elapsed < LOOKAHEAD_NS:
                return  # As tf2 does with a repeated stamp. One that was overtaken has no news.
            else:
                self.stamped = False
            own = self.times[-1] + elapsed
        self.received.append(time)
        self.times.append(own)
        self.stamps.append(stamp)
        self.values.append(value if value == value else unknown_for(value))
        if len(self.times) > self._most:
            self._forget()

    @property
    def keeps_pace(self) -> bool:
        """Whether its clock runs as fast as the rules' does, which a simulator's need not."""
        return 10 * abs(self.times[-1] - self.received[-1]) <= self.received[-1] - self._start

    def joined(self, index: int) -> bool:
        """Whether the value moved from this sample to the next, and did not wait and jump."""
        times, values = self.received, self.values
        if (
            not 0 <= index < len(times) - 1
            or UNKNOWN is values[index]
            or UNKNOWN is values[index + 1]
        ):
            return False
        if (pause := times[index + 1] - times[index]) <= LOOKAHEAD_NS:
            return True
        return index > 0 and 1 / JITTER < pause / (times[index] - times[index - 1]) < JITTER

    def at_both(self, axis: list[int], start: int, end: int, now: int) -> tuple[Any, Any] | None:
        """The values at two times on `times` or `received`. None while they cannot be told."""
        first, last = (bisect_right(axis, time) - 1 for time in (start, end))
        if first < 0:
            return None
        if axis[last] < end and not self.joined(last):
            steady = self.joined(last - 1) and self.joined(last - 2)
            pause, overdue = axis[last] - axis[last - 1], end - axis[last]
            # A source that stopped is not taken to stand still until it could have gone stale.
            silence = now - self.received[last]
            if not steady or silence > max(SHORTEST_SILENCE_NS, JITTER * MISSED_PERIODS * pause):
                new = not self._ahead and last < 2 and silence < LOOKAHEAD_NS
                return None if new else self.held(last)
            if overdue > JITTER * pause or pause < SAME_TIME_NS:
                return None
            first, last = min(first, last - 1), last - 1
        elif first < last and not self.joined(first):
            return None
        return self._at(axis, first, start), self._at(axis, last, end)

    def held(self, index: int) -> tuple[Any, Any]:
        """A value that jumps, such as a new goal, is no movement."""
        return (value := self.blend(self.values[index], None, 0)), value

    def _at(self, axis: list[int], index: int, time: int) -> Any:
        if time == axis[index]:
            return self.blend(self.values[index], None, 0)
        share = (time - axis[index]) / (axis[index + 1] - axis[index])
        return self.blend(self.values[index], self.values[index + 1], share)

    def _forget(self) -> None:
        present = max(bisect_left(self.received, self.received[-1] - 2 * LOOKAHEAD_NS) - 1, 0)
        reach = self._span + 2 * LOOKAHEAD_NS
        old = min(bisect_left(axis, axis[present] - reach) for axis in (self.times, self.received))
        for column in (self.received, self.times, self.stamps, self.values):
            del column[: max(old - 3, 0)]
        self._most = max(2 * len(self.times), _FEWEST_KEPT)


class Lookahead:
    """Tracks of the sources of some derivatives, filled before the rules see the messages."""

    def __init__(self, rates: Collection[Rate], tf_topic: str) -> None:
        self._span = max(rate.over_ns for rate in rates)
        leaves = {leaf for rate in rates for leaf in rate.leaves}
        self.fields: dict[Term, Track] = {}
        self.links: dict[tuple[str, str], Track] = {}
        """By parent and child."""
        self._tf_topic = tf_topic if any(isinstance(leaf, Frame) for leaf in leaves) else None
        self._topics: dict[str, list[Field]] = {}
        for leaf in leaves:
            if isinstance(leaf, Field):
                self.fields[leaf] = Track(self._span, ahead=True)
                self._topics.setdefault(leaf.topic, []).append(leaf)

    def receive(self, event: Event) -> None:
        time, topic, data = event
        if fields := self._topics.get(topic):
            stamp = header_stamp(data)
            for field in fields:
                if (value := read_field(data, field.path)) is not MISSING:
                    self.fields[field].add(time, stamp, value)
        for parent, child, item in links_in(data) if topic == self._tf_topic else ():
            if (track := self.links.get((parent, child))) is None:
                track = self.links[parent, child] = Track(self._span, _blend_transforms, ahead=True)
            track.add(time, header_stamp(item), item.get("transform"))
