"""One of the page's scripts: which parts are the app's own, and how often each has run."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Node

from playprobe.worlds.webxr.counts import Block, BlockCounter, Counts
from playprobe.worlds.webxr.source_map import Origin, SourceMap
from playprobe.worlds.webxr.syntax import UNIT, Outline, Site, outline, parse

Json = Mapping[str, Any]

LONGEST_MINIFIED_NAME = 3

_LIBRARY = re.compile(
    r"/(node_modules|bower_components|vendor|libs?|jsm|third[-_]party|@vite|@react-refresh)(/|$)"
    r"|[.-]min\.js$|/(three|aframe|babylon(js)?|playcanvas)([.-][^/]*)?\.m?js$"
    r"|\.(framework|loader)\.js$"
    r"|/(phaser|pixi|p5|kaboom|kaplay|melonjs|createjs|matter|cannon|ammo|howler|jquery)"
    r"([.-](\d+|esm?|module|umd|legacy|wasm|arcade-physics))*\.m?js$"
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


class Script:
    def __init__(
        self, path: str, source: str, line: int, source_map: Json | None, column: int = 0
    ) -> None:
        """An inline script starts at `line` and `column` of its page. Both count from 0."""
        self.counts = Counts()
        self.source = source
        self.length = utf16_length(source)
        self._path = path
        self._first_line, self._first_column = line, column
        lengths = (utf16_length(each) + 1 for each in source.split("\n"))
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

    @property
    def is_mapped(self) -> bool:
        return self._map is not None

    @cached_property
    def tree(self) -> Node:
        """Made only for a script in which an error lies, since it is large."""
        return parse(self._encoded)

    def text(self, start: int, end: int) -> str:
        return self._encoded[start * UNIT : end * UNIT].decode("utf-16-le", "replace")

    @cached_property
    def own_texts(self) -> list[str]:
        return [self.text(start, end) for start, end in self._own]

    def functions_named(self, name: str) -> int:
        return sum(self._label(site) == name for site in self._outline.functions)

    def name_at(self, offset: int, name: str) -> str:
        """An identifier as its author wrote it. A minifier's would differ in the next build."""
        if not self._map:
            return name
        origin = self._map.origin(offset)
        return (origin and origin.name) or (name if len(name) > LONGEST_MINIFIED_NAME else "")

    def items(self, measure: str, *more: Counts) -> Iterator[tuple[Item, bool]]:
        """Those of a field of the outline, each with whether it has run."""
        sites, counts = getattr(self._outline, measure), Counts()
        for each in (self.counts, *more):
            counts.add(each)
        for site, has_run in zip(sites, _have_run(sites, counts), strict=True):
            if item := self.item_at(site.start, self._label(site)):
                yield item, bool(has_run)

    def item_at(self, offset: int, label: str = "") -> Item | None:
        if origin := self._origin(offset):
            path = re.sub(r"^(\w+://[^/]*)?[./]*", "", origin.path)
            return Item(path, origin.line + 1, origin.column + 1, label)
        return None

    def offset_of(self, line: int, column: int) -> int | None:
        """Of a place in the script's file, counted from 0, if it lies in the script."""
        line -= self._first_line
        column -= 0 if line else self._first_column
        if not (0 <= line < len(self._line_starts) - 1 and column >= 0):
            return None
        offset = self._line_starts[line] + column
        return offset if offset < self._line_starts[line + 1] else None

    @cached_property
    def blocks(self) -> BlockCounter:
        whole, blocks = self._outline, []
        sites = {site.counted_at: site for site in (*whole.blocks, *whole.tallies)}
        tallies, names = set(whole.tallies), set()
        for site in sorted([*sites.values(), *whole.functions], key=lambda site: site.start):
            is_function = sites.get(site.counted_at) is not site
            if item := self.item_at(site.start):
                label = f" {self._label(site) or '(anonymous)'}" if is_function else ""
                name = f"{item.path}:{item.line}{label}"
                # A minified script has all its blocks on one line.
                name = f"{item.path}:{item.line}:{item.column}{label}" if name in names else name
                names.add(name)
                blocks.append(Block(site.counted_at, name, item.path, site in tallies))
        return BlockCounter(blocks)

    @cached_property
    def _outline(self) -> Outline:
        if not self._own:
            return Outline([], [], [], [], [], [])
        whole = outline(self.source, self._own)
        return Outline(*([site for site in each if self.is_own(site.start)] for each in whole))

    def _origin(self, offset: int) -> Origin | None:
        if self._map:
            return self._map.origin(offset)
        line = bisect_right(self._line_starts, offset) - 1
        return Origin(self._path, line + self._first_line, offset - self._line_starts[line])

    @cached_property
    def _encoded(self) -> bytes:
        return self.source.encode("utf-16-le", "replace")

    def _label(self, site: Site) -> str:
        return site.label if site.named_at is None else self.name_at(site.named_at, site.label)


def _have_run(sites: Sequence[Site], counts: Counts) -> NDArray[np.bool_]:
    offsets = np.array([(site.counted_at, site.fork_at or 0) for site in sites], dtype=np.int64)
    own, forks = counts.at(offsets.ravel()).reshape(-1, 2).T
    is_way_past = np.array([site.fork_at is not None for site in sites], dtype=bool)
    return np.where(is_way_past, forks > own, own > 0)
