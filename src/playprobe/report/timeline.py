"""The timeline for the page. Times are seconds after `origin`, as JavaScript rounds epoch times."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.verdicts import RuleResult, Stretch, Timeline
from playprobe.report.thinning import fair_share

MOST_SIGNALS = 40
MOST_STRETCHES = 40_000
_SHORT_CLOCK_SECONDS = 100_000


def timeline_data(timeline: Timeline, rules: list[RuleResult]) -> dict[str, Any] | None:
    """None if there is nothing to draw."""
    lanes: list[tuple[str, str, Sequence[Stretch]]] = [
        *(("situation", *each) for each in timeline.situations.items()),
        *(("step", *each) for each in timeline.steps.items()),
        *(("violation", rule.name, rule.violations) for rule in rules if rule.violations),
    ]
    if not (lanes or timeline.signals):
        return None
    blamed: dict[str, list[Stretch]] = defaultdict(list)
    for violation in (each for rule in rules for each in rule.violations):
        for name in violation.values:
            blamed[name].append(violation)
    signals = sorted(timeline.signals, key=lambda name: name not in blamed)[:MOST_SIGNALS]
    rows = [*(stretches for *_, stretches in lanes), *(blamed[name] for name in signals)]
    most = max(1, fair_share([len(row) for row in rows], MOST_STRETCHES))
    origin = _origin(timeline)

    def seconds(time_ns: int) -> float:
        return (time_ns - origin * NS_PER_SECOND) / NS_PER_SECOND

    def bars(stretches: Sequence[Stretch]) -> list[tuple[float, float]]:
        return [(seconds(start), seconds(end)) for start, end in joined(stretches, most)]

    def points(name: str) -> list[list[float | None]]:
        """Time and value, then the least and the greatest value if others were left out."""
        ranges = {at: ends for at, *ends in timeline.ranges.get(name, ())}
        limits = timeline.limits.get(name, [])
        return [
            [seconds(at), *(_short(each, limits) for each in (value, *ranges.get(at, ())))]
            for at, value in timeline.signals[name]
        ]

    return {
        "origin": origin,
        "start": seconds(timeline.start_ns),
        "end": seconds(timeline.end_ns),
        "lanes": [{"kind": kind, "name": name, "bars": bars(own)} for kind, name, own in lanes],
        "signals": [
            {
                "name": name,
                "points": points(name),
                "limits": timeline.limits.get(name, []),
                "is_flag": all(value in (0, 1, None) for _, value in timeline.signals[name]),
                "violations": bars(blamed[name]),
            }
            for name in signals
        ],
        "signals_left_out": len(timeline.signals) - len(signals),
    }


def joined(stretches: Sequence[Stretch], most: int) -> list[tuple[int, int]]:
    """At most `most` spans that cover all the stretches, with the widest gaps left open."""
    if not stretches:
        return []
    starts, ends = zip(*sorted((each.start_ns, each.end_ns) for each in stretches), strict=True)
    reach = list(accumulate(ends, max))
    gaps = [n for n in range(1, len(starts)) if reach[n - 1] < starts[n]]
    cuts = sorted(sorted(gaps, key=lambda n: reach[n - 1] - starts[n])[: most - 1])
    return [
        (starts[first], reach[following - 1])
        for first, following in zip([0, *cuts], [*cuts, len(starts)], strict=True)
    ]


def _origin(timeline: Timeline) -> int:
    """In whole seconds. A clock that starts near zero is shown as it is."""
    start = timeline.start_ns // NS_PER_SECOND
    return start if abs(start) > _SHORT_CLOCK_SECONDS else 0


def _short(value: float | None, limits: Sequence[float]) -> float | None:
    """Seven digits, unless that would put it on a limit that it is not on."""
    if value is None:
        return None
    return value if (short := float(f"{value:.7g}")) in limits else short
