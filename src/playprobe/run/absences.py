"""The checks for what never happened. They apply only once exploration is saturated."""

from collections.abc import Iterator

from playprobe.core.entity import Affordance
from playprobe.core.incident import Fault, Kind
from playprobe.core.world import Blueprint
from playprobe.run.exploring import Exploration, Lead
from playprobe.run.result import Ended
from playprobe.skills.plan import Call, Pursue, Use, by, rounded


def is_decisive(run: Exploration) -> bool:
    """Whether what the agent did not reach cannot be reached. Team mates might open a way."""
    alone = len(run.stage.traits.agents) == 1
    return (
        run.ended is Ended.SATURATED and alone and run.others_are_decisive and run.agent.exhaustive
    )


def absences(run: Exploration, blueprint: Blueprint) -> Iterator[Lead]:
    if run.ended is not Ended.SATURATED:
        return
    ledger, decisive = run.ledger, is_decisive(run)
    wired = None if blueprint.links is None else {target for _, target in blueprint.links}
    for name in sorted(ledger.noticed.keys() & ledger.entities.keys()):
        affordances = ledger.interactables.get(name, ledger.entities[name]).affordances
        unwired = wired is not None and name not in wired
        if Affordance.OPENS in affordances and name not in ledger.opened and (decisive or unwired):
            yield _pursuit(run, Kind.NEVER_OPENS, name, f"Nothing opens {name}.")
        if name not in ledger.interactables or Affordance.GUESSED in affordances:
            continue
        if name not in ledger.used and decisive:
            yield _pursuit(run, Kind.NEVER_USABLE, name, f"{name} is there but can never be used.")
        if Affordance.GRABBABLE in affordances and name not in ledger.held:
            continue
        if name in ledger.used and not ledger.is_effective(name):
            *way, last = run.used_by[name] or [Use(entity=name)]
            attempt = last if isinstance(last, Use) and last.entity == name else Use(entity=name)
            fault = Fault(Kind.NO_EFFECT, name, f"Using {name} has no visible effect.", (name,))
            yield Lead(fault, [*way, attempt], found_at=ledger.used[name])


def _pursuit(run: Exploration, kind: Kind, name: str, message: str) -> Lead:
    attempt: Call = Pursue(entity=name, near=rounded(run.ledger.entities[name].box.centre))
    fault, agent = Fault(kind, name, message, (name,)), run.ledger.noticed[name]
    attempt = attempt if agent == run.stage.traits.agents[0] else by(agent, attempt)
    return Lead(fault, [*run.noticed_after[name], attempt], found_at=run.world_seconds)
