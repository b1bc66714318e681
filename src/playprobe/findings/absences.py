"""The checks for what never happened. They apply only once exploration is saturated."""

import math
from collections.abc import Iterator

from playprobe.core.entity import Affordance
from playprobe.core.incident import Fault, Kind
from playprobe.core.world import Blueprint
from playprobe.session.exploration import Candidate, Exploration
from playprobe.session.measures import Ended
from playprobe.skills.plan import Call, Pursue, Use, by, rounded


def is_decisive(run: Exploration) -> bool:
    """Whether what the agent did not reach cannot be reached. Team mates might open a way."""
    alone = len(run.session.traits.agents) == 1
    return (
        run.ended is Ended.SATURATED and alone and run.others_are_decisive and run.agent.exhaustive
    )


def absences(run: Exploration, blueprint: Blueprint) -> Iterator[Candidate]:
    if run.ended is not Ended.SATURATED:
        return
    facts, decisive = run.facts, is_decisive(run)
    wired = None if blueprint.links is None else {target for _, target in blueprint.links}
    for name in sorted(facts.noticed.keys() & facts.entities.keys()):
        affordances = facts.interactables.get(name, facts.entities[name]).affordances
        unwired = wired is not None and name not in wired
        if Affordance.OPENS in affordances and name not in facts.opened and (decisive or unwired):
            yield _pursuit(run, Kind.NEVER_OPENS, name, f"Nothing opens {name}.")
        if name not in facts.interactables or Affordance.GUESSED in affordances:
            continue
        if name not in facts.used and decisive and not _was_beside(run, name):
            yield _pursuit(run, Kind.NEVER_USABLE, name, f"{name} is there but can never be used.")
        if Affordance.GRABBABLE in affordances and name not in facts.held:
            continue
        if name in facts.watched and not facts.is_effective(name):
            *way, last = run.used_by[name] or [Use(entity=name)]
            attempt = last if isinstance(last, Use) and last.entity == name else Use(entity=name)
            fault = Fault(Kind.NO_EFFECT, name, f"Using {name} has no visible effect.", (name,))
            yield Candidate(fault, [*way, attempt], found_at=facts.used[name])


def _was_beside(run: Exploration, name: str) -> bool:
    """Raw play can get where the walker cannot, as by a running jump."""
    box, height = run.facts.entities[name].box, run.session.traits.height
    return any(math.dist(at, box.nearest(at)) <= height for at in run.facts.roamed)


def _pursuit(run: Exploration, kind: Kind, name: str, message: str) -> Candidate:
    attempt: Call = Pursue(entity=name, near=rounded(run.facts.entities[name].box.centre))
    fault, agent = Fault(kind, name, message, (name,)), run.facts.noticed[name]
    attempt = attempt if agent == run.session.traits.agents[0] else by(agent, attempt)
    return Candidate(fault, [*run.noticed_after[name], attempt], found_at=run.world_seconds)
