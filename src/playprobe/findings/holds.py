"""Simplifies a plan's raw inputs in ways that dropping whole calls cannot."""

from collections.abc import Callable, Iterator
from typing import TypeGuard

from playprobe.findings.shrink import shrink
from playprobe.skills.plan import Call, Do

Test = Callable[[list[Call]], bool]


def simplify_inputs(plan: list[Call], fails: Test) -> list[Call]:
    """Fewer inputs, each held for as few steps as will do."""
    while any(map(_is_input, plan)):
        before = plan
        for index in reversed(range(len(plan) - 1)):
            plan = next(filter(fails, _merged(plan, index)), plan)
        for index in reversed(range(len(plan))):
            plan = _shortened(plan, index, fails)
        if plan == before:
            break
        plan = shrink(plan, fails)
    return plan


def _is_input(call: Call) -> TypeGuard[Do]:
    return isinstance(call, Do) and call.action == "input"


def _merged(plan: list[Call], index: int) -> Iterator[list[Call]]:
    """With one of two neighbours held for as long as both were."""
    first, second = plan[index : index + 2]
    if _is_input(first) and _is_input(second):
        for kept in (first, second):
            longer = kept.model_copy(update={"steps": first.steps + second.steps})
            yield [*plan[:index], longer, *plan[index + 2 :]]


def _shortened(plan: list[Call], index: int, fails: Test) -> list[Call]:
    if _is_input(call := plan[index]):
        too_few, enough = 0, call.steps
        while (steps := (too_few + enough) // 2) > too_few:
            shorter = [*plan[:index], call.model_copy(update={"steps": steps}), *plan[index + 1 :]]
            if fails(shorter):
                plan, enough = shorter, steps
            else:
                too_few = steps
    return plan
