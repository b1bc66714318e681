"""An error of the page, as the browser reports it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from playprobe.core.incident import Kind
from playprobe.worlds.webxr.sources import Sources
from playprobe.worlds.webxr.spots import Spot

Json = Mapping[str, Any]

_FRAME = re.compile(r"^\s+at (async )?(?:(.*?) \()?(\S+?):(\d+):(\d+)\)?$", re.MULTILINE)
_WASM_FRAME = re.compile(
    r"^\s+at (?:(.*?)(?:::h\w{16})? \()?\S+:(wasm-function\[\d+\])", re.MULTILINE
)
_SLIP = re.compile(r"\b(Type|Reference|Range)Error: (?!Failed to (fetch|execute|load))")
# The browser reports what a listener throws, and goes on with whoever sent the event.
_SENDS_AN_EVENT = re.compile(r"\.(dispatchEvent|click|emit)$")


class Frame(NamedTuple):
    """Lines and columns count from 1."""

    name: str
    url: str
    line: int
    column: int
    is_awaiting: bool = False


class PageError(NamedTuple):
    how: Literal["thrown", "rejected", "logged"]
    text: str
    """Without the stack."""
    stack: tuple[Frame, ...]
    """Where the `Error` was made, if there is one."""
    reported_at: tuple[Frame, ...]
    """The same, or where it was logged."""
    is_of_worker: bool = False
    is_early: bool = False
    """Whether it came before play began."""
    failed_url: str = ""
    """That of the load whose failure the app was just dealing with."""
    in_wasm: tuple[str, ...] = ()
    """The WebAssembly functions in its stack, by name or else by number."""

    @property
    def kind(self) -> Kind:
        return Kind.CONSOLE_ERROR if self.how == "logged" else Kind.EXCEPTION

    @property
    def is_slip(self) -> bool:
        """Whether the language itself objects, as it does to a misspelt name."""
        return _SLIP.search(self.text) is not None

    def spots(self, sources: Sources) -> list[tuple[Frame, Spot]]:
        """The frames of the stack that lie in the app's own code."""
        return [each for each in self.suspects(sources) if sources.is_own(each[0].url)]

    def suspects(self, sources: Sources) -> list[tuple[Frame, Spot]]:
        """The same, or else those in the other scripts of its site."""
        urls = sources.to_blame(frame.url for frame in self.stack)
        located = ((each, sources.locate(*each[1:4])) for each in self.stack if each.url in urls)
        return [(frame, spot) for frame, spot in located if spot]

    def unwound(self, sources: Sources) -> Iterator[Spot]:
        """The places in the app's own code that it cut short."""
        is_past_async = False
        for depth, (frame, spot) in enumerate(self.spots(sources)):
            was_thrown = self.is_slip or spot.is_throw or spot.is_in("await_expression")
            if not (depth or was_thrown or self.how == "thrown"):
                return
            if depth and _SENDS_AN_EVENT.search(spot.callee):
                return
            if frame.is_awaiting or not is_past_async:
                yield spot
            if self.how == "logged" and spot.is_in("try_statement"):
                return
            is_past_async |= spot.is_async


def from_exception(details: Json) -> PageError:
    thrown = text_of(details["exception"]) if "exception" in details else details["text"]
    text, stack = split(thrown.removeprefix("Uncaught "))
    stack = stack or _frames_of(details)
    # A script that does not parse has no stack.
    place = Frame(
        "", details.get("url", ""), details["lineNumber"] + 1, details["columnNumber"] + 1
    )
    how: Literal["thrown", "rejected"] = "rejected" if "promise" in details["text"] else "thrown"
    in_wasm = tuple(name or number for name, number in _WASM_FRAME.findall(thrown))
    return PageError(how, text, stack, stack or (place,), in_wasm=in_wasm)


def from_console(text: str, event: Json) -> PageError:
    return PageError("logged", *split(text), _frames_of(event))


def split(text: str) -> tuple[str, tuple[Frame, ...]]:
    """A message, and the stack that stood in it."""
    frames = (
        Frame(name, url, int(line), int(column), bool(awaits))
        for awaits, name, url, line, column in _FRAME.findall(text)
    )
    return re.sub(r"\n\s+at .*", "", text), tuple(frames)


def text_of(value: Json) -> str:
    """Of one of the browser's remote objects."""
    fields = value.get("preview", {}).get("properties", ())
    if value.get("className") == "Object" and fields:
        return "{" + ", ".join(f"{field['name']}: {field.get('value')}" for field in fields) + "}"
    text = str(value.get("description", value.get("value", value["type"])))
    return text.encode(errors="replace").decode()


def _frames_of(event: Json) -> tuple[Frame, ...]:
    return tuple(
        Frame(call["functionName"], call["url"], call["lineNumber"] + 1, call["columnNumber"] + 1)
        for call in event.get("stackTrace", {}).get("callFrames", ())
    )
