"""SA1 and SA2, the online search algorithms of iv4XR."""

import math
from collections import defaultdict
from collections.abc import Iterable

from playprobe.agents.auto.regions import Regions
from playprobe.agents.solvers.moves import Moves
from playprobe.agents.solvers.problem import Outcome, Problem, Search, Solution
from playprobe.core.entity import Affordance
from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.skills.walking import Skill


class _Published:
    def __init__(self, problem: Problem) -> None:
        if len(problem.goal.entities) != 1:
            raise InputError(f"'{problem.goal.text}': sa1 and sa2 need a goal about one entity.")
        (self.target,) = problem.goal.entities
        self.problem = problem
        self.player, self.memory = problem.player, problem.player.memory
        self.moves = Moves(problem.player)

    def choose(self, names: Iterable[str], target: str) -> str | None:
        """By the policy."""
        policy, candidates = self.problem.options.policy, list(names)
        if policy == "random":
            return self.problem.rng.choice(candidates) if candidates else None
        known = self.memory.entities.get(target) if policy == "nearest_to_target" else None
        return self.nearest(candidates, known.box.centre if known else None)

    def nearest(self, names: Iterable[str], point: Point | None = None) -> str | None:
        entities, here = self.memory.entities, point or self.memory.now.position
        return min(names, key=lambda name: math.dist(entities[name].box.centre, here), default=None)

    def give_up(self) -> Solution:
        name = type(self).__name__.upper()
        reason = f"{name} has nothing left to try. It is incomplete, so auto may still find a way."
        return Solution(Outcome.BUDGET, reason)


class Sa1(_Published):
    """Tries each interactable once, with a look at the target after each."""

    def search(self) -> Search:
        tried: set[str] = set()
        yield from self.moves.look_at(self.target)
        while True:
            untried = (name for name in self.moves.usable() if name not in tried)
            if candidate := self.choose(untried, self.target):
                tried.add(candidate)
                yield from self.player.use(candidate)
                yield from self.moves.look_at(self.target)
            elif not (yield from self.moves.explore()):
                return self.give_up()


class Sa2(_Published):
    """Also opens the blockers on its way. It blames each change on the last press."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._tried: dict[str, set[str]] = defaultdict(set)
        self._openers: dict[str, set[str]] = defaultdict(set)
        self._shut: dict[str, bool] = {}

    def search(self) -> Search:
        for action in self._open_blockers():
            yield action
            self._blame_the_last_press()
        return self.give_up()

    def _open_blockers(self) -> Skill:
        while self.memory.now.alive:
            if (yield from self.moves.explore()):
                continue
            usable = set(self.moves.usable())
            shut = [self.target, *(gate for gate in self.memory.gates if self._is_shut(gate))]
            hopeful = [n for n in shut if usable - self._tried[n] and self.moves.can_look_at(n)]
            nearest = self.nearest(hopeful, self.problem.options.near)
            if nearest is None:
                break
            yield from self._solve(self.target if self.target in hopeful else nearest)
        return False

    def _solve(self, name: str) -> Skill:
        if not (yield from self.moves.look_at(name)):
            self._tried[name].update(self.memory.interactables)
        pressed: set[str] = set()
        while name == self.target or self._is_shut(name):
            usable = [enabler for enabler in self.moves.usable() if enabler not in pressed]
            linked = [enabler for enabler in usable if enabler in self._openers[name]]
            untried = [enabler for enabler in usable if enabler not in self._tried[name]]
            if not (enabler := self.choose(linked or untried, name)):
                return False
            pressed.add(enabler)
            self._tried[name].add(enabler)
            yield from self.player.use(enabler)
            if not (yield from self.moves.look_at(name)):
                yield from self._unlock(name, enabler)
        return True

    def _unlock(self, name: str, last: str) -> Skill:
        """The way back to `name` has shut."""
        pressed = {last}
        while blocker := self._blocker_before(name):
            usable = [enabler for enabler in self.moves.usable() if enabler not in pressed]
            known = [enabler for enabler in usable if enabler in self._openers[blocker]]
            untried = [enabler for enabler in usable if enabler not in self._tried[blocker]]
            enabler = self.nearest(known or untried) or last
            pressed.add(enabler)
            self._tried[blocker].add(enabler)
            yield from self.player.use(enabler)
            yield from self.moves.look_at(blocker)
            if (yield from self.moves.look_at(name)):
                return True
            if enabler == last:
                break
        return False

    def _blocker_before(self, name: str) -> str | None:
        """The nearest of the shut blockers that cut the way, or else of all."""
        memory, regions = self.memory, Regions(self.memory)
        shut = [g for g in regions.gates if self._is_shut(g) and self.moves.can_look_at(g)]
        here = regions.holding([memory.now.place or memory.now.position])
        others = ~sum(regions.gates[gate] for gate in shut)
        goal = regions.holding(memory.lookouts(name))
        cutting = [g for g in shut if regions.reach(here, others | regions.gates[g]) & goal]
        return self.nearest(cutting or shut)

    def _is_shut(self, gate: str) -> bool:
        return self.memory.terrain.bars(gate, self.memory.gates[gate])

    def _blame_the_last_press(self) -> None:
        for entity in self.memory.now.entities:
            shut = Affordance.BLOCKS in entity.affordances
            if self._shut.get(entity.id, shut) != shut:
                self._openers[entity.id].update(self.memory.causality.uses[-1:])
            self._shut[entity.id] = shut
