"""Other paths through a model than a test's own. A deed is a step that is more than a move."""

from collections import Counter
from collections.abc import Collection, Sequence

from playprobe.core.graphs import shortest_path
from playprobe.findings.shrink import shrink
from playprobe.models.machine import Step
from playprobe.models.terms import Values
from playprobe.run.suites.forecast import Forecast


def deeds_of(forecast: Forecast, steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if not forecast.is_a_move(step)]


def joined(forecast: Forecast, deeds: list[Step], ends: Collection[str] = ()) -> list[Step] | None:
    """With the fewest moves before each, and on to one of the `ends`. None if there is no way."""
    node, values, path = forecast.machine.start, forecast.machine.initial, list[Step]()
    for deed in deeds:
        way = _moves(forecast, node, {deed.source}, values)
        if way is None or not deed.is_enabled(values):
            return None
        path += [*way, deed]
        node, values = deed.target, deed.after(values)
    way = _moves(forecast, node, ends or {node}, values)
    return None if way is None else path + way


def shortcut(forecast: Forecast, steps: Sequence[Step]) -> list[Step]:
    """To the same state and values. What was done an odd number of times still is, since that is
    what a wrong link shows in."""
    deeds, ends = deeds_of(forecast, steps), [step.target for step in steps[-1:]]

    def outcome(deeds: list[Step]) -> tuple[set[Step], Values]:
        values = forecast.machine.initial
        for deed in deeds:
            values = deed.after(values)
        return {deed for deed, times in Counter(deeds).items() if times % 2}, values

    wanted = outcome(deeds)
    fewer = shrink(deeds, lambda d: outcome(d) == wanted and joined(forecast, d, ends) is not None)
    return joined(forecast, fewer, ends) or []


def _moves(
    forecast: Forecast, start: str, ends: Collection[str], values: Values
) -> list[Step] | None:
    def moves(node: str) -> list[tuple[Step, str]]:
        enabled = forecast.machine.enabled(node, values)
        return [(step, step.target) for step in enabled if forecast.is_a_move(step)]

    way = [] if start in ends else shortest_path(start, moves, ends.__contains__)
    return None if way is None else [step for step, _ in way]
