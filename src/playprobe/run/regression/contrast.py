"""Walks two models side by side, to where they foretell different sightings of one aspect.

Predictions are compared, not links. So a link that only one run confirmed is no difference, and a
difference is found even where no play could tell which link is to blame.
"""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_, xor
from typing import NamedTuple

from playprobe.core.geometry import Point
from playprobe.core.incident import Kind
from playprobe.findings.shrink import shrink
from playprobe.models.efsm import AT_THE_START, Aspect
from playprobe.models.machine import Step
from playprobe.run.regression.build import FLIP, NO_RESPONSE, Build, Stance
from playprobe.skills.parity import Span
from playprobe.skills.plan import Call

# States that bring nothing new wait for all others, and only so many of them are tried.
_STALE_STATES = 5_000


class Difference(NamedTuple):
    calls: list[Call]
    expected: bool
    """What the old model foretells."""
    suspects: list[str]
    """The causes that may act otherwise than they did. `AT_THE_START` may be among them."""
    kind: Kind
    certain: bool
    """Whether the new model does more than guess."""


class _Move(NamedTuple):
    cause: str
    old: Step | None
    """None for what the old build did not have."""
    new: Step


class _Node(NamedTuple):
    old: Stance
    new: Stance
    doubt: int
    """A bit for each of the old aspect's unsure groups that makes its value a guess."""
    blame: frozenset[str]
    """The causes after which the two began or ceased to differ."""
    moves: tuple[_Move, ...] = ()


