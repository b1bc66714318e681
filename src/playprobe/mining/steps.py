"""Steps that the runs have in common: a flag that is set, a mode, or a number that switches."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from playprobe.mining.limits import exact, fitted_count, stays_positive
from playprobe.mining.ranges import condition
from playprobe.mining.samples import Floats, Series
from playprobe.mining.signals import Signal

MOST_STEPS = 8
MOST_PLAYED_STEPS = 200
_BAND = 0.15
"""Of a number's range. It must cross this far on either side of its threshold each time."""
_LEAST_SHARPNESS = 0.6
"""The share of a number's samples that lie near one of its two levels."""

Moments = list[list[Floats]]
"""Times, by run and episode."""


@dataclass(eq=False)
class Step:
    name: str
    condition: str
    signal: Signal
    starts: Moments
    ends: Moments
    sharpness: float
    twins: "list[Step]" = field(default_factory=list)
    """Those that switch with it."""


def find_steps(signals: Sequence[Signal]) -> list[Step]:
    """The clearest few. Of those that switch together, one stands for all."""
    found = [step for signal in signals for step in _steps(signal) if all(map(_any, step.starts))]
    kept: list[Step] = []
    most = MOST_PLAYED_STEPS if any(signal.played for signal in signals) else MOST_STEPS
    for step in sorted(found, key=lambda step: -step.sharpness):
        if twin := next((other for other in kept if _are_twins(step, other)), None):
            twin.twins.append(step)
        elif len(kept) < most:
            kept.append(step)
    taken = {name for signal in signals for name in (signal.name, *signal.declared)}
    for step in kept:
        while step.name in taken:
            step.name += "Step"
        taken.add(step.name)
    return kept


def _any(run: Iterable[Floats]) -> bool:
    return any(map(len, run))


def _steps(signal: Signal) -> Iterator[Step]:
    firsts = [each.values[0] for run in signal.runs for each in run if len(each.values)]
    if signal.kind == "word" and len(signal.words) > 1:
        is_flag = all(isinstance(word, bool) for word in signal.words)
        for place, word in enumerate(signal.words):
            if not (is_flag and place == firsts[0]):
                truths = [[each.values == place for each in run] for run in signal.runs]
                words = f"{signal.label} {word}" if word is not True else signal.label
                yield _step(words, condition(signal, word), signal, truths, 2.0)
    elif signal.kind == "number" and (step := _switch(signal, np.array(firsts))):
        yield step


def _switch(signal: Signal, firsts: Floats) -> Step | None:
    fitted = fitted_count(len(signal.runs))
    lows, highs = signal.lows[:fitted], signal.highs[:fitted]
    low, high = float(lows.max()), float(highs.min())
    if not (np.isfinite([lows, highs]).all() and high - low > (highs.max() - lows.min()) / 2):
        return None
    span, unit = high - low, 10.0 ** math.floor(math.log10((high - low) / 10))
    threshold = float(round((low + high) / 2 / unit) * Decimal(f"{unit:.0e}"))
    if not (stays_positive(signal.highs - threshold) and stays_positive(threshold - signal.lows)):
        return None
    episodes = [each for run in signal.runs for each in run if len(each.values)]
    if not all(_crosses_cleanly(each, threshold, _BAND * span) for each in episodes):
        return None
    rises = bool(firsts[0] < threshold)
    values = np.concatenate([each.values for run in signal.runs[:fitted] for each in run])
    sharpness = float((np.abs(values - threshold) > 0.4 * span).mean())
    if sharpness < _LEAST_SHARPNESS or ((firsts < threshold) != rises).any():
        return None
    sign = 1 if rises else -1
    truths = [[sign * each.values > sign * threshold for each in run] for run in signal.runs]
    side = ("Near", "Far") if signal.is_distance else ("Low", "High")
    words = f"{signal.label.removeprefix('distance')} {side[rises]}"
    text = f"{signal.name} {'>' if rises else '<'} {exact(threshold)}"
    return _step(words, text, signal, truths, sharpness - signal.is_distance)


def _crosses_cleanly(series: Series, threshold: float, band: float) -> bool:
    levels = threshold - band, threshold, threshold + band
    counts = [np.count_nonzero(np.diff(series.values > level)) for level in levels]
    return bool(max(counts) - min(counts) <= (counts[1] >= 4))


def _step(
    words: str, text: str, signal: Signal, truths: list[list[np.ndarray]], sharpness: float
) -> Step:
    def edges(direction: int) -> Moments:
        return [
            [
                each.times[np.diff(truth.astype(int), prepend=0) == direction]
                for each, truth in zip(run, truth_run, strict=True)
            ]
            for run, truth_run in zip(signal.runs, truths, strict=True)
        ]

    name = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", words))
    name = name if re.match("[A-Z].*[a-z]", name) else f"Step{name}"
    return Step(name, text, signal, edges(1), edges(-1), sharpness)


def _are_twins(step: Step, other: Step) -> bool:
    """Flags switch at the same instants. A measured number may be a sample or two off."""
    is_measured = step.signal.kind == "number" and not step.signal.played
    slack = 2.5 * max(step.signal.period, other.signal.period) if is_measured else 0.0
    runs = [*zip(step.starts, other.starts, strict=True)]
    runs += [] if is_measured else zip(step.ends, other.ends, strict=True)
    pairs = (pair for ours, theirs in runs for pair in zip(ours, theirs, strict=True))
    return all(len(a) == len(b) and (np.abs(a - b) <= slack).all() for a, b in pairs)
