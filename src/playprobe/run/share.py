"""One worker's part in a run, and how it becomes part of another's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from playprobe.core.event import Event
from playprobe.run.absences import is_decisive
from playprobe.run.account import Account, account_of
from playprobe.run.exploring import Exploration, Lead
from playprobe.run.ledger import Ledger
from playprobe.run.result import Cost, Ended
from playprobe.skills.plan import Call, Use

_WORST_FIRST = (Ended.INTERRUPTED, Ended.CRASHED, Ended.BUDGET, Ended.SATURATED)


@dataclass(frozen=True)
class Share:
    ended: Ended
    is_decisive: bool
    cost: Cost
    ledger: Ledger
    account: Account
    leads: Mapping[str, Lead]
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
        cost=run.stage.cost,
        ledger=run.ledger.detached(),
        account=account_of(run.agent, run.stage.world, responsive=run.is_responsive),
        leads=run.leads,
        noticed_after=run.noticed_after,
        used_by=run.used_by,
        patient_uses=run.patient_uses,
        doubts=run.doubts,
        notes=run.stage.notes,
    )


def absorb(run: Exploration, share: Share, events: Iterable[Event]) -> None:
    """As if the other's episodes had been played after this run's own."""
    start = run.world_seconds
    run.stage.append(events, share.cost)
    run.ledger.absorb(share.ledger, start)
    run.others_are_decisive &= share.is_decisive
    run.accounts.append(share.account)
    for name, lead in share.leads.items():
        run.leads.setdefault(name, replace(lead, found_at=start + lead.found_at))
    run.noticed_after = {**share.noticed_after, **run.noticed_after}
    run.used_by = {**share.used_by, **run.used_by}
    run.patient_uses = {**share.patient_uses, **run.patient_uses}
    run.ended = min(run.ended, share.ended, key=_WORST_FIRST.index)
    run.doubts += [doubt for doubt in share.doubts if doubt not in run.doubts]
    run.stage.notes |= share.notes