class Contrast:
    def __init__(self, old: Build, new: Build, was: Aspect, now: Aspect) -> None:
        self._old, self._new, self._was, self._now = old, new, was, now
        before, after = old.responses(was), new.responses(now)
        self._is_linear = {*before.values(), *after.values()} <= {FLIP}
        self._add_doubt = xor if self._is_linear else or_
        compared = 2 if was.lasting and now.lasting else 1
        self._disputed = {
            cause
            for cause in before.keys() | after.keys()
            if before.get(cause, NO_RESPONSE)[:compared] != after.get(cause, NO_RESPONSE)[:compared]
        }
        self._acted, self._acts = before.keys(), after.keys()

    def differences(self, deadline: float) -> Iterator[Difference]:
        """A short plan for each thing that differs. The search is bounded."""
        left = set(self._disputed)
        for node in self._search(deadline) if self._may_show(left) else ():
            if node.blame & left and self._tells_apart(node):
                moves = shrink(node.moves, lambda fewer: self._is_as_good(fewer, node))  # noqa: B023
                yield self._difference(self._walk(moves) or node)
                if not self._may_show(left := left - node.blame):
                    return

    @property
    def is_proven(self) -> bool:
        """Whether the sightings of the two runs contradict each other, whatever was guessed."""
        return not self._now.is_a_guess() and self._may_show(self._disputed, self._now.unsure)

    def _may_show(self, causes: set[str], more_unsure: Iterable[list[str]] = ()) -> bool:
        """False if these make a difference only where the value is a guess."""
        groups = [*self._was.unsure, *more_unsure] if causes else []
        if not self._is_linear:
            return bool(causes.difference(*groups))
        bit = {cause: 1 << n for n, cause in enumerate(causes.union(*groups))}
        span = Span()
        for group in groups:
            if span.reduce(vector := sum(bit[cause] for cause in set(group)))[0]:
                span.add(vector)
        return bool(span.reduce(sum(bit[cause] for cause in causes))[0])

    def _search(self, deadline: float) -> Iterator[_Node]:
        """Breadth first, and first the states that show some region with some fact anew."""
        old, new = self._old, self._new
        causes = [
            cause
            for cause in sorted(new.uses)
            if cause in self._acted
            or cause in self._acts
            or _doubt(self._was, cause)
            or old.opens_ways(cause)
            or new.opens_ways(cause)
        ]
        fresh, stale = deque([self._first()]), deque[_Node]()
        seen: set[object] = set()
        facts_by_region: dict[str, set[object]] = {}
        tried = 0
        while (fresh or stale) and tried < _STALE_STATES and time.monotonic() < deadline:
            tried += not fresh
            node = (fresh or stale).popleft()
            for after in (each for cause in causes for each in self._successors(node, cause)):
                gates = old.gates(after.old.values) + new.gates(after.new.values)
                outlook = after.doubt == 0, self._values(after), after.blame
                key = after.old.reach, after.new.reach, gates, outlook, after.doubt
                if key not in seen:
                    seen.add(key)
                    facts = {(*fact, outlook) for fact in enumerate((None, *gates))}
                    known = [facts_by_region.setdefault(each, set()) for each in after.new.reach]
                    novel = [each for each in known if not facts <= each]
                    for each in novel:
                        each |= facts
                    (fresh if novel else stale).append(after)
            yield node

    def _first(self) -> _Node:
        blame = frozenset(self._disputed & {AT_THE_START})
        return _Node(self._old.start, self._new.start, _doubt(self._was, AT_THE_START), blame)

    def _successors(self, node: _Node, cause: str) -> Iterator[_Node]:
        at_hand = self._old.at_hand(cause, node.old)
        for step in self._new.at_hand(cause, node.new):
            # It must be used from the same side of a wall in both.
            nearest = self._nearest(self._old.uses.get(cause, []), self._new.spot(step))
            twin = next((each for each in nearest if each in at_hand), None)
            if after := self._after(node, _Move(cause, twin, step)):
                yield after

    def _nearest(self, olds: list[Step], spot: Point | None) -> list[Step]:
        if spot is None or not olds:
            return olds
        return [min(olds, key=lambda each: math.dist(self._old.spot(each) or spot, spot))]

    def _after(self, node: _Node, move: _Move) -> _Node | None:
        old, new = self._old, self._new
        if move.old is None and move.cause in old.evidence.entities:
            return None
        for build, aspect, stance in ((old, self._was, node.old), (new, self._now, node.new)):
            if not aspect.lasting and build.has_changed(aspect, stance.values):
                return None
        after = _Node(
            old.after(move.old, node.old),
            new.after(move.new, node.new),
            self._add_doubt(node.doubt, _doubt(self._was, move.cause)),
            node.blame,
            (*node.moves, move),
        )
        turned = xor(*self._values(node)) != xor(*self._values(after))
        return after._replace(blame=node.blame ^ {move.cause}) if turned else after

    def _values(self, node: _Node) -> tuple[bool, bool]:
        return (
            self._old.value(self._was, node.old.values),
            self._new.value(self._now, node.new.values),
        )

    def _tells_apart(self, node: _Node) -> bool:
        return (
            not node.doubt
            and xor(*self._values(node))
            and self._old.shows(self._was, node.old)
            and self._new.shows(self._now, node.new)
        )

    def _walk(self, moves: Iterable[_Move]) -> _Node | None:
        node = self._first()
        for move in moves:
            possible = move.new in self._new.at_hand(move.cause, node.new) and (
                move.old is None or move.old in self._old.at_hand(move.cause, node.old)
            )
            if not (possible and (after := self._after(node, move))):
                return None
            node = after
        return node

    def _is_as_good(self, moves: list[_Move], original: _Node) -> bool:
        node = self._walk(moves)
        return node is not None and node.blame == original.blame and self._tells_apart(node)

    def _difference(self, end: _Node) -> Difference:
        node, calls = self._first(), []
        for move in end.moves:
            before, node = node, self._after(node, move) or node
            sides = (
                (self._new, move.new, before.new, node.new),
                (self._old, move.old, before.old, node.old),
            )
            # Where to stand matters only if the use cuts that side off from another.
            ways = [
                build.calls[step.transition.id][:-1]
                for build, step, here, there in sides
                for other in build.at_hand(move.cause, here)
                if step and build.after(other, here).reach != there.reach
            ]
            calls += [*next(iter(ways), []), self._new.calls[move.new.transition.id][-1]]
        used = [AT_THE_START, *(move.cause for move in end.moves)]
        suspects = self._suspects(end.blame, {cause for cause in used if used.count(cause) % 2})
        return Difference(
            calls,
            expected=self._values(end)[0],
            suspects=suspects,
            kind=self._kind(suspects),
            certain=not reduce(self._add_doubt, (_doubt(self._now, cause) for cause in used)),
        )

    def _suspects(self, blame: frozenset[str], used: set[str]) -> list[str]:
        """Each cause that alone would explain all that differs; else those not cleared."""
        unsure = self._now.unsure
        alone = {cause for cause in used if not self._may_show(self._disputed ^ {cause}, unsure)}
        if alone and self._is_linear and self.is_proven:
            return sorted(alone)
        in_doubt = {cause for group in (*self._was.unsure, *unsure) for cause in group}
        return sorted(blame | (used & in_doubt) if blame & in_doubt else blame)

    def _kind(self, suspects: list[str]) -> Kind:
        if len(suspects) > 1 or (cause := suspects[0]) == AT_THE_START:
            return Kind.CHANGED
        if not _doubt(self._was, cause) and (self._is_linear or cause not in self._acted):
            return Kind.LOST_LINK if cause in self._acted else Kind.NEW_LINK
        if not _doubt(self._now, cause) and (self._is_linear or cause not in self._acts):
            return Kind.NEW_LINK if cause in self._acts else Kind.LOST_LINK
        return Kind.CHANGED


def _doubt(aspect: Aspect, cause: str) -> int:
    return sum(1 << index for index, group in enumerate(aspect.unsure) if cause in group)
