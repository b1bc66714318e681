"""Decides whether an error follows from the emulator or from a URL that did not load."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from playprobe.worlds.webxr.errors import PageError
from playprobe.worlds.webxr.sources import Sources
from playprobe.worlds.webxr.spots import Spot

SCRIPT = "Script"
SIDE_SCRIPT = "Script that the page does not wait for"

_OF_THE_EMULATOR = re.compile(
    r"An active XRSession already exists\.|required features are not supported by the device"
    r"|Failed to construct 'XR(Media|GPU)Binding'|\bXR(Media|GPU)Binding is not defined"
)
_NO_METHOD = re.compile(r"\.(\w+) is not a function")
_NO_GLOBAL = re.compile(r"ReferenceError: (\S+) is not defined")
_NO_VALUE = re.compile(r"Cannot (read|set) prop|is not a (function|constructor)|before initializ")
_OF_LOADING = re.compile(
    r"(?i)404|not found|\bload|fetch|network|http|json|decod|offline|respon|request"
)
_CHECKS_A_RESPONSE = re.compile(r"\.(ok|status)\b")
_ROOTED_IN_A_GLOBAL = re.compile(r"(new)?(window\.|globalThis\.|[A-Z$])|.*\.(components|systems)\b")
_FILES_OF_GLOBALS = {"$": "jquery", "_": "lodash", "ga": "analytics", "naf": "networked"}
_COMMON_WORDS = {
    "window",
    "three",
    "aframe",
    "babylon",
    "new",
    "this",
    "js",
    "min",
    "dist",
    "build",
}


class Excuse(NamedTuple):
    cause: str
    """A URL, or nothing for the emulator."""
    is_shown: bool
    """Or else the error may just as well be the app's own."""


class Excuses:
    """Of one load."""

    def __init__(self, sources: Sources) -> None:
        self.unavailable: dict[str, str] = {}
        """The URLs that were blocked or out of reach, each with its kind."""
        self.lacked: set[str] = set()
        """The methods that the app looked for in the emulator, in vain."""
        self.broke_the_start = ""
        """The URL for lack of which some of the app's start-up code did not run."""
        self.replaced = ""
        """The URL of an engine for which a later version stands in."""
        self._sources = sources

    def of(self, error: PageError) -> Excuse | None:
        if self._is_of_the_emulator(error):
            return Excuse("", is_shown=True)
        spot = next((spot for _, spot in error.spots(self._sources)), None)
        excuse = self._by_a_load(error, spot) or self._by_a_script(error, spot)
        if not excuse and self.broke_the_start and _NO_VALUE.search(error.text):
            return Excuse(self.broke_the_start, is_shown=False)
        if not excuse and self.replaced and self._concerns_the_engine(error, spot):
            return Excuse(self.replaced, is_shown=False)
        return excuse

    def blocked(self, *kinds: str) -> list[str]:
        return sorted(url for url, kind in self.unavailable.items() if kind in kinds)

    def _is_of_the_emulator(self, error: PageError) -> bool:
        if found := _OF_THE_EMULATOR.search(error.text):
            return not any(found[0] in script.source for script in self._sources)
        found = _NO_METHOD.search(error.text)
        return bool(found and found[1] in self.lacked)

    def _by_a_load(self, error: PageError, spot: Spot | None) -> Excuse | None:
        for url in sorted(self.unavailable):
            if url.partition("?")[0] in error.text:
                return Excuse(url, is_shown=True)
        if error.failed_url in self.unavailable and not _NO_GLOBAL.search(error.text):
            return Excuse(error.failed_url, is_shown=_reports_the_failure(error, spot))
        if "no supported source" in error.text and (media := self.blocked("Media")):
            return Excuse(media[0], is_shown=True)
        # Which load a worker was dealing with cannot be seen.
        if error.is_of_worker and (data := self.blocked("Fetch", "XHR", "Other")):
            return Excuse(data[0], is_shown=_OF_LOADING.search(error.text) is not None)
        return None

    def _by_a_script(self, error: PageError, spot: Spot | None) -> Excuse | None:
        scripts, awaited = self.blocked(SCRIPT, SIDE_SCRIPT), self.blocked(SCRIPT)
        if found := _NO_GLOBAL.search(error.text):
            name = found[1]
            if url := _provider([name], scripts):
                return None if self._declares(name) else Excuse(url, is_shown=True)
            # Libraries are called `Tone` or `io`, where apps call theirs `updateScore`.
            suspects = scripts if name[0].isupper() else awaited if name == name.lower() else []
            is_suspect = suspects and not self._declares(name)
            return Excuse(suspects[0], is_shown=False) if is_suspect else None
        if spot is None:
            callers = [frame.url for frame in error.reported_at[:1] if not error.is_of_worker]
            is_in_library = any(not self._sources.is_own(url) for url in callers)
            is_doubtful = is_in_library and error.is_early and bool(awaited)
            return Excuse(awaited[0], is_shown=False) if is_doubtful else None
        if not (_NO_VALUE.search(error.text) and _ROOTED_IN_A_GLOBAL.match(spot.words)):
            return None
        *owners, last = re.findall(r"[\w$]+", spot.words.removeprefix("new").partition("(")[0])
        if url := _provider([last] if " is not a " in error.text else owners[-1:], scripts):
            return Excuse(url, is_shown=True)
        return Excuse(awaited[0], is_shown=False) if awaited and error.is_early else None

    def _concerns_the_engine(self, error: PageError, spot: Spot | None) -> bool:
        is_inside = any(frame.url == self.replaced for frame in error.reported_at[:1])
        return is_inside or bool(spot and re.search(r"(THREE|AFRAME)\.", spot.words))

    def _declares(self, name: str) -> bool:
        declaration = re.compile(rf"\b(let|var|const|function|class)\s+{re.escape(name)}\b")
        return any(declaration.search(script.source) for script in self._sources)


def _reports_the_failure(error: PageError, spot: Spot | None) -> bool:
    """Of an error that came while the app dealt with a failed load."""
    if spot is None or (error.how == "logged" and not error.is_slip):
        return True
    if spot.is_throw or spot.operation.type == "new_expression":
        # The app's own words prove nothing, but where it says them does.
        is_check = _CHECKS_A_RESPONSE.search(spot.text(spot.function))
        return bool(is_check or spot.is_failure_callback)
    return not error.is_slip and _OF_LOADING.search(error.text) is not None


def _provider(names: list[str], urls: list[str]) -> str | None:
    """The script that is named after one of some globals, as `tween.umd.js` is after `TWEEN`."""
    wanted = {_FILES_OF_GLOBALS.get(name.lower(), name.lower()) for name in names} - _COMMON_WORDS
    for url in urls:
        words = re.findall(r"[a-z][a-z0-9]*", urlsplit(url).path.lower())
        if any(word in (name, f"{name}js", f"{name}er") for word in words for name in wanted):
            return url
    return None
