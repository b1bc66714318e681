"""Plays a game with raw controls and then, if it has a player who walks, with the walker too.

Only the walker surveys the floor, so only it tells of holes, pits and open edges, and learns the
model that `--baseline` compares.
"""

import time
from collections.abc import Callable

from playprobe.agents.agent import Searches, Tester
from playprobe.core.errors import PlayprobeError
from playprobe.core.world import HasCodeCoverage, HasDoubts, HasWalker, Traits, World, walker_of
from playprobe.session.exploration import Budget, Exploration, Progress, Watcher
from playprobe.session.measures import Ended
from playprobe.session.session import Session

_LEAST_SECONDS_TO_SHARE = 120
_SHARE_OF_THE_SEARCH = 0.75
_UNCHECKED = "Holes, pits and open edges were not checked"

MakeAgent = Callable[[Traits], Tester]


def first_player(world: World, make_agent: MakeAgent) -> tuple[World, Tester]:
    """An agent that has no use for raw controls gets the walker's view of the game."""
    agent = make_agent(world.traits)
    if isinstance(agent, Searches) or not isinstance(world, HasWalker):
        return world, agent
    world = walker_of(world)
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
        spent = time.monotonic() - started
        is_late = _LEAST_SECONDS_TO_SHARE <= budget.seconds < spent / _SHARE_OF_THE_SEARCH
        is_idle = spent > budget.seconds / 3 and search.saturation() > 1 / 3
        return search.has_walked and (is_late or is_idle)

    run.run(budget, watcher, has_had_its_share)
    if run.ended is Ended.BUDGET and search.has_walked:
        run.session.notes[f"{_UNCHECKED}, since the search needed all of the budget."] = None
    elif run.ended in (Ended.SATURATED, Ended.GOAL) and search.has_walked:
        run.ended = Ended.BUDGET if run.ended is Ended.GOAL else run.ended
        watcher(Progress("Learning to walk", 0, 1, len(run.candidates)))
        _walk(run, world, make_agent, budget._replace(seconds=started + budget.seconds), watcher)
    return None


def _walk(
    run: Exploration, world: HasWalker, make_agent: MakeAgent, until: Budget, watcher: Watcher
) -> None:
    """The seconds of `until` are a monotonic time."""
    searched, notes = run.ended, run.session.notes
    try:
        walker = world.walker(until.seconds)
    except KeyboardInterrupt:
        return run.interrupt()
    except PlayprobeError as error:
        notes[f"{_UNCHECKED}. {error}"] = None
        run.ended = Ended.BUDGET if time.monotonic() > until.seconds else run.ended
        return None
    run.hand_over(walker, make_agent(walker.traits))
    run.run(until._replace(seconds=until.seconds - time.monotonic()), watcher)
    run.is_surveyed = run.ended is Ended.SATURATED
    run.ended = searched if run.ended is Ended.SATURATED else run.ended
    if run.is_responsive and isinstance(walker, HasCodeCoverage):
        walker.code_coverage()  # It takes in the counters of its last episode.
    if isinstance(walker, HasDoubts) and walker.doubts():
        run.is_surveyed = False
        notes |= dict.fromkeys(f"{_UNCHECKED} everywhere. {doubt}" for doubt in walker.doubts())
    return None
