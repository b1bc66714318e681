"""Derivatives, by the stamps of the messages where they have any.

A value that comes from several sources changes whenever one of them speaks, while the others are
a little out of date. Such a step is no movement. So the sources are each read at the same two
times, between their own samples, and the value is worked out anew for both.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.ambiguity import ANYTHING, unknown_for
from playprobe.oracle.language.functions import ARITHMETIC, UNKNOWN, is_known
from playprobe.oracle.language.terms import Call, Filter, Literal, Rate, Term
from playprobe.oracle.observing.cells import NEVER, Board, Cell, Derived
from playprobe.oracle.observing.frames import Origin
from playprobe.oracle.observing.routes import Route
from playprobe.oracle.observing.silence import SAME_TIME_NS
from playprobe.oracle.observing.tracks import LOOKAHEAD_NS, Lookahead, Track

SAME_CLOCK_NS = 2 * NS_PER_SECOND
"""Stamps that are further apart than this come from different clocks."""
_OVERTAKEN = 3
"""A source sets the pace once it has had this many samples since the one that did."""

Stamp = Callable[[], int | None]
"""The stamp of a cell's latest sample."""

_change, _per = ARITHMETIC["-"].call, ARITHMETIC["/"].call


class Derivative(Derived):
    """The change per second of a value with one source, since a sample that is old enough."""

    def __init__(
        self,
        board: Board,
        rate: Rate,
        inputs: Sequence[Cell],
        routes: Sequence[Route],
        stamp: Stamp,
    ) -> None:
        """The first input is the value. A sample of any other counts as one of it."""
        super().__init__(board, rate.height, inputs)
        self.stamp: int | None = None
        """The middle of the time that the latest sample covers, for a derivative of this one."""
        self._over = max(rate.over_ns, SAME_TIME_NS)
        self._routes, self._stamp, self._full_turn = routes, stamp, rate.full_turn
        self._track = Track(rate.over_ns)
        self._known_from = NEVER

    def update(self, time: int) -> None:
        if not (of := self.inputs[0]).times:
            return
        if not is_known(of.value):
            self._known_from = NEVER
            self.set(time, unknown_for(of.value))
            return
        self._known_from = min(self._known_from, time)
        for route in self._routes:
            if route.waiting and route.stamp is None:
                return  # The clock is too coarse to tell these messages apart.
        self._differentiate(time)

    def _differentiate(self, time: int) -> None:
        track = self._track
        track.add(time, self._stamp(), self.inputs[0].value)
        if track.received[-1] == time and (first := self._base(track, track.times, -1)) >= 0:
            end = track.stamps[-1] if track.stamped else None
            base = track.times[-1] - track.times[first]
            self._record(time, track.values[first], track.values[-1], base, end or time)

    def _base(self, track: Track, axis: list[int], last: int) -> int:
        """The index of the sample to measure from, or -1."""
        first = bisect_right(axis, axis[last] - self._over) - 1
        return first if first >= 0 and track.received[first] >= self._known_from else -1

    def _record(self, time: int, old: Any, new: Any, base: int, end: int) -> None:
        self.stamp = end - base // 2
        change = _change(new, old)
        if self._full_turn and type(change) is float and math.isfinite(change):
            change = math.remainder(change, self._full_turn)
        self.set(time, _per(change, base / NS_PER_SECOND))


class Leaf(Protocol):
    """A term with samples of its own, in the calculation of a value."""

    def tracks(self, now: int) -> Sequence[Track]: ...

    def value(self, readings: Mapping[Track, Any]) -> Any: ...


class Sampled(NamedTuple):
    """A leaf whose track someone else fills."""

    track: Track

    def tracks(self, now: int) -> Sequence[Track]:
        return (self.track,)

    def value(self, readings: Mapping[Track, Any]) -> Any:
        return readings.get(self.track, UNKNOWN)


class Followed:
    """A leaf whose track is filled from its cell, and so cannot be read ahead."""

    def __init__(self, cell: Cell, stamp: Stamp, span_ns: int) -> None:
        self._cell, self._stamp = cell, stamp
        self._track = Track(span_ns)
        self._taken: int | None = None

    def tracks(self, now: int) -> Sequence[Track]:
        cell = self._cell
        if cell.times and cell.times[-1] != self._taken:
            self._taken, value = cell.times[-1], cell.value
            stamp = self._stamp() if cell.times[-1] == now else None
            self._track.add(cell.times[-1], stamp, value)
        return (self._track,)

    def value(self, readings: Mapping[Track, Any]) -> Any:
        return readings.get(self._track, UNKNOWN)


class Linked:
    """A tf frame, with a track for each moving link on the way to its base."""

    def __init__(self, origin: Origin, lookahead: Lookahead) -> None:
        self._origin, self._all = origin, lookahead.links
        self._moving: dict[str, Track] = {}

    def tracks(self, now: int) -> Sequence[Track]:
        links = {frame: self._origin.tree.links[frame] for frame in self._origin.route or ()}
        self._moving = {
            frame: self._all[link.parent, frame]
            for frame, link in links.items()
            if link.received_ns != NEVER
        }
        return list(self._moving.values())

    def value(self, readings: Mapping[Track, Any]) -> Any:
        poses = {frame: readings[t] for frame, t in self._moving.items() if t in readings}
        return self._origin.located(poses)


