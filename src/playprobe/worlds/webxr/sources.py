"""The app's own scripts, read from the page once each, with their source maps."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import orjson
from playwright.async_api import CDPSession, Error, Page

from playprobe.worlds.webxr.script import Script, is_library, utf16_length
from playprobe.worlds.webxr.spots import Spot

_MAP_LINK = re.compile(r"//[#@] sourceMappingURL=(\S+)\s*$", re.MULTILINE)
_INLINE_SCRIPT = re.compile(r"(?is)<!--.*?-->|<script\b[^>]*>(.*?)</script")


class Sources:
    def __init__(self, origin: str) -> None:
        self.headers: dict[str, str] = {}
        """Those that the app's server asks for."""
        self._origin = origin
        self._by_url: dict[str, list[Script]] = {}
        self._tried: set[tuple[str, int | None]] = set()
        self._spots: dict[tuple[Script, int], Spot] = {}

    def __iter__(self) -> Iterator[Script]:
        return (each for url, found in self._by_url.items() if self.is_own(url) for each in found)

    def is_own(self, url: str) -> bool:
        return url.startswith(self._origin) and not is_library(url)

    def to_blame(self, stack: Iterable[str]) -> list[str]:
        """Of the URLs in a stack, the app's own. Without one, such as `game.min.js`."""
        urls = [url for url in stack if url.startswith(self._origin)]
        return [*filter(self.is_own, urls)] or urls

    async def read(
        self, session: CDPSession, page: Page, url: str, length: int | None = None
    ) -> list[Script]:
        """The scripts in a file, or those of a given length. A server may have changed the file."""
        known = self._by_url.setdefault(url, [])

        def wanted() -> list[Script]:
            return [script for script in known if length in (None, script.length)]

        if not wanted() and (url, length) not in self._tried:
            self._tried.add((url, length))
            texts = {script.source for script in known}
            scripts = await _read(session, page, url, self.headers)
            known += [script for script in scripts if script.source not in texts]
        return wanted()

    def spot_at(self, url: str, line: int, column: int) -> Spot | None:
        """Of a place in a stack trace, if its file has been read."""
        for script in reversed(self._by_url.get(url, ())):
            if (offset := script.offset_of(line - 1, column - 1)) is not None:
                return self._spots.setdefault((script, offset), Spot(script, offset))
        return None

    def locate(self, url: str, line: int, column: int) -> Spot | None:
        """The same, unless a source map puts the place in a library."""
        spot = self.spot_at(url, line, column)
        return (
            spot
            if spot and (spot.script.is_own(spot.offset) or not spot.script.is_mapped)
            else None
        )


async def _read(session: CDPSession, page: Page, url: str, headers: dict[str, str]) -> list[Script]:
    """The debugger would give the text too, but wipes the counters of blocks when it leaves."""
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    try:
        file = await session.send("Page.getResourceContent", {"frameId": frame, "url": url})
    except Error:
        return []
    text = file["content"]
    text = base64.b64decode(text).decode(errors="replace") if file["base64Encoded"] else text
    path = re.sub(r"(^|/)$", r"\1index.html", unquote(urlsplit(url).path).lstrip("/"))
    scripts = []
    for source, line, column in _scripts_in(text):
        links = _MAP_LINK.findall(source)
        source_map = await _source_map(page, url, links[-1], headers) if links else None
        scripts.append(Script(path, source, line, source_map, column))
    return scripts


def _scripts_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Each with the line and column at which it starts: the file itself, or those inline in it."""
    if not re.match(r"\s*<", text):
        yield text, 0, 0
        return
    page = re.sub(r"\r\n?", "\n", text)
    for inline in _INLINE_SCRIPT.finditer(page):
        if inline[1]:
            before = page[: inline.start(1)]
            yield inline[1], before.count("\n"), utf16_length(before.rpartition("\n")[2])


async def _source_map(page: Page, script_url: str, link: str, headers: dict[str, str]) -> Any:
    url = urljoin(script_url, link)
    with suppress(Error, ValueError):
        if link.startswith("data:"):
            return orjson.loads(base64.b64decode(link.partition(",")[2]))
        if urlsplit(url).netloc == urlsplit(script_url).netloc:
            answer = await page.request.get(url, headers=headers, max_redirects=0)
            return orjson.loads(await answer.body())
    return None
