import functools
import ssl
import threading
from contextlib import ExitStack, closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from playprobe.cli.main import cli
from playprobe.findings import triage
from playprobe.worlds.webxr import KIND, world
from playprobe.worlds.webxr.chromium import Chromium
from tests.worlds.webxr.apps import BUILD, Tester, aframe_page, three_page


@pytest.fixture(scope="module", autouse=True)
def local_packages(tmp_path_factory):
    """No test fetches anything, nor touches the user's cache."""
    assert (BUILD / "packages").is_dir(), "run `make -C tests/npm` first"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYPROBE_PACKAGES", str(BUILD / "packages"))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        patch.setenv("npm_config_offline", "true")
        yield


@pytest.fixture(scope="module", autouse=True)
def confirmed_once():
    """Each replay reloads the page. That findings get three is tested on quicker worlds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(triage, "_REPLAYS", 1)
        yield


class _LentChromium(Chromium):
    def close(self):
        for context in self._browser.contexts if self._browser else ():
            self.run(context.close())


@pytest.fixture(scope="module", autouse=True)
def shared_browser():
    """A module's worlds take turns in one browser. Each still has a profile of its own."""
    browsers = {}

    def lend(options, host):
        if (key := (options.browser, options.offline, host)) not in browsers:
            browsers[key] = _LentChromium(options, host)
        return browsers[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(world, "Chromium", lend)
        yield
    for browser in browsers.values():
        Chromium.close(browser)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run the command line in a scratch folder, and in this process so as to share its browser."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        words = list(map(str, arguments))
        return CliRunner().invoke(cli, words, env={"COLUMNS": "200"}, catch_exceptions=False)

    return run


@pytest.fixture
def launch():
    """Open a target, offline, and reset it."""
    with ExitStack() as stack:

        def open_target(target, **options):
            opened = KIND.open(str(target), KIND.options(offline=True, **options))
            stack.enter_context(closing(opened)).reset(0)
            return Tester(opened)

        yield open_target


@pytest.fixture
def three(launch, tmp_path):
    return lambda script, **options: launch(three_page(tmp_path, script), **options)


@pytest.fixture
def page(launch, tmp_path):
    """Open a page that has no engine."""

    def open_page(body, **options):
        (tmp_path / "index.html").write_text(f"<!doctype html><body>{body}")
        return launch(tmp_path, **options)

    return open_page


@pytest.fixture
def aframe(launch, tmp_path):
    def open_scene(entities, script="", **options):
        return launch(aframe_page(tmp_path, entities, script), **options)

    return open_scene


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.login not in (None, self.headers["Authorization"]):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="staging"')
            self.end_headers()
        elif self.path.startswith("/forward/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/forward/"))
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Serve a folder on loopback. The server keeps the paths asked for in `requests`."""
    with ExitStack() as stack:

        def start(folder, certificate=None):
            handler = functools.partial(_Handler, directory=folder)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            server.requests, server.login = [], None
            if certificate:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(certificate)
                server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start
