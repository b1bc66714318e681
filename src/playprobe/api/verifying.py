"""`playprobe.verify`."""

import math
import os
import time

from playprobe.api.models import PYTHON, ModelSource, load_python, open_model
from playprobe.api.targets import DEFAULT_SECONDS, PathLike
from playprobe.core.errors import InputError
from playprobe.core.text import printable
from playprobe.expressions import Apply, Expression, ExpressionError, parse
from playprobe.models.checking import graph
from playprobe.models.checking.automaton import is_temporal
from playprobe.models.checking.dead_ends import find_dead_end
from playprobe.models.checking.graph import DEFAULT_STATES, Answer, Bounds, Witness
from playprobe.models.checking.search import find_run
from playprobe.models.checking.systems import HasSuccessors, ModelSystem, ObjectSystem
from playprobe.models.efsm import Model
from playprobe.models.machine import Machine
from playprobe.models.suite import suite_of
from playprobe.models.writing import ModelBuilder
from playprobe.report import write_reports
from playprobe.report.wording import count
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.result import Command, Result
from playprobe.session.measures import Cost

_CUTS = {
    graph.STATES: "the search reached its bound on states. Raise --states",
    graph.DEPTH: "the search reached its bound on depth. Raise --depth",
    graph.TIME: "the time ran out. Raise --time",
    graph.TOO_INTRICATE: "the formula has too many cases. Check its parts one by one",
}

Source = ModelSource | HasSuccessors


def verify(
    model: Source,
    formula: str,
    *,
    out: PathLike = DEFAULT_OUT,
    exists: bool = False,
    dead_ends: bool = False,
    shortest: bool = False,
    states: int = DEFAULT_STATES,
    depth: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    blocked: bool = True,
) -> Result:
    """Check a formula as `playprobe verify` does, and write the result and its reports to `out`."""
    if exists and dead_ends:
        raise InputError("--exists and --dead-ends ask different questions. Choose one.")
    started = time.monotonic()
    name, subject = _open(model, blocked)
    with claim(out, Command.VERIFY, name) as folder:
        machine = subject if isinstance(subject, Machine) else None
        bounds = Bounds(states, math.inf if depth is None else depth, seconds)
        result = Result(
            target=name, formula=formula, notes=machine.model.left_out if machine else []
        )
        try:
            tree = parse(formula)
            # Before its first transition, such a model is in no state yet.
            asked = Apply("next", (tree,)) if machine and machine.model.first else tree
            system = ModelSystem(subject, tree) if isinstance(subject, Machine) else subject
            if dead_ends:
                answer, found = find_dead_end(system, tree, bounds)
                _judge_dead_ends(result, answer, found)
            else:
                answer = find_run(system, asked, bounds, holds=exists, shortest=shortest)
                _judge_formula(result, answer, tree, exists)
        except ExpressionError as error:
            raise InputError(f"'{printable(formula):.200}': {error}") from error
        except KeyboardInterrupt:
            result.outcome, result.reason = "bound", "The search was interrupted."
            folder.witness.unlink(missing_ok=True)
            write_reports(result, folder)
            return result
        folder.witness.unlink(missing_ok=True)
        result.cost = Cost(steps=answer.states).taking(time.monotonic() - started)
        if witness := answer.witness:
            result.witness, result.witness_states = system.story(witness.steps, witness.states)
            result.loop = witness.loop
            if answer.cut_by:
                result.notes.append(f"There may be a shorter path, since {_CUTS[answer.cut_by]}.")
            if machine:
                _save(witness, name, machine, folder)
                result.notes.append(f"`playprobe run` takes this path as {folder.witness}.")
        write_reports(result, folder, machine.model if machine else None)
    return result


def _open(model: Source, blocked: bool) -> tuple[str, Machine | ObjectSystem]:
    if isinstance(model, HasSuccessors):
        return type(model).__name__, ObjectSystem(model)
    if isinstance(model, Model | ModelBuilder):
        machine = open_model(model)
        return machine.model.name or "model", machine
    paths = [model] if isinstance(model, str | os.PathLike) else model
    names = [os.fspath(path) for path in paths]
    if len(names) == 1 and names[0].startswith(PYTHON):
        loaded = load_python(names[0])
        if not isinstance(loaded, Model | HasSuccessors):
            advice = "Give a ModelBuilder, or an object with `start` and `successors(state)`."
            raise InputError(f"{names[0]} is of type {type(loaded).__name__}. {advice}")
        return names[0], _open(loaded, blocked)[1]
    return " ".join(names), open_model(names, blocked=blocked)


def _judge_formula(result: Result, answer: Answer, tree: Expression, exists: bool) -> None:
    searched = count(answer.states, "state")
    if answer.witness:
        result.outcome = "holds" if exists else "fails"
        result.reason = f"It is {str(exists).lower()} of this run, {_ending(answer.witness)}."
    elif answer.cut_by:
        result.outcome = "bound"
        sought = "witness" if exists else "counterexample"
        result.reason = f"No {sought} was found in {searched}, but {_CUTS[answer.cut_by]}."
    else:
        result.outcome = "fails" if exists else "holds"
        runs = "no run" if exists else "every run"
        result.reason = f"It is true of {runs}. The search was complete after {searched}."
    if not is_temporal(tree):
        result.notes.append(
            "The formula is about the first state alone. Put G before it for all states, "
            "or F for some."
        )


def _ending(witness: Witness) -> str:
    if witness.loop is None:
        return "whatever follows"
    if witness.loop == len(witness.steps):
        return "which stays for ever in a state with no successor"
    return f"which repeats its last {count(len(witness.steps) - witness.loop, 'step')} for ever"


def _judge_dead_ends(result: Result, answer: Answer, found: int) -> None:
    goal, searched = result.formula, count(answer.states, "state")
    result.formula = f"No dead end for {goal}"
    result.outcome = "fails" if answer.witness else "bound" if answer.cut_by else "holds"
    if answer.witness and not answer.witness.steps:
        result.reason = "The goal cannot be reached even from the start."
    elif answer.witness:
        least = "at least " * bool(answer.cut_by)
        result.reason = (
            f"The goal can never be reached from {least}{found:,} of {searched}. "
            "This path leads into one."
        )
    elif answer.cut_by:
        result.reason = f"No dead end was found in {searched}, but {_CUTS[answer.cut_by]}."
    else:
        result.reason = f"The goal can be reached from each of {searched}."


def _save(witness: Witness, name: str, machine: Machine, folder: Folder) -> None:
    """With the loop twice, to show that it can be repeated."""
    again = [] if witness.loop is None else witness.steps[witness.loop :]
    suite = suite_of(name, machine, [[*witness.steps, *again]])
    folder.save_suite(suite, folder.witness)
