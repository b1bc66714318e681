"""Drops the steps and tests that a suite can do without."""

from collections.abc import Callable, Hashable, Iterable

from playprobe.models.generation.graph import Edge, Path
from playprobe.models.generation.regions import View

Marks = Callable[[Edge], Iterable[Hashable]]
"""What an edge achieves. The suite keeps one edge for each."""


def shortened(view: View, paths: list[Path], marks: Marks) -> list[Path]:
    while True:
        before = sum(map(len, paths))
        for keeps_first in (False, True):
            places = [(n, i) for n, path in enumerate(paths) for i in range(len(path))]
            order = reversed(places) if keeps_first else places
            needed = set({mark: (n, i) for n, i in order for mark in marks(paths[n][i])}.values())
            cut = (
                _cut(view, path, [(n, i) in needed for i in range(len(path))])
                for n, path in enumerate(paths)
            )
            paths = [path for path in cut if path]
        if sum(map(len, paths)) == before:
            return paths


def _cut(view: View, path: Path, is_needed: list[bool]) -> Path:
    """Between needed edges, it drops each detour that comes back to a region and values."""
    values = view.graph.initial
    kept: Path = []
    stretch: Path = []
    places = {(view.region[0], values): 0}
    """Each with how much of the stretch leads there, in order."""
    for edge, needed in zip(path, is_needed, strict=True):
        values = view.moves[edge].after(values)
        place = (view.region[edge.target], values)
        if needed:
            kept += [*stretch, edge]
            stretch, places = [], {place: 0}
        elif place in places:
            del stretch[places[place] :]
            while len(places) > len(stretch) + 1:
                places.popitem()
        else:
            stretch.append(edge)
            places[place] = len(stretch)
    # A detour over guarded edges can be shorter than the stroll that replaces it.
    as_it_was = path[: max((i + 1 for i, needed in enumerate(is_needed) if needed), default=0)]
    return min(as_it_was, view.joined(0, kept), key=len)
