"""Runs tasks: the nearest first, opening the way where none can be walked to."""

from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.planner import Aim, Planner, Route, Wish
from playprobe.agents.colleagues import Colleagues
from playprobe.core.action import Action, Wait
from playprobe.core.geometry import Point
from playprobe.skills.memory import Memory
from playprobe.skills.plan import Call, GoTo, LookAt, Pursue, StepOff, Use
from playprobe.skills.player import Player
from playprobe.skills.variables import Subject
from playprobe.skills.walking import Skill, land, path_to

_TRIES = 3


@dataclass(frozen=True)
class Task:
    name: Hashable
    spots: Set[Point]
    run: Callable[[list[Point]], Skill]
    """Takes the path to the nearest spot."""
    each_spot: bool = False
    """Whether every spot is a job of its own, to be given up by itself."""
    subject: Subject | None = None
    """If given, the task is due only while seeing this subject would teach something."""
    wish: Wish | None = None
    """If given, it is due only while this is believed to be fulfilled."""


Source = Callable[[], Iterable[Task]]


def nearest(
    tasks: Sequence[Task], route: Callable[[set[Point]], list[Point] | None]
) -> tuple[Task, list[Point]] | None:
    """The one that `route` leads to, given the spots of all, with the path there."""
    spots = set[Point]().union(*(task.spots for task in tasks))
    path = route(spots) if spots else None
    return (next(each for each in tasks if path[-1] in each.spots), path) if path else None


def taking_time(memory: Memory, script: Script | Skill) -> Script:
    """At least a step, for effects to settle and for the run's budget to be heeded."""
    steps = memory.steps
    yield from script
    if steps == memory.steps:
        yield Wait()


def spots_for(call: Call, memory: Memory) -> Set[Point]:
    """Where a call can be made from."""
    match call:
        case Use():
            return memory.spots_to_use(call.entity)
        case LookAt() | Pursue():
            return memory.lookouts(call.entity)
        case GoTo() | StepOff():
            return {call.position}
    return set()


