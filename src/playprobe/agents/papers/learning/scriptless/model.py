"""The content of `states.json`: plain data, so that runs and workers can pool theirs."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, PositiveInt, model_validator

from playprobe.agents.papers.learning.facts import Abstraction, Facts
from playprobe.core.files import MEGABYTE, read_stored

FILE = "states.json"
FAILED = "failed"
"""Stands among an action's targets for the times that it could not be carried out."""

_MAX_BYTES = 200 * MEGABYTE


class Hop(NamedTuple):
    source: str
    action: str
    target: str


class ScopedAbstraction(Abstraction):
    scope: Literal["navigable", "view"] = "navigable"
    """Whether a state is all that can be walked to, or what is in sight from one spot."""


class State(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    facts: list[str]
    places: int = 0
    """How many could be walked to."""
    actions: dict[str, dict[str, PositiveInt]] = {}
    """How often each led to which state. An unvisited one has led nowhere."""
    values: dict[str, float] = {}
    """The Q-values of the actions that were taken."""

    def visits(self, action: str) -> int:
        return sum(self.actions.get(action, {}).values())

    def unvisited(self) -> list[str]:
        return [action for action, targets in self.actions.items() if not targets]

    def merge(self, other: "State") -> None:
        self.places = max(self.places, other.places)
        for action, value in other.values.items():
            ours = self.visits(action), self.values.get(action, value)
            self.values[action] = max(ours, (other.visits(action), value))[1]
        for action, targets in other.actions.items():
            counts = self.actions.setdefault(action, {})
            for target, count in targets.items():
                counts[target] = max(count, counts.get(target, 0))


class StateModel(BaseModel):
    format: Literal[1] = 1
    abstraction: ScopedAbstraction
    starts: list[str] = []
    states: dict[str, State]
    """By an id that follows from the facts alone."""

    @model_validator(mode="after")
    def _names_only_its_states(self) -> Self:
        targets = {t for state in self.states.values() for ts in state.actions.values() for t in ts}
        if unknown := targets.union(self.starts).difference(self.states, [FAILED]):
            raise ValueError(f"there is no state {min(unknown)!r:.40}")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        advice = f"Give the {FILE} of a run with --agent scriptless."
        return read_stored(path, cls, limit=_MAX_BYTES, advice=advice)

    def add(self, facts: Facts, actions: list[str], places: int) -> str:
        ordered = sorted(facts)
        name = hashlib.sha256(ascii(ordered).encode()).hexdigest()[:10]
        found = State(facts=ordered, places=places, actions={action: {} for action in actions})
        self.states.setdefault(name, State(facts=ordered)).merge(found)
        return name

    def record(self, hop: Hop) -> None:
        counts = self.states[hop.source].actions[hop.action]
        counts[hop.target] = counts.get(hop.target, 0) + 1

    def unvisited(self) -> list[tuple[str, str]]:
        return [(name, each) for name, state in self.states.items() for each in state.unvisited()]

    def part(self, names: Iterable[str]) -> Self:
        """A copy of some states, to be merged into a model that knows where they lead."""
        states = {name: self.states[name].model_copy(deep=True) for name in sorted(names)}
        return self.model_copy(update={"states": states})

    def merge(self, other: "StateModel") -> None:
        """Counts become the larger of the two, so neither order nor repetition matters."""
        self.starts = sorted({*self.starts, *other.starts})
        for name, state in other.states.items():
            self.states.setdefault(name, State(facts=state.facts)).merge(state)

    def layers(self, start: str, avoided: Container[Hop] = ()) -> Iterator[dict[str, list[Hop]]]:
        """The states by their distance from one, each with a shortest way to it."""
        layer: dict[str, list[Hop]] = {start: []}
        met = {start, FAILED}
        while layer:
            yield layer
            sources, layer = layer, {}
            for source, way in sources.items():
                for action, targets in self.states[source].actions.items():
                    for target in targets:
                        if target not in met and (source, action, target) not in avoided:
                            met.add(target)
                            layer[target] = [*way, Hop(source, action, target)]


def experience(path: Path) -> float:
    """How many actions a stored model was learned from."""
    states = StateModel.read(path).states.values()
    return sum(state.visits(action) for state in states for action in state.actions)
