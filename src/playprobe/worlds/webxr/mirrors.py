"""Answers for the URLs of other hosts, from the user's files or from npm packages."""

import json
import mimetypes
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from playprobe.core.errors import InputError, TargetError
from playprobe.worlds.webxr.hand_models import controller, posed_hand, tracked_hand
from playprobe.worlds.webxr.options import WebXROptions
from playprobe.worlds.webxr.packages import Packages

_NAME = r"(?P<name>(?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*)"
_VERSION = r"(?P<version>\d+(?:\.\d+){0,2}(?:-[\w.]+)?|latest)"
_NPM_CDN = re.compile(
    rf"https?://(?:(?:www\.)?unpkg\.com|(?:cdn|fastly)\.jsdelivr\.net/npm)/{_NAME}"
    rf"(?:@(?P<range>[~^]|%5E)?{_VERSION}(?:\.x)*)?(?:/(?P<path>.*))?"
)
_GITHUB_CDN = re.compile(
    rf"https?://(?:cdn\.jsdelivr\.net/gh|(?:cdn\.)?rawgit\.com)/[\w-]+/(?=aframe-){_NAME}"
    rf"[@/]v?{_VERSION}/(?P<path>.*)"
)
_CDNJS_THREE = re.compile(
    r"https?://cdnjs\.cloudflare\.com/ajax/libs/three\.js/(?:r|0\.)?(\d+)(?:\.\d+)?/(.+)"
)
_THREE_FONT = re.compile(r"https?://threejs\.org/(examples/fonts/.+)")
_THREE_WITH_FONTS = "0.160.0"
_AFRAME = re.compile(
    r"https?://aframe\.io/releases/(\d+\.\d+\.\d+)/aframe(\.module)?(?:\.min)?\.js"
)
_BABYLON = re.compile(
    r"https?://(?:cdn|preview)\.babylonjs\.com/(?:v([\d.]+)/)?"
    r"(?:(gui|loaders|materialsLibrary)/)?(babylon[\w.]*\.js)"
)
_PROFILES = re.compile(
    r"https://immersive-web\.github\.io/webxr-input-profiles/packages/viewer/"
    r"(dist/profiles/.+\.json)"
)
_HAND_MODEL = re.compile(r"https?://cdn\.aframe\.io/controllers/(oculus-)?hands/[\w/]+\.glb")
_CONTROLLER_MODEL = re.compile(r"https?://cdn\.aframe\.io/controllers/(oculus|meta)/[\w-]+\.glb")
_AFRAME_FOR_OLD_PAGES = "1.8.0"
_MEDIA_TYPES = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), "text/javascript; charset=utf-8"),
    **dict.fromkeys((".html", ".htm"), "text/html"),
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


class Answer(NamedTuple):
    body: bytes
    media_type: str
    note: str = ""


class _Published(NamedTuple):
    name: str
    version: str
    path: str
    note: str = ""


def media_type(path: Path) -> str:
    """A browser refuses these with a wrong type, and Windows' registry often has one."""
    if kind := _MEDIA_TYPES.get(path.suffix.lower()):
        return kind
    return mimetypes.guess_type(path)[0] or "application/octet-stream"


def file_within(folder: Path, path: str) -> Path | None:
    """The file that the path of a URL names. Hidden files and the way up are never given."""
    parts = [part for part in re.split(r"[/\\]", unquote(path)) if part]
    if any(part.startswith(".") or ":" in part or "\0" in part for part in parts):
        return None
    file = folder.joinpath(*parts)
    return file if file.is_file() else None


class Mirrors:
    def __init__(self, options: WebXROptions, packages: Packages) -> None:
        self.failures: dict[tuple[str, str], str] = {}
        """Why each package that could not be had could not."""
        self.out_of_reach: set[str] = set()
        """URLs that failed to connect, and are answered as if offline."""
        self._offline = options.offline
        self._packages = packages
        pairs = (mapping.rpartition("=") for mapping in sorted(options.map, key=len, reverse=True))
        self._mapped = {url: Path(path).expanduser() for url, _, path in pairs}
        for url, path in self._mapped.items():
            if not path.exists():
                raise InputError(f"{path}: no such file or folder to map {url} to. Check the path.")

    def answer(self, url: str) -> Answer | None:
        bare = re.sub(r"[?#].*", "", url)
        for prefix, path in self._mapped.items():
            if path.is_file() and prefix in (url, bare):
                return Answer(path.read_bytes(), media_type(path))
            if bare.startswith(prefix) and (file := file_within(path, bare.removeprefix(prefix))):
                return Answer(file.read_bytes(), media_type(file))
        if not (self._offline or url in self.out_of_reach):
            return None
        if hand := _HAND_MODEL.fullmatch(bare):
            return Answer(tracked_hand() if hand[1] else posed_hand(), "model/gltf+json")
        if _CONTROLLER_MODEL.fullmatch(bare):
            return Answer(controller(), "model/gltf+json")
        if (published := _published_as(bare)) and (file := self._file_of(published)):
            return Answer(file.read_bytes(), media_type(file), published.note)
        return None

    def _file_of(self, published: _Published) -> Path | None:
        name, version, path, _ = published
        if (name, version) in self.failures:
            return None
        try:
            folder = self._packages.get(name, version)
        except TargetError as error:
            self.failures[name, version] = str(error)
            return None
        if not path:
            manifest = json.loads((folder / "package.json").read_bytes())
            entries = (manifest.get(field) for field in ("unpkg", "jsdelivr", "browser", "main"))
            path = next((entry for entry in entries if isinstance(entry, str)), "index.js")
        # CDNs minify on demand, and some A-Frame releases have only their master build.
        unversioned = re.sub(r"aframe-v[\d.]+\d", "aframe-master", path)
        names = (path.removeprefix("./"), path.replace(".min.", "."), unversioned)
        return next(filter(None, (file_within(folder, name) for name in names)), None)


def has_stand_in(url: str) -> bool:
    bare = re.sub(r"[?#].*", "", url)
    is_model = _HAND_MODEL.fullmatch(bare) or _CONTROLLER_MODEL.fullmatch(bare)
    return bool(is_model or _published_as(bare))


def _published_as(url: str) -> _Published | None:
    """The file of an npm package that a well-known CDN serves at a URL."""
    if found := _NPM_CDN.fullmatch(url) or _GITHUB_CDN.fullmatch(url):
        version = found["version"] or "latest"
        if sign := found.groupdict().get("range"):
            fixed_parts = 2 if sign == "~" or version.startswith("0.") else 1
            version = ".".join(version.split(".")[:fixed_parts])
        return _Published(found["name"], version, found["path"] or "")
    if found := _CDNJS_THREE.fullmatch(url):
        return _Published("three", f"0.{found[1]}.0", f"build/{found[2]}")
    if found := _THREE_FONT.fullmatch(url):
        return _Published("three", _THREE_WITH_FONTS, found[1])
    if found := _BABYLON.fullmatch(url):
        part = f"-{found[2].removesuffix('Library')}" if found[2] else ""
        return _Published(f"babylonjs{part}", found[1] or "latest", found[3])
    if found := _PROFILES.fullmatch(url):
        return _Published("@webxr-input-profiles/assets", "1.0", found[1])
    if found := _AFRAME.fullmatch(url):
        version, note = found[1], ""
        if version.startswith("0."):
            note = f"A-Frame {version} predates WebXR, so {_AFRAME_FOR_OLD_PAGES} stands in for it."
            version = _AFRAME_FOR_OLD_PAGES
        return _Published("aframe", version, f"dist/aframe-v{version}{found[2] or ''}.min.js", note)
    return None
