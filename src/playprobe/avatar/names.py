"""What the names of controls say about directions that trying them has not shown."""

import cmath
import re
from collections.abc import Mapping, Sequence

_DIRECTIONS = {
    1: re.compile(r"right|east|^key:D$", re.IGNORECASE),
    1j: re.compile(r"up|forward|north|^key:W$", re.IGNORECASE),
    -1: re.compile(r"left|west|^key:A$", re.IGNORECASE),
    -1j: re.compile(r"down|back|south|^key:S$", re.IGNORECASE),
}


def is_named_for_a_direction(control: str) -> bool:
    is_a_button = control.startswith("mouse")
    return not is_a_button and any(pattern.search(control) for pattern in _DIRECTIONS.values())


def by_name_alone(names: Sequence[str], speed: float, *, is_flat: bool) -> dict[str, complex]:
    """Relative to the view. In three dimensions, up is ahead."""
    names = sorted(filter(is_named_for_a_direction, names), key=lambda name: "camera" in name)
    named = ((next(filter(each.search, names), ""), way) for way, each in _DIRECTIONS.items())
    return {name: speed * (way if is_flat else way / 1j) for name, way in named if name}


def with_named_directions(
    movers: Mapping[str, complex], names: Sequence[str], *, across: bool
) -> dict[str, complex]:
    """A `move_left` that works vouches for `move_right` and, `across`, for `move_up`."""
    found = dict(movers)
    for known, velocity in movers.items():
        for way, pattern in _DIRECTIONS.items():
            if not pattern.search(known):
                continue
            for other_way, other in _DIRECTIONS.items():
                guess = velocity * other_way / way
                stem = pattern.sub("", known)
                siblings = (n for n in names if other.search(n) and other.sub("", n) == stem)
                is_new = all(abs(cmath.phase(guess / each)) > 0.8 for each in found.values())
                is_new &= across or other_way == -way
                if is_new and (name := next(siblings, None)) and name not in found:
                    found[name] = guess
    return found
