"""A browser tab with the probe in it: loads the app, gets it into XR, and passes on steps."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from playprobe.core.errors import TargetError
from playprobe.core.geometry import Point
from playprobe.worlds.webxr.coverage import CodeCoverage, Reading
from playprobe.worlds.webxr.journal import SCRIPT, Journal, Json
from playprobe.worlds.webxr.mirrors import Mirrors
from playprobe.worlds.webxr.options import WebXROptions
from playprobe.worlds.webxr.sweep import PATCHES, Soundings, Sweep
from playprobe.worlds.webxr.traffic import Traffic, origin_of

T = TypeVar("T")

_STEPS_TO_ENTER = 300
_WARM_UP_STEPS = 3
_ROUNDS_OF_LOADS = 20
_LINES_KEPT = 1000
_STUCK_AT = {
    "nothing": (
        "it shows no three.js, A-Frame or Babylon.js scene and started no XR session. If it needs "
        "a build, give the built app; if a button starts it, add --set click=SELECTOR"
    ),
    "renderer": "it never started an XR session. If a button does that, add --set click=SELECTOR",
    "flat": "it has no XR mode, and without one a page needs a perspective camera to be played",
    "session": "it started an XR session but never drew a scene in it",
    "foreign": "it started an XR session but never drew with WebGL in it",
    "startup": "its start-up script {problem}",
    "refused": "it requires {features}, which the headset emulator lacks",
}


class CrashError(Exception):
    """The page is gone."""


@dataclass(frozen=True)
class App:
    target: str
    url: str
    options: WebXROptions
    mirrors: Mirrors
    coverage: CodeCoverage
    soundings: Soundings = field(default_factory=Soundings)
    log: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))


class Tab:
    _context: BrowserContext | None = None
    _page: Page
    _session: CDPSession
    _traffic: Traffic

    def __init__(self, app: App) -> None:
        self.journal = Journal(origin_of(app.url), app.log)
        self.loads = 0
        self._app = app
        self._crashed = asyncio.Event()
        self._probe: str | None = None
        self._sweep: Sweep | None = None

    async def open(self, browser: Browser, emulator: str) -> None:
        options = self._app.options
        self._context = await browser.new_context(
            viewport={"width": 640, "height": 400},
            service_workers="block",
            accept_downloads=False,
            ignore_https_errors=options.self_signed,
            locale="en-US",
            timezone_id="UTC",
        )
        self._page = await self._context.new_page()
        self._page.on("crash", lambda _: self._crashed.set())
        session = self._session = await self._context.new_cdp_session(self._page)
        session.on("Runtime.exceptionThrown", self.journal.on_exception)
        session.on("Runtime.consoleAPICalled", self.journal.on_console)
        self._traffic = Traffic(
            session, self._app.url, self._app.mirrors, self.journal, offline=options.offline
        )
        await asyncio.gather(
            self._traffic.start(),
            self._app.coverage.start(session),
            session.send("Runtime.enable"),
            session.send("Page.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": emulator}),
        )

    async def start(self, probe: str) -> Json:
        """Load the page afresh and get it into XR. Returns the probe's first report."""
        seconds = self._app.options.load_timeout
        try:
            report = await self._within(seconds, self._start(probe))
            return await self._within(seconds, self._begin_play(report))
        except TimeoutError as error:
            problem = f"it did not start within {seconds:g} s. If it is slow, raise load_timeout"
            raise self._failure(problem) from error
        except CrashError as error:
            raise self._failure("the page crashed while it started") from error

    async def step(self, command: Json) -> list[Json]:
        """The probe's reports. Raises TimeoutError if the page hangs, and CrashError."""
        seconds = self._app.options.hang_timeout
        name = command.get("aimAt") or command.get("pressOn")
        if self._sweep and name in PATCHES:
            swept = await self._sweep.use(name) if "pressOn" in command else {}
            *earlier, last = await self._within(seconds, self._step({}))
            return [*earlier, {**last, "ready": [name], **swept}]
        *earlier, last = await self._within(seconds, self._step(command))
        if any(report.get("used") for report in (*earlier, last)):
            last = {**last, "novelty": (await self._within(seconds, self._count())).novelty}
        return [*earlier, last]

    async def photograph(self) -> str:
        with suppress(TimeoutError, CrashError, TargetError):
            return str(await self._within(self._app.options.load_timeout, self._call("photograph")))
        return ""

    async def count_code(self) -> None:
        with suppress(TimeoutError, CrashError):
            await self._within(self._app.options.load_timeout, self._count())

    async def close(self) -> None:
        if self._context:
            with suppress(Error):
                await self._context.close()

    async def _within(self, seconds: float, work: Awaitable[T]) -> T:
        task, crash = asyncio.ensure_future(work), asyncio.create_task(self._crashed.wait())
        try:
            while not (
                await asyncio.wait([task, crash], timeout=seconds, return_when="FIRST_COMPLETED")
            )[0]:
                if not self._traffic.answering:
                    raise TimeoutError
            if not task.done():
                raise CrashError
            return task.result()
        except Error as error:
            raise CrashError(error.message) from error
        finally:
            task.cancel()
            crash.cancel()

    async def _call(self, command: str, argument: object = None) -> Any:
        # One string crosses the wire much faster than the object that it spells.
        call = f"__playprobe.{command}({json.dumps(argument)})"
        expression = f"(async () => JSON.stringify((await {call}) ?? null))()"
        answer = await self._session.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True}
        )
        if "exceptionDetails" in answer:
            cause = answer["result"].get("description", "")
            raise TargetError(f"{self._app.target}: Playprobe could not read the page. {cause}")
        return json.loads(answer["result"]["value"])

    async def _settle(self) -> bool:
        """Let loads end, and those that they start. Says whether there were any."""
        rounds = 0
        while rounds < _ROUNDS_OF_LOADS and await self._traffic.settle():
            await self._call("settle")
            rounds += 1
        self.journal.loads_settled()
        return rounds > 0

    async def _step(self, command: Json) -> list[Json]:
        reports = [await self._call("step", command)]
        if await self._settle():
            reports.append(await self._call("look"))
        return reports

    async def _count(self) -> Reading:
        return await self._app.coverage.collect(self._session, self._page)

    async def _cast(self, rays: list[Point]) -> tuple[Reading, bool]:
        async def cast() -> tuple[Reading, bool]:
            erred = await self._call("castRays", rays)
            await self._settle()
            return await self._count(), erred

        return await self._within(self._app.options.hang_timeout, cast())

    async def _begin_play(self, report: Json) -> Json:
        """What ran at the start is counted now, so that it is no novelty of the first use."""
        self._sweep = None
        if not report.get("isBlind"):
            await self._count()
            return report
        if self._app.options.avoid:
            raise self._failure(
                "its scene cannot be read, so `avoid` could not be kept. Leave that option out"
            )
        degrees = self._app.options.sweep_degrees
        self._sweep = Sweep(self._cast, degrees, self._app.soundings, await self._count())
        return self._sweep.first_report(report)

    async def _wipe(self) -> None:
        """Forget the last load. The browser's caches stay, which makes the next one fast."""
        session = self._session
        await session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": self._probe})
        await self._call("leave")
        # Leaving first keeps the app from storing anything on its way out.
        await self._page.goto("about:blank")
        everything = {"origin": origin_of(self._app.url), "storageTypes": "all"}
        await session.send("Storage.clearDataForOrigin", everything)
        await self._page.context.clear_cookies()
        await self._session.send("Runtime.discardConsoleEntries")

    async def _start(self, probe: str) -> Json:
        if self.loads:
            await self._wipe()
        self.loads += 1
        self.journal.restart()
        self._app.coverage.restart()
        self._traffic.restart()
        added = await self._session.send("Page.addScriptToEvaluateOnNewDocument", {"source": probe})
        self._probe = added["identifier"]
        await self._navigate()
        for _ in range(_STEPS_TO_ENTER):
            try:
                await self._settle()
                if (progress := await self._call("enter")) is None:
                    break
            except Error as error:
                # The page may forward to another of the same site.
                if not any(word in error.message for word in ("navigated", "context")):
                    raise
                await self._page.wait_for_load_state("domcontentloaded")
                progress = {"stage": "nothing"}
        else:
            raise self._failure(_STUCK_AT[progress["stage"]].format_map(progress))
        # A step back in the history cannot be called off, and would leave the page.
        await self._session.send("Page.resetNavigationHistory")
        for step in range(1, _WARM_UP_STEPS + 1):
            await self._settle()
            await self._call("warmUp", step == _WARM_UP_STEPS)
        await self._settle()
        self.journal.end_start()
        report: Json = await self._call("look")
        return report

    async def _navigate(self) -> None:
        try:
            response = await self._page.goto(
                self._app.url, wait_until="domcontentloaded", timeout=0
            )
        except Error as error:
            if detour := self._traffic.detour:
                problem = f"it forwards to another origin. Test that address instead: {detour}"
            elif "ERR_CERT" in error.message:
                problem = (
                    "its certificate is not trusted. If it is yours, add --set self_signed=true"
                )
            else:
                cause = error.message.splitlines()[0].removeprefix("Page.goto: ").split(" at ")[0]
                problem = f"it did not load ({cause}). Check the address and the server"
            raise TargetError(f"{self._app.target}: {problem}.") from error
        if response and not response.ok:
            raise TargetError(f"{self._app.target}: the server answered {response.status}.")
        if not await self._page.evaluate("isSecureContext"):
            raise TargetError(f"{self._app.target}: WebXR needs https, or http on localhost.")

    def _failure(self, problem: str) -> TargetError:
        self.journal.end_start()
        lines = [f"{self._app.target}: {problem}."]
        lines += [f"  The page said: {text}" for text in dict.fromkeys(self.journal.troubles[:3])]
        lines += [f"  {failure}" for failure in self._app.mirrors.failures.values()]
        # A page may also wait for ever for a font or a model.
        missing = self.journal.unavailable
        urls = [url for url, kind in missing.items() if kind == SCRIPT] or list(missing)
        lines += [f"  {url} did not load. Add --set map={url}=FILE." for url in urls[:3]]
        return TargetError("\n".join(lines))
