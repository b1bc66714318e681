"""Gives a target an address: a URL has one, and a local page is served on loopback."""

import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

from playprobe.core.errors import InputError
from playprobe.worlds.webxr.links import Links, links_in
from playprobe.worlds.webxr.mirrors import file_within, media_type

WITHHELD = "Withheld"
"""The reason given with a 404 for a file that is there, outside the page's folder."""

_PROJECT_MARKS = ("package.json", ".git")
_SHUTDOWN_POLL_SECONDS = 0.02


@contextmanager
def address_of(target: str) -> Iterator[str]:
    if "://" in target:
        yield _checked(target)
        return
    path, mark, query = target.partition("?")
    page = _page_in(Path(path))
    root = _root_for(page)
    with _Server(root, page.parent) as server:
        threading.Thread(
            target=server.serve_forever, args=[_SHUTDOWN_POLL_SECONDS], daemon=True
        ).start()
        # A router inside the app expects / and not /index.html.
        path = re.sub(r"(^|/)index\.html$", r"\1", page.relative_to(root).as_posix())
        try:
            yield f"http://localhost:{server.server_port}/{quote(path)}{mark}{query}"
        finally:
            server.shutdown()


def _checked(url: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(url)).hostname and parts.port != 0:
            return url
    raise InputError(f"{url} is not a valid URL. Write it like http://localhost:5173/.")


def _page_in(path: Path) -> Path:
    if path.is_dir():
        pages = sorted(path.glob("index.html")) or sorted(path.glob("*.html"))
        if len(pages) != 1:
            names = ", ".join(page.name for page in pages[:10]) or "no .html file"
            raise InputError(f"{path} has no index.html. Name the page to test; it has {names}.")
        path = pages[0]
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    return path.resolve()


def _root_for(page: Path) -> Path:
    """As many folders up as the page's own links climb."""
    try:
        climbs = re.findall(r"(?m)^(?:\./)?((?:\.\./)+)", "\n".join(links_in(page)))
    except OSError as error:
        raise InputError(f"{page}: {error.strerror}.") from error
    levels = max((climb.count("/") for climb in climbs), default=0)
    return page.parents[min(levels, len(page.parents) - 1)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, root: Path, home: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # A link from the site's root, or one that a script makes climb past it, may start in any
        # folder above the page.
        above = [home, *home.parents]
        marked = (f for f in above if any((f / mark).exists() for mark in _PROJECT_MARKS))
        top = max(above.index(root), above.index(next(marked, home)))
        self.project = above[top]
        self.folders = [root, *above]
        self.links = Links(home, above[: top + 1])

    def handle_error(self, request: object, client_address: object) -> None:
        """The browser drops its connections at every reset."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        if file := self._send_headers():
            with file.open("rb") as content:
                shutil.copyfileobj(content, self.wfile)

    def do_HEAD(self) -> None:
        self._send_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _send_headers(self) -> Path | None:
        path = re.sub(r"/$", "/index.html", urlsplit(self.path).path)
        server = self.server
        # Another site could have its own name lead to this machine.
        if urlsplit(f"//{self.headers.get('Host', '')}").hostname not in ("localhost", "127.0.0.1"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return None
        files = [file for folder in server.folders if (file := file_within(folder, path))]
        file = next(filter(server.links.allows, files), None)
        if file is None:
            is_there = any(each.is_relative_to(server.project) for each in files)
            self.send_error(HTTPStatus.NOT_FOUND, WITHHELD if is_there else None)
            return None
        kind = media_type(file)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind + "; charset=utf-8" * (kind == "text/html"))
        self.send_header("Content-Length", str(file.stat().st_size))
        self.send_header("Cache-Control", "max-age=86400")
        self.end_headers()
        return file
