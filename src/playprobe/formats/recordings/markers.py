"""Headers of motion-capture tables, in which one name stands over a marker's several columns."""

import re
from collections.abc import Sequence
from itertools import groupby, zip_longest

_AXIS = re.compile(r"([xyzw])\d*(?:\s*[(\[].*)?", re.IGNORECASE)
_DETAILS = {"position": "", "rotation": ".rotation"}

Row = Sequence[str]


def axis_of(cell: str) -> str | None:
    """`x` for `X`, `X12` or `X (mm)`."""
    return match[1].lower() if (match := _AXIS.fullmatch(cell)) else None


def marker_names(above: Sequence[Row], header: Row, below: Row, data: Sequence[Row]) -> list[str]:
    """The header, with `Hand.x`, `Hand.y` and `Hand.z` for each marker. Other names stay.

    The axes may stand below the markers (TRC), or be the header itself (Vicon, Motive), or be
    left out.
    """
    axes = [axis_of(cell) for cell in header]
    if axes.count("x") > 1 and len(set(header)) < len(header):
        named = next((row for row in above if "Name" in row[:2]), None)
        labels = _spread(named or (above[-1] if above else ()), len(header))
        details = above[-1] if named else ()
        return [
            f"{label}{_DETAILS.get(detail.lower(), '')}.{axis}" if axis and label else name
            for name, axis, label, detail in zip_longest(
                header, axes, labels, details[: len(header)], fillvalue=""
            )
        ]
    width = max(len(header), _used(below))
    labels = _spread(header, width + 2)
    names = [*header, *[""] * (width + 2 - len(header))]
    filled = {at for row in data for at, cell in enumerate(row) if cell}
    for label, group in groupby(range(width + 2), labels.__getitem__):
        places = list(group)
        parts = [below[at] for at in places if at < len(below) and below[at]]
        if len(parts) > 1 and axis_of(parts[0]) == "x":
            parts = [axis_of(part) or part for part in parts]
        elif [at for at in places if at in filled and not names[at]] == places[1:3] and places[2:]:
            parts = ["x", "y", "z"]
        else:
            continue
        for at, part in zip(places, parts, strict=False):
            names[at] = f"{label}.{part}" if label else ""
    return names[: max(len(header), _used(names))]


def _spread(row: Row, width: int) -> list[str]:
    """Each empty cell takes the name to its left."""
    names = [""]
    for cell in [*row, *[""] * width][:width]:
        names.append(cell or names[-1])
    return names[1:]


def _used(row: Row) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)
