"""Runs Chromium from a thread of its own, so that a call into a hung page can be given up."""

import asyncio
import shutil
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Playwright, async_playwright

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.webxr import GET_A_BROWSER, find_browser
from playprobe.worlds.webxr.options import WebXROptions

T = TypeVar("T")

_UNWANTED_FEATURES = (
    # A new process or frame for each load would compile the app's scripts anew at every reset.
    "BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess",
    # The browser's own pages, which nobody sees.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton",
    # This list replaces Playwright's, which keeps the browser from making requests of its own.
    "AimEnabled,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,MediaRouter,OptimizationHints",
    "NetworkTimeServiceQuerying,PaintHolding,PreconnectToSearch,DestroyProfileOnBrowserClose",
)
_FLAGS = (
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-site-isolation-trials",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-quic",
    "--disable-background-networking",
    "--autoplay-policy=no-user-gesture-required",
    "--block-new-web-contents",
)
_CLOSE_SECONDS = 10


class Chromium:
    def __init__(self, options: WebXROptions, host: str) -> None:
        self._executable = shutil.which(options.browser) if options.browser else find_browser()
        if options.browser and not self._executable:
            raise InputError(f"{options.browser}: no such program. {GET_A_BROWSER}")
        # This also stops what is never seen as a request of the page, such as a web socket.
        self._fence = [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}"] * options.offline
        self._playwright: asyncio.Future[Playwright] | None = None
        self._browser: Browser | None = None
        self._loop = asyncio.new_event_loop()
        # After a hang or Ctrl-C, calls that nobody waits for any more fail with the page.
        self._loop.set_exception_handler(lambda _loop, _context: None)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except Error as error:
            raise TargetError(f"The browser is gone: {error.message.splitlines()[0]}") from error
        finally:
            future.cancel()

    async def browser(self) -> Browser:
        """Started on first use, and again if it has died."""
        if self._browser is None or not self._browser.is_connected():
            self._playwright = self._playwright or asyncio.create_task(async_playwright().start())
            playwright = await asyncio.shield(self._playwright)
            try:
                self._browser = await playwright.chromium.launch(
                    executable_path=self._executable,
                    args=[*_FLAGS, *self._fence],
                    # The run still needs the browser after Ctrl-C, and closes it itself.
                    handle_sigint=False,
                )
            except Error as error:
                cause = error.message.splitlines()[0]
                raise TargetError(
                    f"The browser did not start ({cause}). {GET_A_BROWSER}"
                ) from error
        return self._browser

    def close(self) -> None:
        try:
            # What is left ends with Playwright's driver, which ends with this process.
            with suppress(Exception):
                self.run(asyncio.wait_for(self._stop(), _CLOSE_SECONDS))
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _stop(self) -> None:
        if self._playwright:
            await (await self._playwright).stop()
