"""Which of the app's own functions have run, from the browser's counters."""

import base64
import json
import re
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from playwright.async_api import CDPSession, Error, Page

from playprobe.worlds.webxr.source_map import SourceMap

Json = Mapping[str, Any]

LONGEST_MINIFIED_NAME = 3

_LIBRARY = re.compile(
    r"/(node_modules|bower_components|vendor|libs?|jsm|third[-_]party|@vite|@react-refresh)(/|$)"
    r"|[.-]min\.js$|/(three|aframe)([.-][^/]*)?\.js$"
)
_ENGINE_MARK = "__THREE_DEVTOOLS__"


def is_library(url: str) -> bool:
    return _LIBRARY.search(urlsplit(url).path) is not None


class _Script(NamedTuple):
    path: str
    line_starts: list[int]
    """Empty if its functions are not counted."""
    first_line: int
    """In its page, if it is inline; from 0."""
    source_map: SourceMap | None


class FunctionCoverage:
    def __init__(self, origin: str) -> None:
        self.functions: dict[str, bool] = {}
        self._origin = origin
        self._by_length: dict[tuple[str, int], _Script] = {}
        self._by_id: dict[str, _Script] = {}
        self._names: dict[tuple[int, int], str | None] = {}

    async def start(self, session: CDPSession) -> None:
        self._by_id.clear()
        await session.send("Profiler.enable")
        await session.send("Profiler.startPreciseCoverage", {"callCount": False, "detailed": False})

    async def collect(self, session: CDPSession, page: Page) -> None:
        """The browser tells of each function once, and of inner ones once the outer has run."""
        counted = (await session.send("Profiler.takePreciseCoverage"))["result"]
        own = [s for s in counted if s["url"].startswith(self._origin) and not is_library(s["url"])]
        # Each load gives a script a new id, and reading its source again would slow every reset.
        new = {
            s["scriptId"]: (s["url"], s["functions"][0]["ranges"][0]["endOffset"])
            for s in own
            if s["scriptId"] not in self._by_id
        }
        if unread := [known for known, key in new.items() if key not in self._by_length]:
            scripts = await _read_scripts(session, page, unread)
            self._by_length.update({new[known]: script for known, script in scripts.items()})
        self._by_id.update({k: self._by_length[v] for k, v in new.items() if v in self._by_length})
        for counts in own:
            if script := self._by_id.get(counts["scriptId"]):
                self._add(script, counts["functions"])

    def _add(self, script: _Script, functions: list[Json]) -> None:
        for function in functions:
            whole = function["ranges"][0]
            key = id(script), whole["startOffset"]
            if whole["startOffset"] or function["functionName"]:
                if key not in self._names:
                    self._names[key] = _name(script, whole["startOffset"], function["functionName"])
                if name := self._names[key]:
                    self.functions[name] = self.functions.get(name, False) or whole["count"] > 0


def _name(script: _Script, offset: int, name: str) -> str | None:
    """None for what is not the app's own."""
    if not script.line_starts:
        return None
    line = bisect_right(script.line_starts, offset) - 1
    column = offset - script.line_starts[line]
    path, line = script.path, line + script.first_line
    if script.source_map:
        origin = script.source_map.origin(line - script.first_line, column)
        if origin is None or is_library("/" + origin.path):
            return None
        path, line, column = re.sub(r"^(\w+://[^/]*)?[./]*", "", origin.path), *origin[1:]
        # A minifier's name would say nothing, and differ in the next build.
        name = name if len(name) > LONGEST_MINIFIED_NAME else ""
    return f"{path}:{line + 1}:{column + 1} {name or '(anonymous)'}"


async def _read_scripts(session: CDPSession, page: Page, ids: list[str]) -> dict[str, _Script]:
    parsed: dict[str, Json] = {}

    def note(event: Json) -> None:
        parsed[event["scriptId"]] = event

    session.on("Debugger.scriptParsed", note)
    await session.send("Debugger.enable")
    sources = {
        known: (await session.send("Debugger.getScriptSource", {"scriptId": known}))["scriptSource"]
        for known in ids
        if known in parsed
    }
    await session.send("Debugger.disable")
    session.remove_listener("Debugger.scriptParsed", note)
    return {known: await _script(page, parsed[known], text) for known, text in sources.items()}


async def _script(page: Page, facts: Json, source: str) -> _Script:
    url = facts["url"]
    source_map = await _source_map(page, url, facts.get("sourceMapURL", ""))
    path = re.sub(r"(^|/)$", r"\1index.html", unquote(urlsplit(url).path).lstrip("/"))
    # Without a map, the app's functions cannot be told from those of an engine bundled with them.
    is_counted = source_map is not None or _ENGINE_MARK not in source
    # The browser counts in UTF-16.
    lengths = (len(line.encode("utf-16-le", "replace")) // 2 + 1 for line in source.split("\n"))
    line_starts = list(accumulate(lengths, initial=0)) if is_counted else []
    return _Script(path, line_starts, facts["startLine"], source_map)


async def _source_map(page: Page, script_url: str, link: str) -> SourceMap | None:
    url = urljoin(script_url, link)
    with suppress(Error, ValueError, LookupError, TypeError):
        if link.startswith("data:"):
            return SourceMap(json.loads(base64.b64decode(link.partition(",")[2])))
        if link and urlsplit(url).netloc == urlsplit(script_url).netloc:
            return SourceMap(await (await page.request.get(url, max_redirects=0)).json())
    return None
