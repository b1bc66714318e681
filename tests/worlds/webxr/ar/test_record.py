import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from playprobe.cli.main import cli
from playprobe.worlds.webxr import find_browser
from playprobe.worlds.webxr.ar.recorder import recording
from playprobe.worlds.webxr.packages import Packages
from playprobe.worlds.webxr.scripts import emulator_script
from tests.worlds.webxr.ar.phones import GAME, placed

BARE_APP = """<!doctype html><button onclick="start()">AR</button><script>
async function start() {
  window.session = await navigator.xr.requestSession("immersive-ar");
  const gl = document.createElement("canvas").getContext("webgl2");
  session.updateRenderState({ baseLayer: new XRWebGLLayer(session, gl) });
}</script>"""
SOME_FRAMES = """async () => {
  for (let n = 0; n < 8; n++) await new Promise(requestAnimationFrame);
}"""


@contextmanager
def recorder(*arguments):
    command = [sys.executable, "-m", "playprobe", "record", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            process.kill()


@contextmanager
def browser_page():
    three = Packages().get("three", "0.188.0")
    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    fence = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=[*flags, fence])
        page = browser.new_page(viewport={"width": 320, "height": 200})
        page.set_default_timeout(120_000)
        page.route(
            "https://unpkg.com/**",
            lambda route: route.fulfill(path=three / route.request.url.split("/", 4)[4]),
        )
        yield page


def test_a_path_steered_by_hand_is_played_back_with_its_tap(launch, tmp_path):
    out = tmp_path / "walk.json"
    with recorder(GAME, "--out", out, "--room", "office_small") as (process, address):
        with browser_page() as page:
            page.goto(address)
            with page.expect_request(lambda r: r.method == "POST" and r.post_data_json["poses"]):
                page.get_by_text("START AR").click()
            with page.expect_request(lambda r: r.method == "POST" and r.post_data_json["taps"]):
                page.mouse.click(160, 100)
            page.keyboard.down("KeyE")
            page.evaluate(SOME_FRAMES)
            with page.expect_response(lambda r: '"done":true' in (r.request.post_data or "")):
                page.keyboard.press("Enter")
        assert process.wait(120) == 0

    stored = json.loads(out.read_text())
    (_, start, _), (_, end, _) = stored["poses"][0], stored["poses"][-1]
    ((tapped_at, direction),) = stored["taps"]
    assert (stored["format"], stored["room"]) == (1, "office_small")
    assert end[1] > start[1]
    assert direction == pytest.approx([0, 0, -1], abs=0.01)
    tester = launch(GAME, path=str(out))
    tester.wait(round(10 * tapped_at) + 8)
    assert tester.value("room", "name") == "office_small"
    assert [each["gap"] for each in placed(tester.world)] == [0]
    assert tester.truth["placed_1"].box.low[1] == pytest.approx(0.75, abs=0.01)


def test_the_browsers_own_device_is_recorded_until_ctrl_c(tmp_path):
    (tmp_path / "index.html").write_text(BARE_APP)
    out = tmp_path / "walk.json"
    stand_in = "(window.device = new IWER.XRDevice(IWER.metaQuest3))"
    with recorder(tmp_path, "--out", out, "--device") as (process, address):
        with browser_page() as page:
            install = f"{stand_in}.installRuntime({{ forceInstall: true }});"
            page.add_init_script(f"{emulator_script(Packages())}\n{install}")
            page.goto(address)
            with page.expect_request(lambda r: r.method == "POST" and r.post_data_json["poses"]):
                page.click("button")
            with page.expect_response(lambda r: "[0.5,0,-0.25]" in (r.request.post_data or "")):
                page.evaluate("device.position.set(0.5, 1.6, -0.25)")
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0

    stored = json.loads(out.read_text())
    assert stored["room"] is None
    assert np.subtract(stored["poses"][-1][1], stored["poses"][0][1]).tolist() == [0.5, 0, -0.25]


@pytest.mark.parametrize("header", [{"Origin": "http://other.test"}, {"Host": "other.test"}])
def test_another_site_can_add_no_poses(header):
    body = b'{"poses": [[0, [0, 0, 0], [0, 0, 0, 1]]]}'
    with recording(str(GAME), 0, None) as server:
        address = f"http://127.0.0.1:{server.server_port}/__playprobe__/recorder.js"
        opener = build_opener(ProxyHandler({}))
        with pytest.raises(HTTPError, match="403"):
            opener.open(Request(address, body, header))
        assert not server.recorded.poses
        opener.open(Request(address, body)).close()
        assert server.recorded.poses


def test_no_file_is_overwritten(tmp_path):
    (out := tmp_path / "walk.json").write_text("precious")

    done = CliRunner().invoke(cli, ["record", str(GAME), "--out", str(out)])

    assert (done.exit_code, out.read_text()) == (2, "precious")
    assert "exists already" in done.output
