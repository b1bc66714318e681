"""Cuts a mismatch down. Each shorter plan is a path of the model, which says what to expect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from playprobe.core.incident import Fault, Kind
from playprobe.findings.finding import Check
from playprobe.findings.shrink import shrink
from playprobe.findings.triage import Mismatch
from playprobe.models.efsm import Fact
from playprobe.models.machine import Step
from playprobe.run.suites.forecast import Subject, expected
from playprobe.run.suites.script import Scripting
from playprobe.run.suites.ways import deeds_of, joined
from playprobe.skills.plan import Call, Interaction, Pause


@dataclass(frozen=True)
class Cutter:
    scripting: Scripting
    steps: Sequence[Step]
    """Those of the test, up to the mismatch."""
    subject: Subject
    look: list[Call]
    """At the entity, where the world tells nothing without."""
    detail: str
    found_at: float

    def candidate(self, plan: list[Call], fact: Fact) -> Mismatch:
        key, plan = "\n".join(self.subject), list(plan)
        # A replay waits at its end anyway.
        if plan[-1:] == [Pause(seconds=self.scripting.latency)] and not self.look:
            plan.pop()
        when = "After these steps" if plan else "At the start"
        message = f"{when} the model expects {expected(fact)}, but it is not."
        return Mismatch(
            Fault(Kind.MISMATCH, key, message, self.subject[:1], self.detail),
            [*self.look * fact.changed, *plan, *self.look],
            found_at=self.found_at,
            check=Check(kind=Kind.MISMATCH, key=key, expect=fact),
            cut=self._cut,
        )

    def _cut(self, fails: Callable[[Mismatch], bool]) -> bool:
        deeds = deeds_of(self.scripting.forecast, self.steps)

        def still_fails(with_moves: bool, fewer: list[Step]) -> bool:
            candidate = self._variant(fewer, with_moves)
            return candidate is not None and fails(candidate)

        for with_moves in (True,) if self._the_way_matters() else (False, True):
            if still_fails(with_moves, deeds):
                shrink(deeds, partial(still_fails, with_moves))
                return True
        return False

    def _the_way_matters(self) -> bool:
        """If walking has effects, a player who finds its own way may set off others."""
        forecast = self.scripting.forecast
        return not all(
            forecast.is_a_move(step)
            or any(isinstance(call, Interaction) for call in forecast.calls[step.transition.id])
            for steps in forecast.machine.steps.values()
            for step in steps
        )

    def _variant(self, deeds: list[Step], with_moves: bool) -> Mismatch | None:
        forecast = self.scripting.forecast
        seen_from = self.steps[-1].target if self.steps else forecast.machine.start
        lookouts = {seen_from, *forecast.lookouts[self.subject[0]]}
        path = joined(forecast, deeds, lookouts if self.look else ())
        fact = forecast.facts(forecast.after(forecast.start, deeds)).get(self.subject)
        if path is None or fact is None:
            return None
        steps = path if with_moves else deeds
        candidate = self.candidate(
            [call for step in steps for call in self.scripting.calls_of(step)], fact
        )
        return replace(candidate, cut=None)
