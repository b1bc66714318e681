"""The state model of `scriptless` and its steps, as the page shows them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import Any

from playprobe.agents.papers.learning.scriptless.model import FAILED, FILE, State, StateModel
from playprobe.core.files import MEGABYTE, read_stored
from playprobe.models import efsm
from playprobe.report import diagram, wording
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.session.step_log import Entry, Steps

MOST_STATES = 300
MOST_STEPS = 1000
_FACTS_IN_A_TIP = 15


@dataclass
class Tour:
    model: StateModel
    steps: list[Entry]

    @cached_property
    def labels(self) -> dict[str, str]:
        """In the order in which this run met them."""
        met = (step.target for step in self.steps if step.target in self.model.states)
        names = dict.fromkeys([*filter(None, met), *self.model.states])
        return {name: f"S{number}" for number, name in enumerate(names, 1)}

    @cached_property
    def shown(self) -> dict[str, State]:
        return {name: self.model.states[name] for name in islice(self.labels, MOST_STATES)}

    def episodes(self) -> list[list[Entry]]:
        return [list(own) for _, own in groupby(self.steps[:MOST_STEPS], lambda s: s.episode)]

    def only_in(self, name: str | None, other: str | None) -> list[str]:
        """The facts of one state that another lacks."""
        ours, theirs = (self.model.states.get(each or "") for each in (name, other))
        return sorted(set(ours.facts).difference(theirs.facts if theirs else ())) if ours else []

    def drawn(self, result: Result) -> dict[str, Any]:
        paths = {
            f"Episode {steps[0].episode}": [
                _id(step.source, step.action, step.target)
                for step in steps
                if step.source and step.target and (step.worked or step.target != step.source)
            ]
            for steps in self.episodes()
        }
        drawn = diagram.diagram(self._as_efsm(), result, paths)
        for each, state in zip(drawn["states"], self.shown.values(), strict=True):
            facts = (wording.one_line(fact, 100) for fact in state.facts[:_FACTS_IN_A_TIP])
            each["lines"][1:] = facts
        for each in drawn["transitions"]:
            del each["lines"][1:]
        return drawn | {"incomplete": len(self.shown) < len(self.model.states)}

    def _as_efsm(self) -> efsm.Model:
        transitions = [
            efsm.Transition(id=_id(name, action, target), name=action, source=name, target=target)
            for name, state in self.shown.items()
            for action, targets in state.actions.items()
            for target in targets
            if target != FAILED
        ]
        states = [efsm.State(id=name, name=self.labels[name]) for name in self.shown]
        start = next((state.id for state in states if state.id in self.model.starts), "")
        return efsm.Model(start=start, states=states, transitions=transitions)


def read_tour(folder: Folder) -> Tour | None:
    """A model outlasts its run, so it is shown only beside that run's steps."""
    if not folder.steps.exists():
        return None
    steps = read_stored(folder.steps, Steps, limit=1000 * MEGABYTE, advice="").steps
    model = StateModel.read(folder.path / FILE)
    return Tour(model, steps) if model.states else None


def _id(source: str, action: str, target: str) -> str:
    return f"{source} {action} {target}"
