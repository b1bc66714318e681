"""Unmodified WebXR apps and browser games, played in headless Chromium with an emulated headset."""

import importlib.util
import os
import shutil
from pathlib import Path

from playprobe.core.errors import install_command, require
from playprobe.core.world import Need, World, WorldKind
from playprobe.worlds.webxr.ar.options import AROptions
from playprobe.worlds.webxr.startup import startup_values

GET_A_BROWSER = (
    "Install Chromium (apt install chromium, or playwright install chromium), "
    "or name a Chrome or Edge with --set browser=PATH."
)
_BROWSERS = (
    # It has no windows to keep up, so it loads a page in two thirds of the time.
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
)
_ON_MACOS = "Chromium", "Google Chrome", "Microsoft Edge"
_ON_WINDOWS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser() -> str | None:
    folders = Path("/Applications"), Path("~/Applications").expanduser()
    apps = [
        folder / f"{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS for folder in folders
    ]
    roots = [*filter(None, map(os.getenv, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))]
    programs = [Path(root, name) for name in _ON_WINDOWS for root in roots]
    return next(filter(None, map(shutil.which, map(str, (*_BROWSERS, *apps, *programs)))), None)


def _accepts(target: str) -> bool:
    if "://" in target:
        return target.lower().startswith(("http://", "https://"))
    path = target.partition("?")[0]
    return path.lower().endswith((".html", ".htm")) or any(Path(path).glob("*.html"))


def _open(target: str, options: AROptions) -> World:
    require("playwright", "webxr")
    from playprobe.worlds.webxr.ar.world import ARWorld

    return ARWorld(target, options)


def _needs() -> list[Need]:
    import platformdirs

    from playprobe.worlds.webxr.packages import IWER, Packages

    has_playwright = importlib.util.find_spec("playwright") is not None
    downloads = (
        os.getenv("PLAYWRIGHT_BROWSERS_PATH") or platformdirs.user_cache_path() / "ms-playwright"
    )
    downloaded = any(Path(downloads).glob("chromium*"))
    has_emulator = Packages().is_at_hand(*IWER) or shutil.which("npm") is not None
    return [
        Need("Playwright", has_playwright, install_command("webxr")),
        Need("Chromium", downloaded or find_browser() is not None, GET_A_BROWSER),
        Need("npm, or the headset emulator that it fetches", has_emulator, Packages.remedy(*IWER)),
    ]


KIND = WorldKind(
    targets="a WebXR app or a browser game (an .html file, its folder, or an http(s) URL)",
    accepts=_accepts,
    options=AROptions,
    open=_open,
    extra="webxr",
    set_up=lambda target: "playwright install --with-deps chromium",
    needs=_needs,
    secrets=lambda options: startup_values(options.startup),
)
