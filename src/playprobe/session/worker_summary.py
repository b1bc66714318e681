"""What an agent and its world have to say at the end of a run."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from playprobe.agents.agent import Tester
from playprobe.core.world import HasCodeCoverage, HasDoubts, HasGestures, World
from playprobe.session.measures import Ended

Item = TypeVar("Item")


class WorkerSummary(NamedTuple):
    links: list[tuple[str, str]]
    likely_links: list[tuple[str, str]]
    code: Mapping[str, Mapping[str, bool]]
    gestures: list[str] | None
    doubts: list[str]


def summary_of(agent: Tester, world: World, ended: Ended) -> WorkerSummary:
    # A call that was cut off may have left the world unable to answer another.
    responsive = ended is not Ended.INTERRUPTED
    return WorkerSummary(
        links=agent.links(),
        likely_links=agent.likely_links(),
        code=world.code_coverage() if responsive and isinstance(world, HasCodeCoverage) else {},
        gestures=list(world.gestures()) if isinstance(world, HasGestures) else None,
        doubts=list(world.doubts()) if isinstance(world, HasDoubts) else [],
    )


def joint(summaries: Sequence[WorkerSummary]) -> WorkerSummary:
    links = _distinct(each.links for each in summaries)
    likely = _distinct(each.likely_links for each in summaries)
    code: dict[str, dict[str, bool]] = {}
    for measure, items in chain.from_iterable(each.code.items() for each in summaries):
        known = code.setdefault(measure, {})
        known |= {item: has_run or known.get(item, False) for item, has_run in items.items()}
    gestures = [each.gestures for each in summaries if each.gestures is not None]
    return WorkerSummary(
        links=links,
        likely_links=[link for link in likely if link not in links],
        code=code,
        gestures=_distinct(gestures) if gestures else None,
        doubts=_distinct(each.doubts for each in summaries),
    )


def _distinct(groups: Iterable[Iterable[Item]]) -> list[Item]:
    return list(dict.fromkeys(chain.from_iterable(groups)))
