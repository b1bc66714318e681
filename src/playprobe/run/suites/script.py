"""A path of a model as skill calls, with what is to hold between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from playprobe.models.machine import Step
from playprobe.run.suites.forecast import Facts, Forecast
from playprobe.skills.plan import Call, Pause


class Leg(NamedTuple):
    number: int
    """Of its step in the test. The start is 0."""
    calls: list[Call]
    facts: Facts
    """They hold once the calls are made."""
    is_steady: bool
    """Whether they hold on the way as well."""
    shown: str = ""
    """The entity, if all that it does is look at one."""


@dataclass(frozen=True)
class Scripting:
    forecast: Forecast
    latency: float
    looks: bool
    """Whether the player must look at what a state shows, for want of ground truth."""

    def legs(self, test: Sequence[Step]) -> Iterator[Leg]:
        forecast, model = self.forecast, self.forecast.machine.model
        moment, seen = forecast.start, set[str]()
        facts = forecast.facts(moment)
        yield Leg(0, self._settling(), facts, is_steady=False)
        yield from self._looking(0, forecast.shows.get(model.start, []), seen, facts)
        for number, step in enumerate(test, 1):
            if not (is_a_move := forecast.is_a_move(step)):
                moment, seen = forecast.after(moment, [step]), set()
                facts = forecast.facts(moment)
            yield Leg(number, self.calls_of(step), facts, is_a_move)
            yield from self._looking(number, forecast.shows[step.transition.target], seen, facts)

    def calls_of(self, step: Step) -> list[Call]:
        calls = self.forecast.calls[step.transition.id]
        return calls if self.forecast.is_a_move(step) else [*calls, *self._settling()]

    def _settling(self) -> list[Call]:
        return [Pause(seconds=self.latency)] if self.latency else []

    def _looking(
        self, number: int, shown: list[str], seen: set[str], facts: Facts
    ) -> Iterator[Leg]:
        for name in shown if self.looks else ():
            if name not in seen:
                seen.add(name)
                yield Leg(number, [self.forecast.look_at(name)], facts, True, shown=name)
