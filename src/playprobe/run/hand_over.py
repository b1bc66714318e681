"""Plays a game with raw controls and then, in each level that has a body who walks, the walker.

Only the walker surveys the floor, so only it tells of holes, pits and open edges, and learns the
model that `--baseline` compares. Time that it leaves over goes back to the search.
"""

import time
from collections.abc import Callable, Sequence

from playprobe.agents.agent import Searches, Tester
from playprobe.avatar.start import HasWalker, Start
from playprobe.core.errors import PlayprobeError
from playprobe.core.world import HasCodeCoverage, HasDoubts, Traits, World
from playprobe.session.exploration import Budget, Exploration, Progress, Watcher
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.walking import walker_of

_LEAST_SECONDS_TO_SHARE = 120
_SHARE_OF_THE_SEARCH, _MOST_FOR_THE_SEARCH = 0.75, 0.85

MakeAgent = Callable[[Traits], Tester]


def first_player(world: World, setup: Setup, make_agent: MakeAgent) -> tuple[World, Tester]:
    """An agent that has no use for raw controls gets the walker's view of the game."""
    agent = make_agent(world.traits)
    if isinstance(agent, Searches) or not isinstance(world, HasWalker):
        return world, agent
    world = walker_of(world, setup)
    return world, make_agent(world.traits)


def play_through(
    run: Exploration,
    make_agent: MakeAgent,
    budget: Budget,
    watcher: Watcher,
    until: Callable[[Session], bool] | None,
) -> None:
    world, search, started = run.world, run.agent, time.monotonic()
    if not (isinstance(world, HasWalker) and isinstance(search, Searches)):
        return run.run(budget, watcher, until)

    def has_had_its_share(session: Session) -> bool:
        share = (time.monotonic() - started) / max(budget.seconds, 1)
        if not search.has_walked or share < 1 / 3:
            return False
        is_late = budget.seconds >= _LEAST_SECONDS_TO_SHARE and share > _SHARE_OF_THE_SEARCH
        # Only between two episodes can it go on afterwards.
        if search.has_just_returned:
            return is_late or search.saturation() > 1 / 3
        return is_late and share > _MOST_FOR_THE_SEARCH

    tester, end = run.agent, budget._replace(seconds=started + budget.seconds)
    run.run(budget, watcher, has_had_its_share)
    if run.ended is Ended.BUDGET and search.has_walked:
        run.session.notes[f"{_unchecked()}, since the search needed all of the budget."] = None
    if run.ended not in (Ended.SATURATED, Ended.GOAL) or not search.has_walked:
        return None
    is_unfinished = run.ended is Ended.GOAL
    run.ended = _Survey(run, world, make_agent, end, watcher).walk(search.starts())
    if run.ended is Ended.SATURATED and is_unfinished:
        run.ended = Ended.BUDGET
        if search.has_just_returned:
            walker = run.session.world, run.agent, run.start
            run.hand_over(run.world, tester, None)
            run.run(end._replace(seconds=end.seconds - time.monotonic()), watcher)
            run.hand_over(*walker)
    return None


class _Survey:
    def __init__(
        self, run: Exploration, world: HasWalker, make: MakeAgent, end: Budget, watcher: Watcher
    ) -> None:
        """The seconds of `end` are a monotonic time."""
        self._run, self._world, self._make = run, world, make
        self._end, self._watcher = end, watcher

    def walk(self, starts: Sequence[Start]) -> Ended:
        """The map, the model and what was never used are those of the first level."""
        run, ended = self._run, Ended.SATURATED
        walkers, first = list[World](), run.session.world
        for start in starts:
            level = run.aside() if start.level else run
            if walker := self._walk_level(level, start):
                walkers += [walker] * (level.ended is Ended.SATURATED)
                first = first if start.level else walker
            if level.ended is not Ended.SATURATED:
                ended = level.ended
            if ended in (Ended.INTERRUPTED, Ended.CRASHED):
                break
        run.session.enter(first)
        doubts = [
            doubt for each in walkers if isinstance(each, HasDoubts) for doubt in each.doubts()
        ]
        run.session.notes |= dict.fromkeys(f"{_unchecked()} everywhere. {d}" for d in doubts)
        run.is_surveyed = 0 < len(walkers) == len(starts) and not doubts
        return ended

    def _walk_level(self, level: Exploration, start: Start) -> World | None:
        end = self._end
        self._watcher(Progress("Learning to walk", 0, 1, len(level.candidates)))
        try:
            walker = self._world.walker(start, end.seconds)
        except KeyboardInterrupt:
            level.interrupt()
            return None
        except PlayprobeError as error:
            level.session.notes[f"{_unchecked(start.level)}. {error}"] = None
            level.ended = Ended.BUDGET if time.monotonic() > end.seconds else Ended.SATURATED
            return None
        level.hand_over(walker, self._make(walker.traits), start)
        level.run(end._replace(seconds=end.seconds - time.monotonic()), self._watcher)
        if level.is_responsive and isinstance(walker, HasCodeCoverage):
            walker.code_coverage()  # It takes in the counters of its last episode.
        return walker


def _unchecked(level: str = "") -> str:
    return "Holes, pits and open edges were not checked" + f" in {level}" * bool(level)
