"""One worker's part in a run, and how it becomes part of another's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from playprobe.core.event import Event
from playprobe.findings.absences import is_decisive
from playprobe.session.coverage_facts import CoverageFacts
from playprobe.session.exploration import Candidate, Exploration
from playprobe.session.measures import Cost, Ended
from playprobe.session.worker_summary import WorkerSummary, summary_of
from playprobe.skills.plan import Call, Use

_WORST_FIRST = (Ended.INTERRUPTED, Ended.CRASHED, Ended.BUDGET, Ended.SATURATED)


@dataclass(frozen=True)
class Share:
    ended: Ended
    is_decisive: bool
    cost: Cost
    facts: CoverageFacts
    summary: WorkerSummary
    candidates: Mapping[str, Candidate]
    noticed_after: Mapping[str, tuple[Call, ...]]
    used_by: Mapping[str, list[Call]]
    patient_uses: Mapping[str, Use]
    doubts: list[str]
    notes: dict[str, None]


def share_of(run: Exploration) -> Share:
    return Share(
        # A worker has no goal but to stop when it is told that time is up.
        ended=Ended.BUDGET if run.ended is Ended.GOAL else run.ended,
        is_decisive=is_decisive(run),
        cost=run.session.cost,
        facts=run.facts.detached(),
        summary=summary_of(run.agent, run.world, run.ended),
        candidates=run.candidates,
        noticed_after=run.noticed_after,
        used_by=run.used_by,
        patient_uses=run.patient_uses,
        doubts=run.doubts,
        notes=run.session.notes,
    )


def absorb(run: Exploration, share: Share, events: Iterable[Event]) -> None:
    """As if the other's episodes had been played after this run's own."""
    start = run.world_seconds
    run.session.append(events, share.cost)
    run.facts.absorb(share.facts, start)
    run.others_are_decisive &= share.is_decisive
    run.summaries.append(share.summary)
    for name, candidate in share.candidates.items():
        run.candidates.setdefault(name, replace(candidate, found_at=start + candidate.found_at))
    run.noticed_after = {**share.noticed_after, **run.noticed_after}
    run.used_by = {**share.used_by, **run.used_by}
    run.patient_uses = {**share.patient_uses, **run.patient_uses}
    run.ended = min(run.ended, share.ended, key=_WORST_FIRST.index)
    run.doubts += [doubt for doubt in share.doubts if doubt not in run.doubts]
    run.session.notes |= share.notes
