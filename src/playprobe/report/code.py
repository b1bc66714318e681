"""The code that never ran, by file and cut down to what people can read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_PLACE = re.compile(r"(?s)(.*?):(\d{1,9})((?::\d+)?(?: .*)?)")
_MOST_FILES = 100
_MOST_IN_A_FILE = 40


class File(NamedTuple):
    path: str
    missed: int
    places: list[str]
    """The first few, such as `12-18` or `7:3 onSelect`."""
    is_cut: bool


def by_file(items: list[str]) -> list[File]:
    """The files that miss the most come first. Items read like `main.js:7:3 onSelect`."""
    places: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for item in items:
        found = _PLACE.fullmatch(item)
        places[found[1] if found else ""].append((int(found[2]), found[3]) if found else (0, item))
    files = []
    for path in sorted(places, key=lambda path: -len(places[path]))[:_MOST_FILES]:
        joined = list(_joined(places[path]))
        is_cut = len(joined) > _MOST_IN_A_FILE
        files.append(File(path, len(places[path]), joined[:_MOST_IN_A_FILE], is_cut))
    return files


def _joined(places: list[tuple[int, str]]) -> Iterator[str]:
    """Whole lines that follow each other become a range."""
    if any(rest for _, rest in places):
        yield from (f"{line or ''}{rest}" for line, rest in places)
        return
    for _, run in groupby(enumerate(places), key=lambda each: each[1][0] - each[0]):
        first, *others = (line for _, (line, _) in run)
        yield f"{first}-{others[-1]}" if others else str(first)