class Interpolated(Derivative):
    """The derivative of a value with several sources, at the samples of the fastest one."""

    def __init__(
        self,
        board: Board,
        rate: Rate,
        of: Cell,
        routes: Sequence[Route],
        leaves: Mapping[Term, Leaf],
        together: Sequence[Cell],
    ) -> None:
        """`together` are the cells of the leaves, if they are all fields of one topic."""
        super().__init__(board, rate, (of,), routes, lambda: routes[0].stamp if routes else None)
        self._together = together
        self._leaves, self._of = leaves, rate.of
        self._literals = {t: t.value for t in rate.calculation if isinstance(t, Literal)}
        self._steps = [t for t in rate.calculation if t not in leaves and t not in self._literals]
        self._lead: Track | None = None
        self._seen: dict[Track, int] = {}
        self._since_lead: Counter[Track] = Counter()

    def _differentiate(self, time: int) -> None:
        # For as long as each message has had them all, there is nothing to interpolate.
        if self._together and all(cell.times and cell.times[-1] == time for cell in self._together):
            super()._differentiate(time)
        else:
            self._together = ()
            self._interpolate(time)

    def _interpolate(self, time: int) -> None:
        cursors = {
            track: index
            for leaf in self._leaves.values()
            for track in leaf.tracks(time)
            if (index := bisect_right(track.received, time) - 1) >= 0
        }
        if (lead := self._leading(cursors, time)) is None:
            return
        moving = {t: i for t, i in cursors.items() if t is lead or t.joined(i) or t.joined(i - 1)}
        last, others = cursors[lead], [track for track in moving if track is not lead]
        one_clock = all(_share_a_clock(lead, last, track, moving[track]) for track in others)
        own_times = one_clock or all(track.keeps_pace for track in moving)
        axis = lead.times if own_times else lead.received
        if (first := self._base(lead, axis, last)) < 0:
            return
        base, pairs = axis[last] - axis[first], {}
        for track, index in cursors.items():
            if (pair := _in_step(lead, first, last, track, index)) is not None:
                pairs[track] = pair
            elif track not in moving:
                pair = track.at_both(track.received, time, time, time)
            elif own_times:
                end = track.times[index] + _ahead_by(lead, last, track, index, one_clock)
                pair = track.at_both(track.times, end - base, end, time)
            else:
                pair = track.at_both(track.received, axis[first], axis[last], time)
            if pair is None:
                return
            pairs[track] = pair
        if any(ANYTHING is value for pair in pairs.values() for value in pair):
            self.set(time, ANYTHING)
            return
        old, new = (self._worked_out({t: p[side] for t, p in pairs.items()}) for side in (0, 1))
        stamp = lead.stamps[last] if one_clock and lead.stamped else None
        self._record(time, old, new, base, stamp or axis[last])

    def _leading(self, cursors: Mapping[Track, int], time: int) -> Track | None:
        """The source that sets the pace, if it has a new sample."""
        new = [t for t, index in cursors.items() if self._seen.get(t) != t.received[index]]
        self._seen = {track: track.received[index] for track, index in cursors.items()}
        if self._lead not in new:
            self._since_lead.update(new)
            if self._lead and time - self._seen.get(self._lead, -NEVER) <= LOOKAHEAD_NS:
                new = [track for track in new if self._since_lead[track] >= _OVERTAKEN]
            if not new:
                return None
            self._lead = new[0]
        self._since_lead.clear()
        return self._lead

    def _worked_out(self, readings: Mapping[Track, Any]) -> Any:
        values: dict[Term, Any] = {t: leaf.value(readings) for t, leaf in self._leaves.items()}
        values.update(self._literals.items())
        for term in self._steps:
            if isinstance(term, Call):
                values[term] = term.function(*[values[arg] for arg in term.args])
            elif isinstance(term, Filter):
                values[term] = values[term.of]
        return values[self._of]


def _in_step(
    lead: Track, first: int, last: int, track: Track, index: int
) -> tuple[Any, Any] | None:
    """The values of a source that came together with both samples of the lead."""
    ends = (first, index - (last - first)), (last, index)
    for theirs, own in ends:
        if own < 0 or track.received[own] != lead.received[theirs]:
            return None
        if track.stamps[own] != lead.stamps[theirs]:
            return None
    return track.held(ends[0][1])[0], track.held(index)[0]


def _share_a_clock(lead: Track, last: int, track: Track, index: int) -> bool:
    ours, theirs = lead.stamps[last], track.stamps[index]
    if not (lead.stamped and track.stamped) or ours is None or theirs is None:
        return False
    apart = min(
        abs(ours - theirs), abs(ours - theirs - lead.received[last] + track.received[index])
    )
    return apart <= SAME_CLOCK_NS + track.times[index] - track.times[max(index - 1, 0)]


def _ahead_by(lead: Track, last: int, track: Track, index: int, one_clock: bool) -> int:
    """How much later the lead's sample was taken than the track's."""
    if one_clock:
        return (lead.stamps[last] or 0) - (track.stamps[index] or 0)
    return lead.received[last] - track.received[index]