class TaskRunner:
    def __init__(self, player: Player) -> None:
        self.planner = Planner(player)
        self.start: Point | None = None
        self.may_reset = True
        self.colleagues = Colleagues()
        self.levers: Callable[[], Iterable[str]] = self.known_levers
        self.left: list[Task] = []
        """What the last run found no way to."""
        self.is_stranded = False
        """Whether a use that should have worked did not, as from the wrong side of a door."""
        self._set_out_afresh = True
        self._model: object = None
        self._hopeless: dict[Hashable, bool] = {}
        """Tasks that no search of this model found a way to, and whether it tried all ways."""
        self._player = player
        self._memory = player.memory
        self._failures: Counter[tuple[Hashable, Point | None]] = Counter()
        self._given_up: dict[Hashable, set[Point | None]] = {}

    def has_given_up(self, name: Hashable) -> bool:
        return name in self._given_up

    def forgive(self, name: Hashable) -> None:
        """Allow one more try."""
        self._given_up.pop(name, None)

    def is_safe(self, name: str) -> bool:
        return self._player.deaths[name] < _TRIES

    def usable(self, names: Iterable[str]) -> list[str]:
        return [n for n in dict.fromkeys(names) if self.is_safe(n) and n in self._memory.entities]

    def known_levers(self) -> list[str]:
        """The causes that are believed to open or shut something."""
        forecasts = [self._memory.forecast(gate) for gate in self._memory.gates]
        flipping = 0
        for forecast in forecasts:
            flipping |= forecast.flipped_by
        setting = [name for forecast in forecasts for name in forecast.set_by]
        return [*self._memory.causality.named(flipping), *setting]

    def restart(self) -> Script:
        if self.may_reset:
            yield Request.RESET
            self._set_out_afresh, self.is_stranded = True, False
        yield from land(self._memory)

    def run(self, *sources: Source, resets: bool = True) -> Script:
        """Until no task can be done. Earlier sources go first, where they can be walked to."""
        steps = self._memory.steps
        while (yield from self._run_one(sources, resets and self.may_reset)):
            # Time must pass: for effects to settle, and for the run's budget to be heeded.
            if steps == self._memory.steps:
                yield Wait()
            steps = self._memory.steps

    def _run_one(
        self, sources: Sequence[Source], resets: bool
    ) -> Generator[Action | Request, None, bool]:
        memory = self._memory
        if not (memory.now.alive and memory.now.place):
            yield from self._recover()
        if self.is_stranded and resets:
            yield from self.restart()
        self._set_out_afresh = not self._player.plan
        known, pending = memory.knowledge, []
        for source in sources:
            tasks = self._open(source())
            pending += tasks
            due = [task for task in tasks if self._is_due(task)]
            if found := nearest(due, self._path_to):
                task, path = found
                done = yield from task.run(path)
                self._account(task, path[-1], done or memory.knowledge > known)
                return True
        return (yield from self._open_a_way(pending, resets))

    def _recover(self) -> Script:
        for action in land(self._memory):
            if not self._memory.now.alive:
                break
            yield action
        if not (self._memory.now.alive and self._memory.now.place):
            yield from self.restart()

    def _open_a_way(
        self, tasks: list[Task], resets: bool
    ) -> Generator[Action | Request, None, bool]:
        memory, known = self._memory, self._memory.knowledge
        found = self._find_a_way(tasks, resets)
        if found is None:
            return False
        task, route, afresh = found
        if afresh:
            yield from self.restart()
        for call in route.calls:
            if not (yield from self._player.perform(call)):
                self.is_stranded |= isinstance(call, Use) and bool(memory.misses.get(call.entity))
                break
        path = self._path_to(task.spots) if memory.now.alive and self._is_due(task) else None
        done = bool(path and (yield from task.run(path)))
        spot = path[-1] if path else min(task.spots, default=None)
        self._account(task, spot, done or memory.knowledge > known)
        return True

    def _find_a_way(self, tasks: list[Task], resets: bool) -> tuple[Task, Route, bool] | None:
        """A task, the way to it, and whether that starts with a reset."""
        planner, levers = self.planner, self.usable(self.levers())
        fresh = self._not_hopeless(tasks, levers)
        aims = [Aim(task.spots, task.subject, task.wish) for task in fresh]
        for start in (None, self.start) if resets else (None,):
            if fresh and (route := planner.route(aims, levers, start)):
                return fresh[route.aim], route, start is not None
        if resets or not self.may_reset:
            self._hopeless |= dict.fromkeys(map(self._state, fresh), planner.complete)
        self.left = tasks
        return None

    def _not_hopeless(self, tasks: list[Task], levers: Iterable[str]) -> list[Task]:
        if tasks and (model := (self.planner.model(), set(levers))) != self._model:
            self._model, self._hopeless = model, {}
        return [task for task in tasks if self._state(task) not in self._hopeless]

    def has_proved_the_rest_impossible(self) -> bool:
        """Whether the model allows none of the tasks that the last run left."""
        return all(self._hopeless.get(self._state(task)) for task in self.left)

    def _state(self, task: Task) -> Hashable:
        regions = self.planner.regions.holding(task.spots)
        return task.name, regions, task.subject and task.subject.span.rank

    def _open(self, tasks: Iterable[Task]) -> list[Task]:
        """Without those that were given up."""
        kept = []
        for task in tasks:
            if dropped := self._given_up.get(task.name):
                spots = task.spots - dropped if task.each_spot else set()
                task = Task(task.name, spots, task.run, task.each_spot)
            if task.spots:
                kept.append(task)
        return kept

    def _is_due(self, task: Task) -> bool:
        vector = self._memory.causality.vector
        if task.wish:
            return task.wish.parities(vector) in task.wish.patterns
        return task.subject is None or bool(task.subject.span.reduce(vector)[0])

    def _path_to(self, spots: Set[Point]) -> list[Point] | None:
        return path_to(self._memory, spots) if spots and self.planner.may_reach(spots) else None

    def _account(self, task: Task, spot: Point | None, fruitful: bool) -> None:
        job = task.name, spot if task.each_spot else None
        # Harm from earlier tasks adds up, so a death counts only after a fresh start.
        worn_out = not (self._memory.now.alive or self._set_out_afresh)
        if not (fruitful or worn_out or self._player.distracted()):
            self._failures[job] += 1
            if self._failures[job] >= _TRIES:
                self._given_up.setdefault(task.name, set()).add(job[1])
