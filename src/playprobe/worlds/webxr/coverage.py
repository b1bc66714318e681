"""Which of the app's own code has run, from the browser's counters."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from playwright.async_api import CDPSession, Page

from playprobe.worlds.webxr.caught import CaughtErrors
from playprobe.worlds.webxr.counts import Counts
from playprobe.worlds.webxr.errors import PageError
from playprobe.worlds.webxr.script import Item, Script
from playprobe.worlds.webxr.sources import Sources

Json = Mapping[str, Any]

_SPELLINGS = {
    "handlers": "{path}:{line}:{column} {label}",
    "functions": "{path}:{line}:{column} {label}",
    "lines": "{path}:{line}",
    "branches": "{path}:{line}:{column} never {label}",
}


class CodeCoverage:
    def __init__(self, origin: str) -> None:
        self.sources = Sources(origin)
        self.caught = CaughtErrors()
        self._counted: set[Script] = set()
        self._by_id: dict[str, Script | None] = {}
        self._live: dict[str, Script] = {}
        """By id, those that this episode has loaded."""
        self._news: dict[str, int] = {}
        self._throws: Counter[PageError] = Counter()
        self._called: set[tuple[Script, int]] = set()

    async def start(self, session: CDPSession) -> None:
        self._by_id.clear()
        self.caught.start()
        self.restart()
        await session.send("Profiler.enable")
        await session.send("Profiler.startPreciseCoverage", {"callCount": True, "detailed": True})

    def restart(self) -> None:
        """Begin an episode."""
        for script in self._live.values():
            script.blocks.restart()
        self._live, self._news = {}, {}
        self._throws.clear()
        self.caught.restart()

    def threw(self, error: PageError) -> None:
        """The next `collect` leaves out the code that an error has skipped."""
        self._throws[error] += 1

    async def collect(self, session: CDPSession, page: Page) -> int:
        """Read the counters, which sets them to 0. Says how many functions had never run before."""
        counted = (await session.send("Profiler.takePreciseCoverage"))["result"]
        throws, self._throws = self._throws, Counter()
        called = len(self._called)
        for each in counted:
            if each["scriptId"] not in self._by_id:
                self._by_id[each["scriptId"]] = await self._identify(session, page, each)
        for each in counted:
            if script := self._by_id[name := each["scriptId"]]:
                counts = self._read(script, each["functions"], throws)
                script.counts.add(counts)
                # The browser keeps a script's id from load to load if it has cached its code.
                if any(counts.functions.get((0, -script.length, ""), {}).values()):
                    self._live[name] = script
                if name in self._live:
                    self._news.update(script.blocks.add(counts))
        await self.caught.settle(session, self._by_id)
        return len(self._called) - called

    def texts(self) -> list[str]:
        """Of the app's own scripts."""
        return [text for script in self.sources for text in script.own_texts()]

    def ran(self) -> dict[str, int]:
        """For `Screen.ran`: what has been collected since the last call."""
        news, self._news = self._news, {}
        return news

    def unreached(self) -> dict[str, int]:
        """For `Screen.unreached`, by file."""
        unreached: Counter[str] = Counter()
        for script in dict.fromkeys(self._live.values()):
            unreached.update(script.blocks.unreached)
        return dict(unreached)

    def measures(self) -> dict[str, dict[str, bool]]:
        """For each measure, whether each item has run, in the order of the files and their text."""
        measures: dict[str, dict[str, bool]] = {name: {} for name in _SPELLINGS}
        for measure, items in measures.items():
            found = (each for script in self._counted for each in script.items(measure))
            for item, has_run in sorted(found):
                name = _spelled(measure, item)
                items[name] = items.get(name, False) or bool(has_run)
        return measures

    async def _identify(self, session: CDPSession, page: Page, counted: Json) -> Script | None:
        """When a script first runs, its top level is listed first."""
        if not self.sources.is_own(counted["url"]):
            return None
        length = counted["functions"][0]["ranges"][0]["endOffset"]
        scripts = await self.sources.read(session, page, counted["url"], length)
        # Inline scripts of one length run in the order of the page.
        if script := min(scripts, key=lambda each: each in self._live.values(), default=None):
            self._counted.add(script)
            self._live[counted["scriptId"]] = script
        return script

    def _read(self, script: Script, functions: list[Json], throws: Counter[PageError]) -> Counts:
        """Of the functions that hold code of the app's own."""
        kept = []
        for function in functions:
            whole = function["ranges"][0]
            start = whole["startOffset"]
            if script.holds_own(start, whole["endOffset"]):
                kept.append(function)
                if whole["count"] and script.is_own(start):
                    self._called.add((script, start))
        counts = Counts(kept)
        self.caught.count(script, counts)
        for error, times in throws.items():
            for spot in error.unwound(self.sources):
                if spot.script is script and spot.rest:
                    counts.discount(spot.offset, spot.rest, times)
                if spot.script is script and error.how == "logged":
                    self.caught.was_logged(spot, times)
        return counts


def _spelled(measure: str, item: Item) -> str:
    return _SPELLINGS[measure].format_map({**item._asdict(), "label": item.label or "(anonymous)"})
