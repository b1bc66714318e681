"""Turns what the browser logs into incidents, and keeps apart what is not the app's fault."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from playprobe.core.incident import Fault, Incident, Kind, Note
from playprobe.worlds.webxr.script import LONGEST_MINIFIED_NAME, is_library

Json = Mapping[str, Any]

SCRIPT = "Script"
SIDE_SCRIPT = "Script that the page does not wait for"

_LONGEST_MESSAGE = 300
_FRAMES_SHOWN = 8
_MOST_IN_A_STEP = 100
_FRAME = re.compile(r"^\s+at (?:async )?(?:(.*?) \()?(\S+?):(\d+):\d+\)?$", re.MULTILINE)
_UNIQUE_PARTS = re.compile(r"(?i)\b[0-9a-f]{8}-[0-9a-f-]{27}\b|(?<!\w)-?\d+(\.\d+)?(e-?\d+)?")
_BUNDLE_HASH = re.compile(r"[-.](?=[\w-]*[A-Z\d])[\w-]{8,}(?=\.m?js$)")
_LOAD_FAILURE = re.compile(r"Failed to fetch|NetworkError|responded with 404|no supported source")
_EMULATOR_LIMIT = re.compile(
    r"An active XRSession already exists|required features are not supported|"
    r"(requestLightProbe|getCameraImage|create\w+Layer) is not a"
)

Frame = tuple[str, str, int]
"""A function's name, its script's URL and a line."""


class Journal:
    def __init__(self, origin: str, log: deque[str]) -> None:
        """`log` gets what the page prints that is no error."""
        self._origin = origin
        self._log = log
        self.restart()

    def restart(self) -> None:
        self.troubles: list[str] = []
        """The first errors, whoever's fault they are, to tell why a page did not start."""
        self.unavailable: dict[str, str] = {}
        """The URLs of other hosts that were blocked or out of reach, each with its kind."""
        self._is_starting = True
        self._incidents: dict[Incident, None] = {}
        self._noted: set[str] = set()
        self._just_refused = False
        self._early: list[tuple[Kind, str, Sequence[Frame], bool]] = []

    def end_start(self) -> None:
        """Errors at the start are judged now, so that it matters not when a script failed."""
        early, self._early = self._early, []
        for error in early:
            self._judge(*error)
        self._is_starting = False

    @property
    def has_faults(self) -> bool:
        return any(isinstance(incident, Fault) for incident in self._incidents)

    def drain(self) -> list[Incident]:
        incidents, self._incidents = list(self._incidents), {}
        return incidents

    def add(self, incident: Incident) -> None:
        if len(self._incidents) < _MOST_IN_A_STEP:
            self._incidents[incident] = None

    def note(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            self.add(Note(message))

    def refused(self, url: str, kind: str, why: str) -> None:
        self.unavailable[url] = kind
        self._just_refused = True
        self.note(f"{url.partition('?')[0][:_LONGEST_MESSAGE]} {why}.")

    def loads_settled(self) -> None:
        self._just_refused = False

    def on_exception(self, event: Json) -> None:
        details = event["exceptionDetails"]
        thrown = _text_of(details["exception"]) if "exception" in details else details["text"]
        thrown = thrown.removeprefix("Uncaught ")
        frames = _frames_in(thrown) or _frames_of(details) or [("", details.get("url", ""), 0)]
        self._hear(Kind.EXCEPTION, thrown, frames, is_late="promise" in details["text"])

    def on_console(self, event: Json) -> None:
        text = re.sub(r"%[csodO] ?", "", " ".join(map(_text_of, event["args"])))
        if event["type"] in ("error", "assert"):
            self._hear(Kind.CONSOLE_ERROR, text, _frames_of(event), is_late=True)
        else:
            self._log.append(self._relative(text)[:_LONGEST_MESSAGE])

    def on_missing(self, url: str, why: str) -> None:
        """One of the app's own requests failed."""
        if not urlsplit(url).path.endswith("/favicon.ico"):
            place = self._relative(url.partition("?")[0])
            self._record(Kind.CONSOLE_ERROR, f"Failed to load {place}: {why}", "", "")

    def _hear(self, kind: Kind, text: str, frames: Sequence[Frame], *, is_late: bool) -> None:
        """`is_late` says that it may come from the callback of a load."""
        follows_refusal = self._just_refused and (is_late or not self._own(frames))
        if not self._is_starting:
            self._judge(kind, text, frames, follows_refusal)
        elif len(self._early) < _MOST_IN_A_STEP:
            self._early.append((kind, text, frames, follows_refusal))

    def _own(self, frames: Sequence[Frame]) -> list[Frame]:
        return [f for f in frames if f[1].startswith(self._origin) and not is_library(f[1])]

    def _judge(self, kind: Kind, text: str, frames: Sequence[Frame], follows_refusal: bool) -> None:
        message = " ".join(self._relative(re.sub(r"\n\s+at .*", "", text)).split())[
            :_LONGEST_MESSAGE
        ]
        shown = [frame for frame in frames if not frame[1].startswith("playprobe:")]
        own = self._own(frames)
        if _EMULATOR_LIMIT.search(text):
            self.note(f"Not counted, since the emulator lacks the feature: {message}")
        elif follows_refusal or self._comes_of_refusal(text, in_library=not own):
            self.troubles.append(message)
            self.note(f"Not counted, since it follows from a URL that did not load: {message}")
        else:
            lines = [
                f"at {name or '?'} ({self._relative(url)}:{line})" for name, url, line in shown
            ]
            self._record(kind, message, self._site(own), "\n".join(lines[:_FRAMES_SHOWN]))

    def _comes_of_refusal(self, text: str, *, in_library: bool) -> bool:
        if not self.unavailable:
            return False
        kinds = set(self.unavailable.values())
        return (
            any(url.partition("?")[0] in text for url in self.unavailable)
            or (self._is_starting and (in_library or SCRIPT in kinds))
            or (bool(kinds & {SCRIPT, SIDE_SCRIPT}) and text.startswith("ReferenceError"))
            or _LOAD_FAILURE.search(text) is not None
        )

    def _record(self, kind: Kind, message: str, site: str, detail: str) -> None:
        if self._is_starting:
            self.troubles.append(message)
        key = f"{_UNIQUE_PARTS.sub('#', message)} {site}".strip()
        self.add(Fault(kind, key, message or "An error without a message.", detail=detail))

    def _site(self, frames: Sequence[Frame]) -> str:
        """Where it happened, in terms that outlast an edit or a new build."""
        if not frames:
            return ""
        name, url, _ = frames[0]
        name = name.partition(" [")[0].rpartition(".")[2]
        script = urlsplit(url).path.rpartition("/")[2]
        script = _BUNDLE_HASH.sub("", script) if script.endswith("js") else ""
        return f"@ {script}:{name if len(name) > LONGEST_MINIFIED_NAME else ''}"

    def _relative(self, text: str) -> str:
        return text.replace(self._origin, "")


def _text_of(value: Json) -> str:
    """Of one of the browser's remote objects."""
    fields = value.get("preview", {}).get("properties", ())
    if value.get("className") == "Object" and fields:
        return "{" + ", ".join(f"{field['name']}: {field.get('value')}" for field in fields) + "}"
    text = str(value.get("description", value.get("value", value["type"])))
    return text.encode(errors="replace").decode()


def _frames_in(stack: str) -> list[Frame]:
    return [(name, url, int(line)) for name, url, line in _FRAME.findall(stack)]


def _frames_of(event: Json) -> list[Frame]:
    calls = event.get("stackTrace", {}).get("callFrames", ())
    return [(call["functionName"], call["url"], call["lineNumber"] + 1) for call in calls]
