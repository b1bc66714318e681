"""A browser tab with the probe in it: loads the app, gets it into play, and passes on steps."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from playprobe.core.action import Detail
from playprobe.core.errors import TargetError
from playprobe.core.secrets import Secrets
from playprobe.worlds.webxr.coverage import CodeCoverage
from playprobe.worlds.webxr.dialogs import Dialogs
from playprobe.worlds.webxr.entrance import Entrance, problem_at
from playprobe.worlds.webxr.journal import SCRIPT, Journal, Json
from playprobe.worlds.webxr.mirrors import Mirrors
from playprobe.worlds.webxr.options import WebXROptions
from playprobe.worlds.webxr.startup import startup_values
from playprobe.worlds.webxr.traffic import Traffic, login_in, origin_of
from playprobe.worlds.webxr.watchdog import StallError, watch

T = TypeVar("T")

_STEPS_TO_ENTER = 300
_WARM_UP_STEPS = 3
_ROUNDS_OF_LOADS = 20
_LINES_KEPT = 1000
_TICKS_BETWEEN_COUNTS = 45
_MOST_TICKS_BETWEEN_COUNTS = 150
_COUNTS_OF_GRACE = 4
_TICKS_A_VAIN_COUNT_ADDS = 15
_JPEG_QUALITY = 80
_IDLE: Json = {"controls": (), "at": "", "pointer": None, "text": "", "limbs": ()}


class CrashError(Exception):
    """The page is gone."""


@dataclass(frozen=True)
class App:
    target: str
    url: str
    options: WebXROptions
    mirrors: Mirrors
    coverage: CodeCoverage
    entrance: Entrance = field(default_factory=Entrance)
    log: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))
    doubts: list[str] = field(default_factory=list)


class Tab:
    _context: BrowserContext | None = None
    _page: Page
    _session: CDPSession
    _traffic: Traffic

    def __init__(self, app: App) -> None:
        secrets = Secrets.of([app.url], startup_values(app.options.startup))
        self.journal = Journal(origin_of(app.url), app.coverage, secrets, app.log, app.doubts)
        app.coverage.sources.headers = login_in(app.url)
        self.loads = self._uncounted_ticks = self._vain_counts = 0
        self._app = app
        self._crashed = asyncio.Event()
        self._probes: dict[str, dict[str, str]] = {}
        self._dialogs = Dialogs(self.journal, app.options.avoid)
        self._call_under_way: asyncio.Future[Json | None] | None = None
        """A part of a hold, which stands still while a dialog is open."""

    async def open(self, browser: Browser, emulator: str) -> None:
        options = self._app.options
        width, height = self._app.entrance.viewport
        self._context = await browser.new_context(
            viewport={"width": width, "height": height},
            service_workers="block",
            accept_downloads=False,
            ignore_https_errors=options.self_signed,
            locale="en-US",
            timezone_id="UTC",
        )
        self._page = await self._context.new_page()
        self._page.on("crash", lambda _: self._crashed.set())
        self._page.on("dialog", self._dialogs.on_dialog)
        session = self._session = await self._context.new_cdp_session(self._page)
        session.on("Runtime.exceptionThrown", self.journal.on_exception)
        session.on("Runtime.consoleAPICalled", self.journal.on_console)
        session.on("Log.entryAdded", self.journal.on_browser_log)
        self._traffic = Traffic(
            session, self._app.url, self._app.mirrors, self.journal, offline=options.offline
        )
        await asyncio.gather(
            self._traffic.start(),
            self._app.coverage.start(session),
            session.send("Runtime.enable"),
            session.send("Page.enable"),
            session.send("Log.enable"),
            session.send("Performance.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": emulator}),
        )

    async def start(self, probe: str) -> Json:
        """Load the page afresh and get it into play. Returns the probe's first report."""
        seconds, entrance = self._app.options.load_timeout, self._app.entrance
        try:
            while (report := await self._within(seconds, self._start(probe))) is None:
                width, height = entrance.viewport
                await self._page.set_viewport_size({"width": width, "height": height})
        except TimeoutError as error:
            problem = f"it did not start within {seconds:g} s. If it is slow, raise load_timeout"
            raise self._failure(problem) from error
        except CrashError as error:
            raise self._failure("the page crashed while it started") from error
        entrance.is_known = True
        if self._app.options.avoid and report["screen"]["headset"] and not report["hasScene"]:
            raise self._failure(
                "its scene cannot be read, so `avoid` could not be kept. Leave that option out"
            )
        return report

    async def step(self, command: Json) -> list[Json]:
        """The probe's reports. Raises TimeoutError if the page hangs, and CrashError."""
        seconds = self._app.options.hang_timeout
        reports, _ = await self._answer_dialog({})
        reports += await self._within(seconds, self._step(command))
        if any(report.get("used") for report in reports):
            reports[-1] = {**reports[-1], "novelty": await self._within(seconds, self._count())}
        return reports

    async def hold(self, order: Json) -> list[Json]:
        """Like `step`, for raw controls."""
        seconds = self._app.options.hang_timeout
        reports, is_answer = await self._answer_dialog(order)
        if self._dialogs.opened.is_set():
            return reports
        order = {**order, **_IDLE} if is_answer else order
        self._dialogs.can_wait = True
        self._call_under_way = asyncio.ensure_future(self._call("hold", order))
        reports += await self._play_on()
        if self._dialogs.opened.is_set():
            return reports
        if await self._within(seconds, self._settle()):
            reports.append(await self._within(seconds, self._call("view", order)))
        self._uncounted_ticks += order["ticks"] + order["rest"]
        if order["detail"] >= Detail.SCREEN and self._is_count_due():
            reports[-1] = {**reports[-1], "novelty": await self._within(seconds, self._count())}
        return reports

    async def photograph(self) -> str:
        if not self._dialogs.opened.is_set():
            with suppress(TimeoutError, CrashError, TargetError):
                return await self._within(self._app.options.load_timeout, self._photograph())
        return ""

    async def count_code(self) -> None:
        if not self._dialogs.opened.is_set():
            with suppress(TimeoutError, CrashError):
                await self._within(self._app.options.load_timeout, self._count())

    @property
    def is_in_a_dialog(self) -> bool:
        return self._dialogs.opened.is_set()

    @property
    def is_gone(self) -> bool:
        return self._crashed.is_set()

    async def close(self) -> None:
        if self._context:
            with suppress(Error):
                await self._context.close()

    async def _within(self, seconds: float, work: Awaitable[T]) -> T:
        task, crash = asyncio.ensure_future(work), asyncio.create_task(self._crashed.wait())
        try:
            if not self.journal.is_starting:
                await watch(self._session, [task, crash], seconds, self._progress)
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
        except StallError:
            self._crashed.set()
            raise
        finally:
            task.cancel()
            crash.cancel()

    def _progress(self) -> object:
        """A download of ours counts as progress for as long as it takes."""
        return object() if self._traffic.answering else self.journal.beats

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
        await self.journal.settle(self._session, self._page)
        return rounds > 0

    async def _step(self, command: Json) -> list[Json]:
        reports = [await self._call("step", command)]
        if await self._settle():
            reports.append(await self._call("look"))
        return reports

    async def _answer_dialog(self, order: Json) -> tuple[list[Json], bool]:
        """End the hold that a dialog has stopped. Also says whether the order was its answer."""
        self._dialogs.restart()
        if not self._dialogs.opened.is_set():
            return [], False
        if order and not (order["controls"] or order["text"]):
            return [{"screen": self._dialogs.screen()}], False
        is_answer = await self._dialogs.answer(order)
        return await self._play_on(), is_answer

    async def _play_on(self) -> list[Json]:
        """Until the hold is over, or a dialog opens."""
        options, dialogs = self._app.options, self._dialogs
        can_wait = dialogs.can_wait
        while (report := await self._within(options.hang_timeout, self._end_of_call())) is None:
            await self._within(options.hang_timeout, self._settle())
            dialogs.can_wait = can_wait
            self._call_under_way = asyncio.ensure_future(self._call("carryOn"))
        if link := report.get("link"):
            return [report, await self._within(options.load_timeout, self._follow(link))]
        return [report]

    async def _end_of_call(self) -> Json | None:
        assert self._call_under_way
        call, opened = self._call_under_way, asyncio.create_task(self._dialogs.opened.wait())
        both: list[asyncio.Future[Any]] = [call, opened]
        try:
            await asyncio.wait(both, return_when="FIRST_COMPLETED")
        finally:
            opened.cancel()
            self._dialogs.can_wait = False
        return call.result() if call.done() else {"screen": self._dialogs.screen()}

    def _is_count_due(self) -> bool:
        """A reading costs as much as many frames, so it gets rarer while it brings no news."""
        least = 0 if self._app.entrance.fallback else _TICKS_BETWEEN_COUNTS
        gap = least + _TICKS_A_VAIN_COUNT_ADDS * max(0, self._vain_counts - _COUNTS_OF_GRACE)
        return self._uncounted_ticks >= min(gap, _MOST_TICKS_BETWEEN_COUNTS)

    async def _count(self) -> int:
        coverage, self._uncounted_ticks = self._app.coverage, 0
        novelty = await coverage.collect(self._session, self._page)
        self._vain_counts = 0 if coverage.has_news else self._vain_counts + 1
        return novelty

    async def _photograph(self) -> str:
        if (picture := await self._call("photograph")) is not None:
            return str(picture)
        how = {"format": "jpeg", "quality": _JPEG_QUALITY}
        await self._call("setVeil", argument=False)
        answer = await self._session.send("Page.captureScreenshot", how)
        await self._call("setVeil", argument=True)
        return str(answer["data"])

    async def _wipe(self) -> None:
        """Forget the last load. The browser's caches stay, which makes the next one fast."""
        session = self._session
        await self._call("leave")
        # Leaving first keeps the app from storing anything on its way out.
        await self._page.goto("about:blank")
        everything = {"origin": origin_of(self._app.url), "storageTypes": "all"}
        await session.send("Storage.clearDataForOrigin", everything)
        await self._page.context.clear_cookies()
        await self._session.send("Runtime.discardConsoleEntries")

    async def _plant(self, probe: str) -> None:
        """It changes only with the seed, and is large to send."""
        if probe in self._probes:
            return
        for old in self._probes.values():
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", old)
        added = await self._session.send("Page.addScriptToEvaluateOnNewDocument", {"source": probe})
        self._probes = {probe: added}

    async def _start(self, probe: str) -> Json | None:
        """None if the page must be loaded again, to be played with a fallback."""
        if self.loads:
            await self._wipe()
        self.loads += 1
        self.journal.restart()
        self._app.coverage.restart()
        self._traffic.restart()
        await self._plant(probe)
        await self._navigate()
        entrance = self._app.entrance
        if (progress := await self._enter(entrance.fallback, is_linked=False)) is None:
            return await self._begin_play()
        self.journal.end_start()
        scripts = [url for url, kind in self.journal.unavailable.items() if kind == SCRIPT]
        if entrance.fall_back(progress, scripts, has_faults=self.journal.has_faults):
            return None
        raise self._failure(problem_at(progress))

    async def _follow(self, link: str) -> Json:
        """A page that the app has led to is played as it comes, unless it is the first again."""
        await self._count()
        self._traffic.restart()
        try:
            await self._page.goto(link, wait_until="domcontentloaded", timeout=0)
        except Error:
            self.journal.note(f"{link.removeprefix(origin_of(link))} did not open as a page.")
        is_first = link == self._traffic.address
        await self._enter(
            self._app.entrance.fallback if is_first else "page", is_linked=not is_first
        )
        return {**await self._begin_play(), "isNewPage": True}

    async def _enter(self, fallback: str | None, *, is_linked: bool) -> Json | None:
        """None once the page is in play, and else how far it has come."""
        self._dialogs.restart()
        for _ in range(_STEPS_TO_ENTER):
            try:
                await self._settle()
                progress: Json | None = await self._call(
                    "enter", {"fallback": fallback, "isLinked": is_linked}
                )
            except Error as error:
                # The page may forward to another of the same site.
                if not any(word in error.message for word in ("navigated", "context")):
                    raise
                await self._page.wait_for_load_state("domcontentloaded")
                progress = {"stage": "page"}
            if progress is None or (progress.get("isFinal") and not fallback):
                break
        return progress

    async def _begin_play(self) -> Json:
        session = self._session
        # A step back in the history cannot be called off, and would leave the page.
        await session.send("Page.resetNavigationHistory")
        for step in range(1, _WARM_UP_STEPS + 1):
            await self._settle()
            await self._call("warmUp", step == _WARM_UP_STEPS)
        await self._settle()
        self.journal.end_start()
        names = (await session.send("Runtime.globalLexicalScopeNames"))["names"]
        readers = ", ".join(f"{name}: () => {name}" for name in names)
        watch = f"__playprobe.watchVariables({{{readers}}})"
        await session.send("Runtime.evaluate", {"expression": watch})
        report: Json = await self._call("view", {"detail": Detail.ENTITIES})
        # What ran at the start is counted now, so that it is no novelty of the first use.
        await self._count()
        return report

    async def _navigate(self) -> None:
        try:
            response = await self._page.goto(
                self._traffic.address, wait_until="domcontentloaded", timeout=0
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
        if self.loads == 1 and not await self._page.evaluate("isSecureContext"):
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
