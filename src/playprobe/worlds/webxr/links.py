"""Which files outside a page's folder it may have: those that it, or such a file, links to."""

import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

_TEXTS = {".html", ".htm", ".js", ".mjs", ".css", ".gltf"}
_FOR_BROWSERS = re.compile(
    r"\.(html?|[mc]?js|css|wasm|glsl|vert|frag|wgsl|png|jpe?g|gif|webp|avif|svg|ico|bmp|tga|hdr|exr"
    r"|ktx2?|dds|basis|mp[34]|ogg|wav|m4a|aac|opus|flac|webm|glb|gltf|bin|obj|mtl|fbx|dae|stl|ply"
    r"|drc|vrm|usdz|babylon|splat|ttf|otf|woff2?|fnt)(\.map)?$",
    re.IGNORECASE,
)
_PRIVATE = re.compile(r"(?i)secret|key|credential|token|passw|account|config|settings|package")
_COMMENT = r"<!--.*?-->|/\*.*?\*/|(?<![:\\\w])//[^\n]*"
_WORDS = re.compile(
    rf"""{_COMMENT}|"([^"\n]{{0,500}})"|'([^'\n]{{0,500}})'|`([^`\n]{{0,500}})`"""
    r"|(?:\b(?:src|href)=|url\()([./][^\s>)]+)",
    re.DOTALL,
)
_PATH = re.compile(r"^[\w./%@ -]+(?=$|[?#]|\$\{)|(?<=[\s(:,'])\.{0,2}/[\w./%@-]+")


def links_in(file: Path) -> Iterator[str]:
    """Each string outside the comments that may be a path, or the start of one."""
    text = file.read_text(encoding="utf-8", errors="replace")
    for found in _WORDS.finditer(text):
        words = "".join(filter(None, found.groups()))
        yield from (unquote(path) for path in _PATH.findall(words) if "." in path or "/" in path)


class Links:
    def __init__(self, home: Path, site_roots: list[Path]) -> None:
        """A link that starts with `/` may start in any of `site_roots`."""
        self._home = home
        self._site_roots = site_roots
        self._served: dict[Path, bool] = {}
        """The texts that the page has had, each with whether its links have been read."""
        self._named: dict[Path, bool] = {}
        """The files and folders that they name, each with whether a relative link does."""
        self._lock = threading.Lock()

    def allows(self, file: Path) -> bool:
        with self._lock:
            is_allowed = file.is_relative_to(self._home) or self._is_linked(file)
            if is_allowed and file.suffix.lower() in _TEXTS:
                self._served.setdefault(file, False)
            return is_allowed

    def _is_linked(self, file: Path) -> bool:
        for text in [text for text, is_read in self._served.items() if not is_read]:
            self._served[text] = True
            for link in set(links_in(text)):
                self._take(link, text.parent)
        if file.suffix == ".json":
            return self._named.get(file, False) and not _PRIVATE.search(file.name)
        # A link to a folder that holds the page would open all of the project.
        folders = (folder for folder in file.parents if not self._home.is_relative_to(folder))
        names = [file, file.with_name(file.name.removesuffix(".map")), *folders]
        return bool(_FOR_BROWSERS.search(file.name)) and any(map(self._named.__contains__, names))

    def _take(self, link: str, folder: Path) -> None:
        """A script's imports start at the script, and its other loads at the page."""
        is_relative = not link.startswith("/")
        # `../sounds/step` may be the start of `../sounds/step1.mp3`.
        start, _, end = link.rpartition("/")
        link = start if link.startswith("../") and "." not in end and start.strip("./") else link
        for base in (folder, self._home) if is_relative else self._site_roots:
            path = Path(os.path.normpath(base / link.lstrip("/")))
            self._named[path] = self._named.get(path, False) or is_relative
