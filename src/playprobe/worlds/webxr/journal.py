"""Turns what the browser logs into incidents, and keeps apart what is not the app's fault."""

import re
from collections import deque
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Page

from playprobe.core.incident import Fault, Incident, Note
from playprobe.core.secrets import Secrets
from playprobe.worlds.webxr.coverage import CodeCoverage
from playprobe.worlds.webxr.errors import (
    Frame,
    Json,
    PageError,
    from_console,
    from_exception,
    split,
    text_of,
)
from playprobe.worlds.webxr.excuses import SCRIPT, Excuse, Excuses
from playprobe.worlds.webxr.identity import former_key, key_of

__all__ = ["SCRIPT", "Journal", "Json"]

_SIGNAL = "playprobe:"
_LONGEST_MESSAGE = 300
_FRAMES_SHOWN = 8
_MOST_REMARKS_IN_A_STEP = 100
_MOST_DOUBTS = 10


class Journal:
    def __init__(
        self,
        origin: str,
        coverage: CodeCoverage,
        secrets: Secrets,
        log: deque[str],
        doubts: list[str],
    ) -> None:
        """`log` gets what the page prints that is no error, and `doubts` what forbids a pass."""
        self.beats = 0
        """How often the probe has said that it is getting on."""
        self._origin = origin
        self._coverage = coverage
        self._sources = coverage.sources
        self._secrets = secrets
        self._log = log
        self._doubts = doubts
        self.restart()

    def restart(self) -> None:
        self.troubles: list[str] = []
        """The first errors, whoever's fault they are, to tell why a page did not start."""
        self.is_starting = True
        self._excuses = Excuses(self._sources)
        self._incidents: dict[Incident, None] = {}
        self._noted: set[str] = set()
        self._errors: dict[PageError, None] = {}
        self._judged: dict[PageError, Fault | None] = {}
        self._failed_url = ""
        self._module_failed = False

    @property
    def unavailable(self) -> dict[str, str]:
        """The URLs that were blocked or out of reach, each with its kind."""
        return self._excuses.unavailable

    @property
    def has_faults(self) -> bool:
        self._judge_all()
        return any(isinstance(incident, Fault) for incident in self._incidents)

    async def settle(self, session: CDPSession, page: Page) -> None:
        """Read the scripts that the latest errors lie in."""
        stacks = [[frame.url for frame in error.stack] for error in self._errors]
        for url in sorted({url for stack in stacks for url in self._sources.to_blame(stack)}):
            await self._sources.read(session, page, url)

    def end_start(self) -> None:
        """Errors at the start are judged now, so that it matters not when a script failed."""
        self._judge_all()
        if self._module_failed and (scripts := self._excuses.blocked(SCRIPT)):
            self._doubt("A module of the app never ran", scripts[0])
        self.is_starting = False

    def drain(self) -> list[Incident]:
        self._judge_all()
        incidents, self._incidents = list(self._incidents), {}
        return incidents

    def add(self, incident: Incident) -> None:
        if isinstance(incident, Fault) or len(self._incidents) < _MOST_REMARKS_IN_A_STEP:
            self._incidents[incident] = None

    def note(self, message: str) -> None:
        if message not in self._noted and len(self._noted) < _MOST_REMARKS_IN_A_STEP:
            self._noted.add(message)
            self._incidents[Note(message)] = None

    def refused(self, url: str, kind: str, why: str) -> None:
        self.unavailable[url] = kind
        self.note(f"{self._tidy(url.partition('?')[0])} {why}.")

    def replaced(self, url: str, note: str) -> None:
        """Another version of a library stands in for the one that the page asked for."""
        self._excuses.replaced = url
        self.note(note)

    def on_exception(self, event: Json) -> None:
        self._hear(from_exception(event["exceptionDetails"]))

    def on_console(self, event: Json) -> None:
        words = [*map(text_of, event["args"])]
        text = re.sub(r"%[csodO] ?", "", " ".join(words))
        if event["type"] in ("error", "assert"):
            self._hear(from_console(text, event))
        elif event["type"] == "debug" and text.startswith(_SIGNAL):
            self._on_signal(words[0].removeprefix(_SIGNAL), " ".join(words[1:]))
        else:
            self._log.append(self._tidy(text))

    def on_browser_log(self, event: Json) -> None:
        """A module of the wrong type fails with no exception, as when a server sends its index."""
        entry = event["entry"]
        if entry["level"] == "error" and entry["text"].startswith("Failed to load module script"):
            self.on_missing(entry.get("url", ""), "it is not served as JavaScript")

    def on_missing(self, url: str, why: str) -> None:
        """One of the app's own requests failed."""
        if not urlsplit(url).path.endswith("/favicon.ico"):
            text = f"Failed to load {url.partition('?')[0]}: {why}"
            self._hear(PageError("logged", text, (), ()))

    def _on_signal(self, what: str, detail: str) -> None:
        """See probe/signals.js."""
        match what:
            case "beat":
                self.beats += 1
            case "failing":
                self._failed_url = detail.partition("#")[0]
            case "lacks":
                self._excuses.lacked.add(detail)
            case "module failed":
                self._module_failed = True
            case "handled":
                text, stack = split(detail)
                self._coverage.handled(PageError("rejected", text, stack, stack))
            case "silenced" | "worker threw" | "worker logged":
                text, stack = split(detail)
                is_of_worker = what != "silenced"
                error = PageError("thrown", text, stack, stack, is_of_worker)
                self._hear(error._replace(how="logged") if what == "worker logged" else error)

    def _hear(self, error: PageError) -> None:
        failed_url = self._failed_url if error.stack or error.reported_at else ""
        self._errors[error._replace(is_early=self.is_starting, failed_url=failed_url)] = None
        self._coverage.threw(error)

    def _judge_all(self) -> None:
        errors, self._errors = self._errors, {}
        for error in errors:
            if error not in self._judged:
                self._judged[error] = self._judge(error)
            if fault := self._judged[error]:
                self.add(fault)

    def _judge(self, error: PageError) -> Fault | None:
        message = self._tidy(error.text)
        if error.is_early:
            self.troubles.append(message)
        if excuse := self._excuses.of(error):
            self._excuse(error, message, excuse)
            return None
        frames = (f for f in error.stack or error.reported_at if not f.url.startswith(_SIGNAL))
        key = key_of(message, error, self._sources)
        former = former_key(self._tidy(error.text, hides=False), error, self._sources)
        lines = [
            *(f"at {name} (WebAssembly)" for name in error.in_wasm),
            *map(self._describe, frames),
        ]
        return Fault(
            error.kind,
            key,
            message or "An error without a message.",
            detail="\n".join(lines[:_FRAMES_SHOWN]),
            former_keys=(former,) if former != key else (),
        )

    def _excuse(self, error: PageError, message: str, excuse: Excuse) -> None:
        is_uncaught = error.how != "logged"
        stops_the_app = is_uncaught and (
            any(spot.rest for spot in error.unwound(self._sources))
            or any(spot.has_sequel for _, spot in error.spots(self._sources)[:1])
        )
        if stops_the_app and error.is_early:
            self._excuses.broke_the_start = self._excuses.broke_the_start or excuse.cause
        if not excuse.is_shown:
            self._doubt(f"'{message}' may be a bug of the app", excuse.cause, ", or may follow")
        elif stops_the_app:
            self._doubt(f"'{message}' kept some of the app's code from running", excuse.cause)
        elif excuse.cause:
            self.note(f"Not counted, since it follows from a URL that did not load: {message}")
        else:
            self.note(f"Not counted, since the emulator lacks the feature: {message}")

    def _doubt(self, what: str, url: str, link: str = ". That follows") -> None:
        url = self._tidy(url.partition("?")[0])
        if not url:
            doubt = f"{what}{link} from a feature that the emulator lacks. Test for it before use."
        elif url.startswith("/"):
            doubt = f"{what}{link} from {url}, which was not served. Test the app at a URL."
        else:
            doubt = f"{what}{link} from {url}, which did not load. Add --set map={url}=FILE."
        if doubt not in self._doubts and len(self._doubts) < _MOST_DOUBTS:
            self._doubts.append(doubt)

    def _describe(self, frame: Frame) -> str:
        """In the file that people edit, if there is a source map."""
        name, place = frame.name, f"{frame.url.replace(self._origin, '')}:{frame.line}"
        spot = self._sources.spot_at(frame.url, frame.line, frame.column)
        if spot and spot.script.is_mapped and (item := spot.script.item_at(spot.offset)):
            name, place = spot.name, f"{item.path}:{item.line}"
        return f"at {name or '?'} ({place})"

    def _tidy(self, text: str, *, hides: bool = True) -> str:
        """Secrets are hidden first, since a part of one would no longer be recognised."""
        text = text.replace(self._origin, "")
        text = self._secrets.hide(text[: 10 * _LONGEST_MESSAGE]) if hides else text
        return " ".join(text.split())[:_LONGEST_MESSAGE]
