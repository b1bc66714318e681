"""`playprobe.walk_classes`, and the pytest file that calls it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import orjson

from playprobe.api.targets import PathLike
from playprobe.models.files import as_lines
from playprobe.models.machine import Machine, Step
from playprobe.models.visits import identifier, method_name
from playprobe.models.writing import written_model
from playprobe.run.classes.project import check_methods, imported
from playprobe.run.classes.walk import Walk

_HEAD = '''"""Written by Playprobe. Each test takes one path through the test classes."""

from pathlib import Path

from playprobe import walk_classes

CLASSES = Path(__file__).parent / {classes!r}
'''


def walk_classes(classes: PathLike, model: str, steps: Iterable[str]) -> None:
    """Takes one path of a model, given as JSON, and raises what the first failing method raised."""
    __tracebackhide__ = True
    machine = Machine(written_model(orjson.loads(model), "The model"))
    test = machine.follow(steps)
    with imported(Path(classes)) as module:
        check_methods(module, machine, [test])
        walk = Walk(module, machine).along(test)
    if walk.failure:
        method, error = walk.failure
        error.add_note(f"In {method}, at step {walk.steps} of {len(test)}.")
        raise error if isinstance(error, Exception) else AssertionError(repr(error))


def class_tests(machine: Machine, tests: Sequence[Sequence[Step]], classes: str) -> str:
    """The source of a test file that stands alone. `classes` is a path from its folder."""
    model = machine.model.model_copy(deep=True, update={"evidence": None})
    for element in (*model.states, *model.transitions):
        element.properties = {}
    lines = [line for number, test in enumerate(tests, 1) for line in _test(machine, number, test)]
    lines += ["", "", "MODEL = (", *(f"    {line!r}" for line in as_lines(model).splitlines()), ")"]
    return _HEAD.format(classes=classes) + "\n".join(lines) + "\n"


def _test(machine: Machine, number: int, test: Sequence[Step]) -> Iterator[str]:
    yield from ("", "", f"def test_{number}():", "    steps = [")
    for step in test:
        name = method_name(machine.model, step.transition)
        remark = f"  # {identifier(name)}" if name not in ("", step.transition.id) else ""
        yield f"        {json.dumps(step.id, ensure_ascii=False)},{remark}"
    yield from ("    ]", "    walk_classes(CLASSES, MODEL, steps)")
