"""Gymnasium's spaces: an action as a row of numbers, and an observation as named signals."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from playprobe.core.entity import Value, plain_value
from playprobe.core.errors import InputError
from playprobe.core.incident import Fault, Kind
from playprobe.core.observation import Axis

Space = spaces.Space[Any]

MOST_AXES = 1000
MOST_SIGNALS = 512
"""Of one array. A larger one, or an image, gives its least, mean and greatest value."""
_SMALLEST_IMAGE = 100
_UNBOUNDED = 100.0
"""How far an action without a bound is taken."""
_NUMERIC = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary
_DEEPEST = 8


def name_in(prefix: str, key: object) -> str:
    """A name that a rule can spell without quotes."""
    return re.sub(r"\W+", "_", f"{prefix}_{key}" if prefix else str(key))


def axes_of(space: Space, name: str) -> list[Axis]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [axis for key, part in _parts(space) for axis in axes_of(part, name_in(name, key))]
    if not isinstance(space, _NUMERIC):
        raise InputError(
            f"Actions from {space} cannot be played. Wrap the environment so that they are "
            "Discrete, Box, MultiDiscrete or MultiBinary, or a Dict or Tuple of those."
        )
    lows, highs = _bounds(space)
    if lows.size > MOST_AXES:
        raise InputError(f"An action has {lows.size} numbers, and the limit is {MOST_AXES}.")
    axes, whole = [], not np.issubdtype(space.dtype, np.floating)
    for label, low, high in zip(_labels(name, lows.shape), lows.flat, highs.flat, strict=True):
        low = low if math.isfinite(low) else min(high, 0) - _UNBOUNDED
        high = high if math.isfinite(high) else max(low, 0) + _UNBOUNDED
        axes.append(Axis(label, float(low), float(high), whole))
    return axes


def action_in(space: Space, values: Iterator[float]) -> Any:
    """Takes as many values as the space has axes."""
    if isinstance(space, spaces.Dict):
        return {key: action_in(part, values) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(action_in(part, values) for part in space)
    if isinstance(space, spaces.Discrete):
        return int(next(values))
    shape = space.shape or ()
    return np.fromiter(values, space.dtype, math.prod(shape)).reshape(shape)


def signals_of(value: Any, name: str, depth: int = 0) -> dict[str, Value]:
    """Whatever is no number, Boolean or text is left out."""
    if isinstance(value, Value | np.generic):
        return {name: value} if isinstance(value := plain_value(value), Value) else {}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if value.size > (MOST_SIGNALS if value.ndim < 3 else _SMALLEST_IMAGE):
            summary = {"min": value.min(), "mean": value.mean(), "max": value.max()}
            return {f"{name}_{key}": float(each) for key, each in summary.items()}
        return dict(zip(_labels(name, value.shape), value.ravel().tolist(), strict=True))
    is_row = isinstance(value, list | tuple)
    items = value.items() if isinstance(value, Mapping) else enumerate(value) if is_row else ()
    signals: dict[str, Value] = {}
    for _, (key, item) in zip(range(MOST_SIGNALS * (depth < _DEEPEST)), items, strict=False):
        signals |= signals_of(item, name_in(name, key), depth + 1)
    return signals


def misfits(space: Space, value: Any, name: str) -> Iterator[Fault]:
    """One fault for each array, whichever of its numbers is wrong."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        if _has_parts(space, value):
            for key, part in _parts(space):
                yield from misfits(part, value[key], name_in(name, key))
        else:
            yield _misfit(name, "form", f"{name} lacks the parts of its space.", space, value)
    elif isinstance(space, _NUMERIC):
        yield from _wrong_numbers(space, value, name)
    elif not space.contains(value):
        yield _misfit(name, "outside", f"{name} is outside its space.", space, value)


def _wrong_numbers(space: Space, value: Any, name: str) -> Iterator[Fault]:
    """Another width of number is let pass, since it changes no value that matters."""
    numbers = np.asarray(value if isinstance(value, np.ndarray) else _as_array(value))
    if numbers.dtype.kind not in "biuf" or numbers.shape != space.shape:
        yield _misfit(name, "form", f"{name} has not the shape of its space.", space, value)
        return
    is_real = np.issubdtype(space.dtype, np.floating)
    rounded, (lows, highs) = numbers.astype(space.dtype) if is_real else numbers, _bounds(space)
    fits = (lows <= rounded) & (rounded <= highs)
    if not is_real and numbers.dtype.kind == "f":
        fits &= numbers == np.floor(numbers)
    if fits.all():
        return
    is_nan = np.isnan(numbers)
    at = np.unravel_index(np.argmax(is_nan if is_nan.any() else ~fits), numbers.shape)
    label = "_".join(map(str, (name, *at)))
    if is_nan.any():
        yield _misfit(name, "nan", f"{label} is not a number.", space, value)
    else:
        bounds = f"{lows[at]:g} to {highs[at]:g}"
        message = f"{label} is {numbers[at]:g}, outside its space of {bounds}."
        yield _misfit(name, "outside", message, space, value)


def _as_array(value: Any) -> Any:
    try:
        return np.asarray(value)
    except ValueError:
        return None


def _misfit(name: str, how: str, message: str, space: Space, value: Any) -> Fault:
    detail = f"space = {space!r:.500}\n{name} = {value!r:.500}"
    return Fault(Kind.BAD_VALUE, f"{name} {how}", message, detail=detail)


def _parts(space: "spaces.Dict | spaces.Tuple[Any]") -> Sequence[tuple[Any, Space]]:
    return list(space.items() if isinstance(space, spaces.Dict) else enumerate(space))


def _has_parts(space: "spaces.Dict | spaces.Tuple[Any]", value: Any) -> bool:
    if isinstance(space, spaces.Dict):
        return isinstance(value, Mapping) and value.keys() == space.spaces.keys()
    parts = value.tolist() if isinstance(value, np.ndarray) else value
    return isinstance(parts, tuple | list) and len(parts) == len(space)


def _bounds(space: Space) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.Discrete):
        return np.asarray(space.start), np.asarray(space.start + space.n - 1)
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return np.zeros(space.shape or ()), np.ones(space.shape or ())


def _labels(name: str, shape: tuple[int, ...]) -> list[str]:
    labels = [name]
    for size in shape:
        labels = [f"{label}_{index}" for label in labels for index in range(size)]
    return labels
