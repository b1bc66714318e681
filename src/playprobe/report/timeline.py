"""The timeline for the page. Times are seconds after `origin`, as JavaScript rounds epoch times."""

from collections.abc import Sequence
from typing import Any

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.verdicts import RuleResult, Stretch, Timeline
from playprobe.report.thinning import fair_share

MOST_SIGNALS = 40
MOST_STRETCHES = 40_000
_SHORT_CLOCK_SECONDS = 100_000


def origin(timeline: Timeline) -> int:
    """In whole seconds. A clock that starts near zero is shown as it is."""
    start = timeline.start_ns // NS_PER_SECOND
    return start if abs(start) > _SHORT_CLOCK_SECONDS else 0


def timeline_data(timeline: Timeline, rules: list[RuleResult]) -> dict[str, Any]:
    origin_ns = origin(timeline) * NS_PER_SECOND

    def seconds(time_ns: int) -> float:
        return (time_ns - origin_ns) / NS_PER_SECOND

    lanes: list[tuple[str, str, Sequence[Stretch]]] = [
        *(("situation", *each) for each in timeline.situations.items()),
        *(("step", *each) for each in timeline.steps.items()),
        *(("violation", rule.name, rule.violations) for rule in rules if rule.violations),
    ]
    most = max(1, fair_share([len(stretches) for *_, stretches in lanes], MOST_STRETCHES))
    read = {rule.name: rule.violations[0].values for rule in rules if rule.violations}
    blamed = {name for names in read.values() for name in names}
    signals = sorted(timeline.signals, key=lambda name: name not in blamed)[:MOST_SIGNALS]
    return {
        "origin": origin(timeline),
        "start": seconds(timeline.start_ns),
        "end": seconds(timeline.end_ns),
        "lanes": [
            {
                "kind": kind,
                "name": name,
                "stretches": [[*map(seconds, span)] for span in _joined(stretches, most)],
            }
            for kind, name, stretches in lanes
        ],
        "signals": [
            {
                "name": name,
                "points": [[seconds(at), _short(value)] for at, value in timeline.signals[name]],
                "rules": [rule for rule, names in read.items() if name in names],
            }
            for name in signals
        ],
        "signals_left_out": len(timeline.signals) - len(signals),
    }


def _short(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.7g}")


def _joined(stretches: Sequence[Stretch], most: int) -> list[tuple[int, int]]:
    """Closes the smallest gaps, so that no stretch drops out of the picture."""
    if not stretches:
        return []
    by_gap = sorted(
        range(1, len(stretches)), key=lambda n: stretches[n - 1].end_ns - stretches[n].start_ns
    )
    firsts = [0, *sorted(by_gap[: most - 1])]
    return [
        (stretches[first].start_ns, stretches[following - 1].end_ns)
        for first, following in zip(firsts, [*firsts[1:], len(stretches)], strict=True)
    ]
