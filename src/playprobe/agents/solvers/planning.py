"""The default solver: it plans on the learned model, and experiments where that is silent."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from playprobe.agents.agent import Script
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.planner import Wish
from playprobe.agents.auto.tasks import Task
from playprobe.agents.solvers.problem import Outcome, Problem, Search, Solution
from playprobe.core.geometry import Point
from playprobe.skills.causality import START
from playprobe.skills.variables import Reading, Subject, Variable
from playprobe.skills.walking import Skill

_MOST_VARIABLES = 8
_NEAR = 10.0

_Named = dict[tuple[str, str], tuple[Subject, Variable]]


class Planning:
    def __init__(self, problem: Problem) -> None:
        self._player, self._memory, self._goal = problem.player, problem.player.memory, problem.goal
        self._explorer = Explorer(problem.player, problem.rng.getrandbits(32))
        self._explorer.runner.may_reset = problem.resets
        self._explorer.discovery.repeats = 1
        self._explorer.discovery.tried.update(self._memory.uses)
        self._explorer.foremost = self._tasks
        self._patterns: dict[tuple[tuple[Reading, Reading], ...], frozenset[int]] = {}

    def search(self) -> Search:
        explorer, memory = self._explorer, self._memory
        for decision in explorer.play(self._focus, thorough=True):
            yield decision
            if (shortfall := self._goal.shortfall(memory)) is not None:
                explorer.falsification.hear(memory.now, {"goal": shortfall})
        if explorer.exhaustive and explorer.has_certain_model and self._is_modelled():
            reason = (
                f"The agent has been everywhere that it can get to, and no combination of the "
                f"{len(memory.uses)} things that it can use meets the goal."
            )
            return Solution(Outcome.UNREACHABLE, reason)
        return Solution(Outcome.BUDGET, "The agent found no way, but cannot rule one out.")

    def _focus(self) -> Script:
        """Before anything else is studied: the goal, and the gates that hide something."""
        return self._explorer.run_with(self._levers_near_by, self._looks)

    def _looks(self) -> Iterator[Task]:
        wanted = self._of_interest()
        for look in self._explorer.discovery.looks():
            if look.subject and look.subject.entity in wanted:
                yield look

    def _of_interest(self) -> list[str]:
        memory, regions = self._memory, self._explorer.runner.planner.regions
        untried = (memory.spots_to_use(name) for name in self._explorer.discovery.untried())
        lookouts = map(memory.lookouts, self._goal.entities)
        start = regions.holding([memory.now.place or memory.now.position])
        wanted = regions.holding(memory.terrain.frontier.union(*untried, *lookouts))
        shut = {
            g: bit for g, bit in regions.gates.items() if memory.terrain.bars(g, memory.gates[g])
        }
        here = regions.reach(start, ~sum(shut.values()))
        beyond = regions.beyond(here, shut.values())
        hiding = [gate for gate, bit in shut.items() if beyond[bit] & wanted]
        return [*(name for name in self._goal.entities if name in memory.entities), *hiding]

    def _levers_near_by(self) -> Iterator[str]:
        memory = self._memory
        centres = [memory.entities[name].box.centre for name in self._of_interest()]
        for name in memory.uses:
            at = memory.entities[name].box.centre if name in memory.entities else None
            if at and any(math.dist(at, centre) < _NEAR for centre in centres):
                yield name

    def _is_modelled(self) -> bool:
        """Whether the goal depends only on things that flip, or that were never found."""
        goal, named = self._goal, self._variables()
        found = [key for key in goal.properties if key[0] in self._memory.seen]
        simple = len(named) == len(set(found)) <= _MOST_VARIABLES
        covers = {name for name, _ in goal.properties} == set(goal.entities)
        return simple and covers and not goal.about_agent

    def _variables(self) -> _Named:
        """Those of the goal's properties that fit the model of things that flip."""
        subjects = self._memory.causality.subjects
        return {
            (name, own): (subject, variable)
            for name, own in self._goal.properties
            if (subject := subjects.get((name, False)))
            and (variable := subject.variables.get(own))
            and variable.flips
        }

    def _tasks(self) -> Iterator[Task]:
        memory, goal = self._memory, self._goal
        if not goal.entities or any(name not in memory.seen for name in goal.entities):
            return
        for look in self._explorer.discovery.looks():
            subject = look.subject
            if subject and subject.entity in goal.entities:
                away = math.dist(memory.now.position, subject.position)
                if away < _NEAR:
                    yield look
        changing = {key: pair for key, pair in self._variables().items() if pair[1].outcomes}
        if 0 < len(changing) <= _MOST_VARIABLES and (patterns := self._that_meet_it(changing)):
            masks = tuple(self._mask(*pair) for pair in changing.values())
            lookouts = [memory.lookouts(name) for name in goal.entities]
            wish = Wish(masks, patterns, lookouts)
            yield Task(("goal", masks), lookouts[0], self._look, wish=wish)

    def _mask(self, subject: Subject, variable: Variable) -> int:
        """The causes whose parity says whether a variable is in its other state."""
        forecast = self._memory.causality.forecast(subject, variable)
        return forecast.flipped_by | START * (forecast.initial != variable.first)

    def _that_meet_it(self, changing: _Named) -> frozenset[int]:
        """The choices of first and other states, as bits, for which the goal would hold."""
        memory = self._memory
        states = tuple((variable.first, variable.other) for _, variable in changing.values())
        if states not in self._patterns:
            patterns = set()
            for choice in product((0, 1), repeat=len(states)):
                values = {name: dict(memory.seen[name].properties) for name in self._goal.entities}
                for (name, own), pair, other in zip(changing, states, choice, strict=True):
                    values[name][own] = pair[other]  # type: ignore[assignment]
                entities = [replace(memory.seen[n], properties=v) for n, v in values.items()]
                if self._goal.would_hold(entities, memory.now):
                    patterns.add(sum(other << index for index, other in enumerate(choice)))
            self._patterns[states] = frozenset(patterns)
        return self._patterns[states]

    def _look(self, _: list[Point]) -> Skill:
        for name in self._goal.entities:
            yield from self._player.look_at(name)
        return False  # Had it worked, the search would have been stopped.
