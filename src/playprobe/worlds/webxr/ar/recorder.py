"""Serves an app on loopback with a recorder in it, and gathers the poses and taps that it sends."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from pydantic import ValidationError

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE
from playprobe.worlds.webxr.ar.options import AROptions, RoomName
from playprobe.worlds.webxr.ar.tracks import Recorded
from playprobe.worlds.webxr.ar.venue import Venue
from playprobe.worlds.webxr.packages import Packages
from playprobe.worlds.webxr.scripts import bundle, emulator_script
from playprobe.worlds.webxr.site import address_of

_OWN_PATH = "/__playprobe__/recorder.js"
_TOP_OF_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->)*(?:<!doctype[^>]*>)?", re.I | re.S)
_LARGEST_BATCH = 10 * MEGABYTE
_ANSWER_SECONDS = 60


class _Batch(Recorded):
    done: bool = False


class Recorder(ThreadingHTTPServer):
    def __init__(self, app: str, port: int, room: RoomName | None, *, is_local: bool) -> None:
        self.recorded = Recorded(room=room, poses=[])
        self.done = threading.Event()
        """Set once the XR session has ended."""
        self.app = urlsplit(app)
        self.opener = build_opener(*[ProxyHandler({})] * is_local)
        self.script = _script(room).encode()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"Port {port}: {error.strerror}. Choose another --port.") from error

    @property
    def address(self) -> str:
        return self.app._replace(scheme="http", netloc=f"localhost:{self.server_port}").geturl()

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser drops connections that it no longer needs."""


@contextmanager
def recording(target: str, port: int, room: RoomName | None) -> Iterator[Recorder]:
    """With a room the device is emulated in it, and without one it is the browser's own."""
    with (
        address_of(target) as app,
        Recorder(app, port, room, is_local="://" not in target) as recorder,
    ):
        threading.Thread(target=recorder.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield recorder
        finally:
            recorder.shutdown()


def _script(room: RoomName | None) -> str:
    settings = {"address": _OWN_PATH, "emulates": room is not None}
    if room is None:
        return bundle(settings, "ar/recorder.js")
    venue = Venue(AROptions(room=room, path="still"), None).for_page(with_mesh=True)
    script = bundle({**settings, "ar": venue}, "ar/steering.js", "ar/recorder.js")
    return f"{emulator_script(Packages())}\n{script}"


class _Handler(BaseHTTPRequestHandler):
    server: Recorder

    def do_GET(self) -> None:
        if not self._is_from_here():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == _OWN_PATH:
            self._answer("text/javascript; charset=utf-8", self.server.script)
        else:
            self._pass_on()

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if not (self._is_from_here() and self.path == _OWN_PATH and 0 < length < _LARGEST_BATCH):
            return self.send_error(HTTPStatus.FORBIDDEN)
        try:
            batch = _Batch.model_validate_json(self.rfile.read(length))
        except ValidationError:
            return self.send_error(HTTPStatus.BAD_REQUEST)
        recorded = self.server.recorded
        # The clock starts anew if the page is reloaded, and so does the recording.
        if batch.poses and recorded.poses and batch.poses[0][0] < recorded.poses[-1][0]:
            recorded.poses, recorded.taps = [], []
        recorded.poses += batch.poses
        recorded.taps += batch.taps
        self._answer("text/plain", b"")
        if batch.done:
            self.server.done.set()
        return None

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _is_from_here(self) -> bool:
        """Other sites that are open in the browser may neither read the app nor add poses."""
        host = self.headers.get("Host", "")
        is_own = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        return is_own and host.split(":")[0] in ("localhost", "127.0.0.1") and self.path[0] == "/"

    def _pass_on(self) -> None:
        app = self.server.app
        url = f"{app.scheme}://{app.netloc}{self.path}"
        try:
            with self.server.opener.open(url, timeout=_ANSWER_SECONDS) as response:
                kind, body = response.headers.get("Content-Type", ""), response.read()
        except HTTPError as error:
            return self.send_error(error.code)
        except OSError as error:
            return self.send_error(HTTPStatus.BAD_GATEWAY, explain=f"{url}: {error}")
        if kind.startswith("text/html"):
            tag = f'<script src="{_OWN_PATH}"></script>'.encode()
            body = _TOP_OF_PAGE.sub(lambda top: top[0] + tag, body, count=1)
        return self._answer(kind, body)

    def _answer(self, kind: str, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
