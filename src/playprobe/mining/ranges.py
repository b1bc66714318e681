"""Rules on single signals: their ranges, their values, and how fast they change or come."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from playprobe.mining.limits import (
    SHARE,
    Proposal,
    exact,
    fitted_count,
    lower_limit,
    rough,
    upper_limit,
)
from playprobe.mining.samples import Floats, Series
from playprobe.mining.signals import Signal

_STEADY_SAMPLES = 20
"""In each run, for a signal to have a rate."""


def ranges(signals: Iterable[Signal]) -> Iterator[Proposal]:
    for signal in signals:
        if signal.kind != "number" or signal.is_distance or not (span := _span(signal)) > 0:
            continue
        low = lower_limit(signal.lows, SHARE * span)
        high = upper_limit(signal.highs, SHARE * span)
        if low and high and (widened := low.margin + high.margin) < 2 * span:
            yield Proposal(
                f"{signal.label} stays in its range",
                signal.guarded(f"{exact(low.value)} <= {signal.name} <= {exact(high.value)}"),
                f"Seen from {rough(low.seen)} to {rough(high.seen)}. "
                f"Margins {rough(low.margin)} and {rough(high.margin)}.",
                span / widened,
                signal.declared,
            )


def clearances(signals: Iterable[Signal]) -> Iterator[Proposal]:
    """How near two points come. The pairs that come nearest matter most."""
    for signal in signals:
        if not signal.is_distance:
            continue
        nearest = signal.lows[: fitted_count(len(signal.runs))].min()
        # Not for points that are fixed to each other, or that touch.
        if SHARE * nearest < _span(signal) < 2 * nearest / SHARE:
            low = lower_limit(signal.lows, SHARE * nearest)
            if low and low.value > nearest / 4:
                yield Proposal(
                    f"{signal.label} is kept",
                    signal.guarded(f"{signal.name} >= {exact(low.value)}"),
                    f"Seen down to {rough(low.seen)}. Margin {rough(low.margin)}.",
                    _span(signal) * low.value / nearest**2,
                    signal.declared,
                )


def values(signals: Iterable[Signal]) -> Iterator[Proposal]:
    """Modes that were never entered, and flags and codes that never changed."""
    for signal in signals:
        if signal.kind == "word":
            seen = [
                {int(v) for e in run for v in np.unique(e.values) if v == v} for run in signal.runs
            ]
            fitted = set().union(*seen[: fitted_count(len(seen))])
            if len(fitted) < len(signal.words) or {True, False} <= set(signal.words):
                continue
            allowed = [condition(signal, word) for word in signal.words]
        elif signal.kind == "number" and _span(signal) == 0 and not signal.is_distance:
            if not float(value := signal.lows[0]).is_integer() or (signal.highs != value).any():
                continue
            allowed = [f"{signal.name} == {exact(value)}"] * bool((signal.lows == value).all())
        else:
            continue
        if allowed:
            yield Proposal(
                f"{signal.label} keeps to its {'values' if allowed[1:] else 'value'}",
                signal.guarded(" or ".join(allowed)),
                "No other value was seen.",
                len(allowed)
                + (signal.kind == "word")
                + (True in signal.words or False in signal.words),
                signal.declared,
            )


def condition(signal: Signal, word: str | bool) -> str:
    if isinstance(word, bool):
        return signal.name if word else f"not {signal.name}"
    return f"{signal.name} == '{word}'"


def speeds(signals: Iterable[Signal]) -> Iterator[Proposal]:
    """Of points and of numbers that are no part of one. A jump has no speed worth limiting."""
    signals = [each for each in signals if each.kind != "word" and not each.is_distance]
    points = {each.name for each in signals if each.kind == "point"}
    for signal in signals:
        is_point = signal.kind == "point"
        if signal.name[:-2] in points or not _is_steady(signal) or (signal.played and not is_point):
            continue
        window = _round_up(max(0.1, 2 * signal.period))
        fastest = signal.by_run(partial(_speeds, window=window))
        usual = float(np.median(fastest[: fitted_count(len(fastest))]))
        if not usual > 0 or (not is_point and usual * window > _span(signal) / 2):
            continue
        if (high := upper_limit(fastest, 2 * SHARE * usual)) and high.margin < high.seen:
            rate = f"{'speed' if is_point else 'derivative'}({signal.name}, {exact(window)}s)"
            measured = rate if is_point else f"abs({rate})"
            guard = f"known({rate}) -> " if signal.has_holes and not signal.played else ""
            yield Proposal(
                f"{signal.label} {'moves' if is_point else 'changes'} no faster than usual",
                f"{guard}{measured} <= {exact(high.value)}",
                f"Seen up to {rough(high.seen)} a second. Margin {rough(high.margin)}.",
                high.seen / high.value + is_point,
                signal.declared,
            )


def rates(signals: Iterable[Signal]) -> Iterator[Proposal]:
    """One for each topic that comes steadily."""
    sources = {
        s.topic: s for s in signals if s.declared and s.name in s.declared and not s.has_holes
    }
    for topic, signal in sources.items():
        if not _is_steady(signal):
            continue
        window = _round_up(max(1.0, 20 * signal.period))
        slowest = signal.by_run(partial(_counts, window=window), np.fmin) / window
        fastest = (signal.by_run(partial(_counts, window=window)) + 1) / window
        least_margin = 2 * SHARE / signal.period
        low, high = lower_limit(slowest, least_margin), upper_limit(fastest, least_margin)
        if low and high and low.value > 0:
            rate = f"rate({signal.name}, {exact(window)}s)"
            yield Proposal(
                f"{topic} keeps its rate",
                f"{exact(low.value)} <= {rate} <= {exact(high.value)}",
                f"Seen from {rough(low.seen)} to {rough(high.seen)} Hz. "
                f"Margins {rough(low.margin)} and {rough(high.margin)}.",
                low.value / high.value,
                signal.declared,
            )


def _span(signal: Signal) -> float:
    """In the runs that are fitted on."""
    fitted = fitted_count(len(signal.runs))
    high, low = float(signal.highs[:fitted].max()), float(signal.lows[:fitted].min())
    return high - low if math.isfinite(high - low) else math.nan


def _is_steady(signal: Signal) -> bool:
    counts = (sum(len(episode.times) for episode in run) for run in signal.runs)
    return min(counts) >= _STEADY_SAMPLES and signal.period > 0


def _speeds(series: Series, window: float) -> Floats:
    """As the oracle has them: since the last sample that is at least `window` old."""
    times, values = series
    before = np.searchsorted(times, times - window + 1e-9, "right") - 1
    now = np.flatnonzero(before >= 0)
    change = values[now] - values[before[now]]
    size = np.abs(change) if change.ndim == 1 else np.linalg.norm(change, axis=1)
    return np.asarray(size / (times[now] - times[before[now]]))


def _counts(series: Series, window: float) -> Floats:
    """The samples in the window after each, which is the fewest that one nearby can hold."""
    times = series.times
    starts = np.flatnonzero(times + window < times[-1:].sum())
    return np.asarray(np.searchsorted(times, times[starts] + window, "right") - starts - 1, float)


def _round_up(seconds: float) -> float:
    decade = 10.0 ** math.floor(math.log10(seconds))
    return next(float(f"{n * decade:.0e}") for n in (1, 2, 5, 10) if n * decade >= seconds * 0.99)
