"""Which of the app's own functions have run, from the browser's counters."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

_LIBRARY = re.compile(
    r"/(node_modules|bower_components|vendor|libs?|jsm|third[-_]party|@vite|@react-refresh)(/|$)"
    r"|[.-]min\.js$|/(three|aframe)([.-][^/]*)?\.js$"
)
_ENGINE_MARK = "__THREE_DEVTOOLS__"


def is_library(url: str) -> bool:
    return _LIBRARY.search(urlsplit(url).path) is not None


class Script(NamedTuple):
    url: str
    source: str
    first_line: int
    """In its page, if it is inline; from 0."""


class FunctionCoverage:
    def __init__(self) -> None:
        self.functions: dict[str, bool] = {}
        self._names: dict[tuple[str, int, int], str] = {}

    def add(self, script: Script, functions: list[Mapping[str, Any]]) -> None:
        """A script with the engine bundled in is left out, since most of it is not the app."""
        if _ENGINE_MARK in script.source:
            return
        for function in functions:
            whole = function["ranges"][0]
            start, name = whole["startOffset"], function["functionName"]
            if start == 0 and not name:
                continue
            key = script.url, script.first_line, start
            if key not in self._names:
                self._names[key] = self._name(script, start, name)
            label = self._names[key]
            self.functions[label] = self.functions.get(label, False) or whole["count"] > 0

    def _name(self, script: Script, start: int, name: str) -> str:
        path = re.sub(r"(^|/)$", r"\1index.html", unquote(urlsplit(script.url).path).lstrip("/"))
        line = script.first_line + script.source.count("\n", 0, start) + 1
        column = start - script.source.rfind("\n", 0, start)
        return f"{path}:{line}:{column} {name or '(anonymous)'}"
