"""One of the page's scripts: which parts are the app's own, and how often each has run."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from playprobe.worlds.webxr.source_map import Ints, Origin, SourceMap
from playprobe.worlds.webxr.syntax import Outline, Site, outline

Json = Mapping[str, Any]

LONGEST_MINIFIED_NAME = 3

_LIBRARY = re.compile(
    r"/(node_modules|bower_components|vendor|libs?|jsm|third[-_]party|@vite|@react-refresh)(/|$)"
    r"|[.-]min\.js$|/(three|aframe|babylon(js)?|playcanvas)([.-][^/]*)?\.m?js$"
    r"|\.(framework|loader)\.js$"
    # Babylon.js ships maps of its own, which lead out of node_modules.
    r"|/(dev|lts)/(core|gui|loaders|materials|serializers|addons|inspector)/(src|generated)/"
)
# Words that only three.js and Babylon.js themselves contain.
_ENGINE_MARK = re.compile("__THREE_DEVTOOLS__|_virtualScenes")


def is_library(url: str) -> bool:
    return _LIBRARY.search(urlsplit(url).path) is not None


def utf16_length(text: str) -> int:
    """The browser counts offsets in these units."""
    return len(text.encode("utf-16-le", "replace")) // 2


class Item(NamedTuple):
    """Something to cover, by its place in the file that people edit. Lines count from 1."""

    path: str
    line: int
    column: int
    label: str


class Counts:
    """The browser's counts for a script, added up."""

    def __init__(self, functions: Iterable[Json] = ()) -> None:
        self._functions: dict[tuple[int, int, str], Counter[tuple[int, int]]] = {}
        """For each, how much more often each of its ranges ran than the one around it."""
        self.add(functions)

    def add(self, functions: Iterable[Json]) -> None:
        for function in functions:
            whole = function["ranges"][0]
            key = whole["startOffset"], -whole["endOffset"], function["functionName"]
            surplus = self._functions.setdefault(key, Counter())
            around: list[Json] = []
            for block in function["ranges"]:
                while around and around[-1]["endOffset"] <= block["startOffset"]:
                    around.pop()
                outer = around[-1]["count"] if around else 0
                surplus[block["startOffset"], block["endOffset"]] += block["count"] - outer
                around.append(block)

    def at(self, offsets: Ints) -> Ints:
        order = np.argsort(offsets)
        rising, counts = offsets[order].tolist(), np.zeros(len(offsets), dtype=np.int64)

        def between(start: int, end: int) -> slice:
            return slice(bisect_right(rising, start - 1), bisect_right(rising, end - 1))

        # Outer functions come first, and inner ones are counted apart from them.
        for (start, end, _), surplus in sorted(self._functions.items()):
            counts[between(start, -end)] = 0
            for span, more in surplus.items():
                counts[between(*span)] += more
        return counts[np.argsort(order)]


class Script:
    def __init__(self, path: str, source: str, first_line: int, source_map: Json | None) -> None:
        """`first_line` is in the page, if the script is inline; from 0."""
        self.counts = Counts()
        self._path = path
        self._source = source
        self._first_line = first_line
        lengths = (utf16_length(line) + 1 for line in source.split("\n"))
        self._line_starts = list(accumulate(lengths, initial=0))
        self._map: SourceMap | None = None
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            self._map = SourceMap(source_map, self._line_starts) if source_map else None
        if self._map:
            self._own = self._map.stretches(lambda source: not is_library("/" + source))
        else:
            # Without a map, the app's code cannot be told from that of an engine bundled with it.
            self._own = [] if _ENGINE_MARK.search(source) else [(0, self._line_starts[-1])]
        self._edges = [edge for stretch in self._own for edge in stretch]

    def is_own(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    def holds_own(self, start: int, end: int) -> bool:
        edges = self._edges
        return self.is_own(start) or bisect_right(edges, start) < bisect_right(edges, end - 1)

    def items(self, measure: str) -> Iterator[tuple[Item, bool]]:
        """Those of a field of the outline, each with whether it has run."""
        sites = getattr(self._outline, measure)
        for site, has_run in zip(sites, _have_run(sites, self.counts), strict=True):
            if origin := self._origin(site.start):
                path = re.sub(r"^(\w+://[^/]*)?[./]*", "", origin.path)
                yield Item(path, origin.line + 1, origin.column + 1, self._label(site)), has_run

    def lines_run(self, counts: Counts) -> set[int]:
        """The offsets of the statements that have run, by some counts."""
        sites = self._outline.lines
        return {sites[index].start for index in np.flatnonzero(_have_run(sites, counts))}

    @cached_property
    def _outline(self) -> Outline:
        if not self._own:
            return Outline([], [], [], [])
        whole = outline(self._source, self._own)
        return Outline(*([site for site in each if self.is_own(site.start)] for each in whole))

    def _origin(self, offset: int) -> Origin | None:
        if self._map:
            return self._map.origin(offset)
        line = bisect_right(self._line_starts, offset) - 1
        return Origin(self._path, line + self._first_line, offset - self._line_starts[line])

    def _label(self, site: Site) -> str:
        if not self._map or site.named_at is None:
            return site.label
        origin = self._map.origin(site.named_at)
        # A minifier's name would say nothing, and differ in the next build.
        kept = site.label if len(site.label) > LONGEST_MINIFIED_NAME else ""
        return (origin and origin.name) or kept


def _have_run(sites: Sequence[Site], counts: Counts) -> NDArray[np.bool_]:
    offsets = np.array([(site.counted_at, site.fork_at or 0) for site in sites], dtype=np.int64)
    own, forks = counts.at(offsets.ravel()).reshape(-1, 2).T
    is_way_past = np.array([site.fork_at is not None for site in sites], dtype=bool)
    return np.where(is_way_past, forks > own, own > 0)
