"""Which of the app's own code has run, from the browser's counters."""

import base64
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import orjson
from playwright.async_api import CDPSession, Error, Page

from playprobe.worlds.webxr.script import Counts, Item, Script, is_library, utf16_length

Json = Mapping[str, Any]
Statement = tuple[Script, int]

_MAP_LINK = re.compile(r"//[#@] sourceMappingURL=(\S+)\s*$", re.MULTILINE)
_INLINE_SCRIPT = re.compile(r"(?is)<!--.*?-->|<script\b[^>]*>(.*?)</script")
_SPELLINGS = {
    "handlers": "{path}:{line}:{column} {label}",
    "functions": "{path}:{line}:{column} {label}",
    "lines": "{path}:{line}",
    "branches": "{path}:{line}:{column} never {label}",
}


class Reading(NamedTuple):
    """What has run since the counters were last read."""

    novelty: int
    """How many functions ran for the first time."""
    functions: list[tuple[Script, list[Json]]]

    def statements(self) -> set[Statement]:
        return {
            (script, offset)
            for script, counted in self.functions
            for offset in script.lines_run(Counts(counted))
        }


class CodeCoverage:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._by_marks: dict[tuple[object, ...], Script | None] = {}
        self._by_id: dict[str, Script | None] = {}
        self._called: set[tuple[Script, int]] = set()

    async def start(self, session: CDPSession) -> None:
        self._by_id.clear()
        await session.send("Profiler.enable")
        await session.send("Profiler.startPreciseCoverage", {"callCount": True, "detailed": True})

    async def collect(self, session: CDPSession, page: Page) -> Reading:
        """Reading the counters sets them back to 0."""
        counted = (await session.send("Profiler.takePreciseCoverage"))["result"]
        own = [s for s in counted if s["url"].startswith(self._origin) and not is_library(s["url"])]
        for counts in own:
            if counts["scriptId"] not in self._by_id:
                self._by_id[counts["scriptId"]] = await self._script(session, page, counts)
        called = len(self._called)
        functions = [
            (script, self._add(script, counts["functions"]))
            for counts in own
            if (script := self._by_id.get(counts["scriptId"]))
        ]
        return Reading(len(self._called) - called, functions)

    def measures(self) -> dict[str, dict[str, bool]]:
        """For each measure, whether each item has run, in the order of the files and their text."""
        measures: dict[str, dict[str, bool]] = {name: {} for name in _SPELLINGS}
        for measure, items in measures.items():
            scripts = filter(None, self._by_marks.values())
            found = (each for script in scripts for each in script.items(measure))
            for item, has_run in sorted(found):
                name = _spelled(measure, item)
                items[name] = items.get(name, False) or bool(has_run)
        return measures

    async def _script(self, session: CDPSession, page: Page, counts: Json) -> Script | None:
        """Each load gives a script a new id, and reading it again would slow every reset."""
        url = counts["url"]
        length, *first_function = (f["ranges"][0]["endOffset"] for f in counts["functions"][:2])
        if (marks := (url, length, *first_function)) not in self._by_marks:
            self._by_marks[marks] = await _read_script(session, page, url, length)
        return self._by_marks[marks]

    def _add(self, script: Script, functions: list[Json]) -> list[Json]:
        """Returns those that hold code of the app's own."""
        kept = []
        for function in functions:
            whole = function["ranges"][0]
            start = whole["startOffset"]
            if script.holds_own(start, whole["endOffset"]):
                kept.append(function)
                if whole["count"] and script.is_own(start):
                    self._called.add((script, start))
        script.counts.add(kept)
        return kept


def _spelled(measure: str, item: Item) -> str:
    return _SPELLINGS[measure].format_map({**item._asdict(), "label": item.label or "(anonymous)"})


async def _read_script(session: CDPSession, page: Page, url: str, length: int) -> Script | None:
    """The debugger would give its text too, but wipes the counters of blocks when it leaves."""
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    try:
        file = await session.send("Page.getResourceContent", {"frameId": frame, "url": url})
    except Error:
        return None
    text = file["content"]
    text = base64.b64decode(text).decode(errors="replace") if file["base64Encoded"] else text
    for source, first_line in _scripts_in(text):
        if utf16_length(source) == length:
            path = re.sub(r"(^|/)$", r"\1index.html", unquote(urlsplit(url).path).lstrip("/"))
            links = _MAP_LINK.findall(source)
            source_map = await _source_map(page, url, links[-1]) if links else None
            return Script(path, source, first_line, source_map)
    return None


def _scripts_in(text: str) -> Iterator[tuple[str, int]]:
    """Each with its first line: the file itself, or else those inline in it."""
    yield text, 0
    page = re.sub(r"\r\n?", "\n", text)
    for inline in _INLINE_SCRIPT.finditer(page):
        if inline[1]:
            yield inline[1], page.count("\n", 0, inline.start(1))


async def _source_map(page: Page, script_url: str, link: str) -> Any:
    url = urljoin(script_url, link)
    with suppress(Error, ValueError):
        if link.startswith("data:"):
            return orjson.loads(base64.b64decode(link.partition(",")[2]))
        if urlsplit(url).netloc == urlsplit(script_url).netloc:
            return orjson.loads(await (await page.request.get(url, max_redirects=0)).body())
    return None
