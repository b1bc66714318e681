"""Learns cause and effect from partial sight.

Nothing is blamed on the last use. A variable that flips is explained by all its sightings
together, as a system of equations; any other needs an effect that was seen directly, twice.
"""

import copy
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playprobe.core.entity import Entity
from playprobe.core.geometry import Box, Point
from playprobe.skills.parity import is_odd
from playprobe.skills.variables import Reading, Subject, Variable

START = 1
"""The bit that every vector has. Its coefficient is a variable's state at the start."""

UNHEARD_OF = Entity("", "", Box((0, 0, 0), (0, 0, 0)))
"""Stands for all that was never listed. What turns up takes over its record of absence."""

_CHECKS_TO_TRUST_FLIPS = 3
_NEXT_TO = 6.0


Like = tuple[str, str]
"""A kind of entity and one of its variables."""


class Forecast(NamedTuple):
    """The best guess at how a variable behaves."""

    initial: Reading
    now: Reading
    flipped_by: int = 0
    set_by: Mapping[str, Reading] = {}


class Mystery(NamedTuple):
    entity: str
    suspects: frozenset[str]
    history: tuple[str, ...]


class Causality:
    def __init__(self, latency: float) -> None:
        self.subjects: dict[tuple[str, bool], Subject] = {}
        """By entity, and by whether they come from the listing."""
        self.bits: dict[str, int] = {}
        self.uses: list[str] = []
        """In this episode."""
        self.history: list[str | None] = []
        """All uses ever, with None for each reset."""
        self.vector = START
        self.equations = 0
        self._latency = latency
        self._episode = 0
        self._times: list[float] = []
        self._positions: dict[int, Point] = {}
        self._effective = 0
        self._checks: Counter[Like] = Counter()

    def restart(self) -> None:
        self._episode += 1
        self.history.append(None)
        self.uses, self._times, self.vector = [], [], START

    def used(self, cause: str, position: Point, seconds: float) -> None:
        bit = self.bits.setdefault(cause, START << (len(self.bits) + 1))
        self._positions[bit] = position
        self.vector ^= bit
        self.uses.append(cause)
        self.history.append(cause)
        self._times.append(seconds)

    def is_current(self, subject: Subject) -> bool:
        """Whether it was sighted since the last use."""
        return subject.episode == self._episode and subject.uses == len(self.uses)

    def see(
        self, entity: Entity, listed: bool, readings: Mapping[str, Reading], seconds: float
    ) -> None:
        subject = self.subjects.get((entity.id, listed)) or self._new_subject(entity, listed)
        for name in readings.keys() - subject.variables.keys():
            value = None if subject.span.rank else readings[name]
            subject.variables[name] = Variable(value, value)
        residue, parts = subject.span.reduce(self.vector)
        number = residue and subject.span.add(self.vector)
        if number:
            self.equations += 1
            subject.guesses.clear()
        elif not self.is_current(subject):
            subject.predicted += 1
        for name, variable in subject.variables.items():
            value = readings.get(name)
            if variable.flips:
                variable.fit(value, number, parts)
            if value != variable.last and not variable.ambient:
                self._explain_change(subject, variable, value, seconds)
                self._checks[subject.kind, name] += variable.flips and not number
            if not self.uses and subject.episode != self._episode:
                variable.initial = value
            variable.last = value
            if not variable.ambient:
                variable.moments[value] = variable.moments.get(value, 0) | 1 << len(self.history)
        subject.episode, subject.uses = self._episode, len(self.uses)

    def forecast(self, subject: Subject, variable: Variable) -> Forecast:
        if variable.flips:
            guess = self._guess(subject, variable)
            initial, now = (
                variable.other if is_odd(guess & vector) else variable.first
                for vector in (START, self.vector)
            )
            return Forecast(initial, now, flipped_by=guess & ~START)
        hits = {} if variable.ambient else variable.hits
        set_by = {cause: hit.value for cause, hit in hits.items()}
        initial = variable.first if variable.initial is None else variable.initial
        this_episode = subject.episode == self._episode
        now = variable.last if this_episode else initial
        for cause in self.uses[subject.uses * this_episode :]:
            now = set_by.get(cause, now)
        return Forecast(initial, now, set_by=set_by)

    def named(self, mask: int) -> list[str]:
        return [cause for cause, bit in self.bits.items() if bit & mask]

    def links(self) -> list[tuple[str, str]]:
        """The confirmed pairs of cause and affected entity."""
        return sorted(
            {
                (cause, subject.entity)
                for subject, variable, trusted in self._evidence()
                for cause in self._confirmed(subject, variable, trusted)
                if cause != subject.entity
            }
        )

    def likely_links(self) -> list[tuple[str, str]]:
        """What else would be certain, if things never seen untouched start as their like do."""
        trusted = self.trusted()
        flipping = [(s, v, like) for s, v, like in self._variables() if like in trusted]
        starts: dict[Like, Counter[Reading]] = defaultdict(Counter)
        for subject, variable, like in flipping:
            if not subject.span.reduce(START)[0]:
                starts[like][self.forecast(subject, variable).initial] += 1
        likely = set()
        for subject, variable, like in flipping:
            if len(starts[like]) == 1 and subject.span.reduce(START)[0]:
                span, assumed = copy.deepcopy((subject.span, variable))
                assumed.fit(next(iter(starts[like])), span.add(START), 0)
                causes = self.named(span.certain(assumed.outcomes) * assumed.flips)
                likely |= {(cause, subject.entity) for cause in causes if cause != subject.entity}
        return sorted(likely.difference(self.links()))

    def mysteries(self) -> Iterator[Mystery]:
        """Changes that no equations will settle and no confirmed link explains."""
        for subject, variable, trusted in self._evidence():
            explained = variable.reproduced() | {subject.entity}
            for suspects, history in () if trusted else variable.mysteries.items():
                if not suspects & explained:
                    yield Mystery(subject.entity, suspects, history)

    def _new_subject(self, entity: Entity, listed: bool) -> Subject:
        past = self.subjects.get((UNHEARD_OF.id, listed))
        subject = self.subjects[entity.id, listed] = copy.deepcopy(past) or Subject()
        subject.entity, subject.kind, subject.position = entity.id, entity.kind, entity.box.centre
        return subject

    def _explain_change(
        self, subject: Subject, variable: Variable, value: Reading, seconds: float
    ) -> None:
        if subject.episode != self._episode:
            if self.uses and value != variable.initial:
                variable.suspect(frozenset(self.uses), self.uses)
            return
        suspects = frozenset(self.uses[subject.uses :])
        if not suspects and self.uses and seconds - self._times[-1] <= self._latency:
            suspects = frozenset(self.uses[-1:])
        if not suspects:
            variable.spontaneous.add(value)
            variable.flips = False
            return
        variable.suspect(suspects, self.uses)
        if len(suspects) == 1:
            variable.hit(self.uses[-1], value, self._rivals(subject) - suspects)

    def _rivals(self, subject: Subject) -> frozenset[str]:
        """The causes whose effects may still have been on their way since the last sighting."""
        first = min(subject.uses, len(self.uses) - 1)
        earliest = first
        while earliest and self._times[first] - self._times[earliest - 1] < self._latency:
            earliest -= 1
        return frozenset(self.uses[earliest:first])

    def _guess(self, subject: Subject, variable: Variable) -> int:
        if not variable.outcomes:
            return 0
        if (guess := subject.guesses.get(variable.outcomes)) is None:
            self._effective |= subject.span.certain(variable.outcomes)
            away = {bit: math.dist(at, subject.position) for bit, at in self._positions.items()}
            likely = self._effective | sum(bit for bit in away if away[bit] < _NEXT_TO)
            order = sorted(away, key=away.__getitem__)
            guess = subject.guesses[variable.outcomes] = subject.span.explain(
                variable.outcomes,
                [START, *(bit for bit in order if bit & likely)],
                [bit for bit in order if not bit & likely],
            )
        return guess

    def _variables(self) -> list[tuple[Subject, Variable, Like]]:
        return [
            (subject, variable, (subject.kind, name))
            for subject in self.subjects.values()
            for name, variable in sorted(subject.variables.items())
            if not variable.ambient
        ]

    def trusted(self) -> set[Like]:
        """Equations are trusted if they have foretold changes of their like, and none broke."""
        broken = {like for _, variable, like in self._variables() if not variable.flips}
        return {like for like, n in self._checks.items() if n >= _CHECKS_TO_TRUST_FLIPS} - broken

    def _evidence(self) -> Iterator[tuple[Subject, Variable, bool]]:
        """Each variable that changed, and whether its equations can be trusted."""
        trusted = self.trusted()
        for subject, variable, like in self._variables():
            if variable.outcomes or not variable.flips:
                yield subject, variable, like in trusted

    def _confirmed(self, subject: Subject, variable: Variable, trusted: bool) -> set[str]:
        certain = subject.span.certain(variable.outcomes) if trusted and subject.predicted else 0
        return variable.reproduced().union(self.named(certain))
