"""The `catch` blocks of all a page's scripts, those of its libraries too."""

import base64
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from playwright.async_api import CDPSession, Error

from playprobe.worlds.webxr.counts import Counts, Span
from playprobe.worlds.webxr.errors import Frame
from playprobe.worlds.webxr.script import Script

Json = Mapping[str, Any]

# An engine is too large to parse. What only looks like a `catch` turns out to skip nothing.
_CATCH = re.compile(r"catch(?<![.\w$]catch)\s*(?:\([^()]*\)\s*)?\{")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Catches:
    def __init__(self) -> None:
        self._libraries: dict[str, Script | None] = {}
        self._starts: dict[Script, list[int]] = {}

    async def library(self, session: CDPSession, url: str) -> Script | None:
        if url not in self._libraries:
            self._libraries[url] = await _read(session, url) if url.startswith("http") else None
        return self._libraries[url]

    def is_a_library_throw(self, frame: Frame) -> bool:
        script = self._libraries.get(frame.url)
        offset = script and script.offset_of(frame.line - 1, frame.column - 1)
        return bool(script and offset and "throw" in script.text(max(0, offset - 6), offset))

    def that_ran(self, script: Script, functions: Sequence[Json]) -> Iterator[tuple[int, int]]:
        """The start of each block that has run in a reading, and how often it has."""
        if script not in self._starts:
            text = _TWO_UNITS.sub("  ", script.source)
            self._starts[script] = [match.end() - 1 for match in _CATCH.finditer(text)]
        if starts := self._starts[script]:
            holders = Counts(each for each in functions if _holds_any(_span(each), starts))
            counts = zip(starts, holders.at(np.array(starts)).tolist(), strict=True)
            yield from ((start, times) for start, times in counts if times > 0)


def function_at(offset: int, functions: Sequence[Json]) -> Span | None:
    around = (span for span in map(_span, functions) if span[0] <= offset < span[1])
    return min(around, key=lambda span: span[1] - span[0], default=None)


def _span(function: Json) -> Span:
    whole = function["ranges"][0]
    return whole["startOffset"], whole["endOffset"]


def _holds_any(span: Span, rising: Sequence[int]) -> bool:
    return bisect_left(rising, span[0]) < bisect_left(rising, span[1])


async def _read(session: CDPSession, url: str) -> Script | None:
    with suppress(Error):
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        file = await session.send("Page.getResourceContent", {"frameId": frame, "url": url})
        text = file["content"]
        text = base64.b64decode(text).decode(errors="replace") if file["base64Encoded"] else text
        return Script(url, text, 0, None)
    return None
