"""Which of the app's own code has run, from the browser's counters."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from playwright.async_api import CDPSession, Page

from playprobe.worlds.webxr.catches import Catches
from playprobe.worlds.webxr.caught import PROMISES, CaughtErrors, Loaded, Reading
from playprobe.worlds.webxr.counts import Counts
from playprobe.worlds.webxr.errors import PageError
from playprobe.worlds.webxr.script import Item, Script
from playprobe.worlds.webxr.sources import Sources
from playprobe.worlds.webxr.spots import Spot

Json = Mapping[str, Any]

_SPELLINGS = {
    "handlers": "{path}:{line}:{column} {label}",
    "functions": "{path}:{line}:{column} {label}",
    "lines": "{path}:{line}",
    "branches": "{path}:{line}:{column} never {label}",
}
_OF_A_BUILT_IN = re.compile(r"SyntaxError|DOMException")


class CodeCoverage:
    def __init__(self, origin: str) -> None:
        self.sources = Sources(origin)
        self.caught = CaughtErrors()
        self._catches = Catches()
        self._counted: set[Script] = set()
        self._by_id: dict[str, Loaded | None] = {}
        self._live: dict[str, Script] = {}
        """By id, those that this episode has loaded."""
        self._news: dict[str, int] = {}
        self._throws: Counter[PageError] = Counter()
        self._handled: Counter[PageError] = Counter()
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
        self._handled.clear()
        self.caught.restart()

    def threw(self, error: PageError) -> None:
        """The next `collect` leaves out the code that an error has skipped."""
        self._throws[error] += 1

    def handled(self, error: PageError) -> None:
        """The same, for one that a promise's handler or the page's `onerror` has dealt with."""
        self._handled[error] += 1

    async def collect(self, session: CDPSession, page: Page) -> int:
        """Read the counters, which sets them to 0. Says how many functions had never run before."""
        counted = (await session.send("Profiler.takePreciseCoverage"))["result"]
        throws, self._throws = self._throws, Counter()
        handled, self._handled = self._handled, Counter()
        called, reading = len(self._called), Reading()
        for each in counted:
            if each["scriptId"] not in self._by_id:
                self._by_id[each["scriptId"]] = await self._identify(session, page, each)
        functions = {each["scriptId"]: each["functions"] for each in counted}
        skips = [*self._skips(throws, handled, reading)]
        for name in functions:
            if not (loaded := self._by_id[name]):
                continue
            script = loaded.script
            for start, times in self._catches.that_ran(script, functions[name]):
                reading.caught[script, start] += times
            if not loaded.is_library:
                counts = self._read(script, functions[name], skips)
                reading.counts[script].add(counts)
                # The browser keeps a script's id from load to load if it has cached its code.
                if any(counts.functions.get((0, -script.length, ""), {}).values()):
                    self._live[name] = script
                if name in self._live:
                    self._news.update(script.blocks.add(counts))
        await self.caught.settle(session, reading, self._by_id, functions)
        return len(self._called) - called

    def texts(self) -> list[str]:
        """Of the app's own scripts."""
        return [text for script in self.sources for text in script.own_texts]

    @property
    def has_news(self) -> bool:
        return bool(self._news)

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
            waits = measure in ("lines", "branches")
            found = (
                each
                for script in self._counted
                for each in script.items(measure, *(() if waits else self.caught.unsure(script)))
            )
            for item, has_run in sorted(found):
                name = _spelled(measure, item)
                items[name] = items.get(name, False) or bool(has_run)
        return measures

    async def _identify(self, session: CDPSession, page: Page, counted: Json) -> Loaded | None:
        """When a script first runs, its top level is listed first."""
        if not self.sources.is_own(counted["url"]):
            library = await self._catches.library(session, counted["url"])
            return Loaded(library, is_library=True) if library else None
        length = counted["functions"][0]["ranges"][0]["endOffset"]
        scripts = await self.sources.read(session, page, counted["url"], length)
        # Inline scripts of one length run in the order of the page.
        if script := min(scripts, key=lambda each: each in self._live.values(), default=None):
            self._counted.add(script)
            self._live[counted["scriptId"]] = script
        return Loaded(script, is_library=False) if script else None

    def _skips(
        self, throws: Counter[PageError], handled: Counter[PageError], reading: Reading
    ) -> Iterator[tuple[Spot, int]]:
        """Where the errors that are known cut the code short, and how often."""
        for error, times in throws.items():
            for spot in self._unwound(error):
                yield spot, times
                if error.how == "logged" and spot.catch is not None:
                    reading.caught[spot.script, spot.catch] -= times
        told = {error.stack for error in throws if error.how != "logged" or error.is_slip}
        for error, times in handled.items():
            reading.caught[PROMISES] += times * (not error.stack)
            for spot in () if error.stack in told else self._unwound(error):
                yield spot, times
                if spot.catch is not None:
                    break

    def _unwound(self, error: PageError) -> Iterator[Spot]:
        """An error may also be made and handed on, as by `reject`, and that skips nothing."""
        if error.how == "rejected" and error.stack:
            is_library = self._catches.is_a_library_throw(error.stack[0])
            if is_library or _OF_A_BUILT_IN.match(error.text):
                error = error._replace(how="thrown")
        return takewhile(lambda spot: spot.callee != "Promise", error.unwound(self.sources))

    def _read(self, script: Script, functions: list[Json], skips: list[tuple[Spot, int]]) -> Counts:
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
        for spot, times in skips:
            if spot.script is script and spot.rest:
                counts.discount(spot.offset, spot.rest, times)
        return counts


def _spelled(measure: str, item: Item) -> str:
    return _SPELLINGS[measure].format_map({**item._asdict(), "label": item.label or "(anonymous)"})
