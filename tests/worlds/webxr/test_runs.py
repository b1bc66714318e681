"""`playprobe test` on other people's pages, a bundle, a URL, and pages that break down."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from playprobe.worlds.webxr import find_browser
from tests.worlds.webxr.apps import BUILD, buttons, findings_in, result_in, three_page

WALKER_UNSHRUNK = "--agent=walker", "--shrink-time=0.01"


@pytest.fixture
def run(command, tmp_path):
    """Test a target offline. Gives the exit status, the result and the findings."""

    def test(target, *arguments):
        done = command("test", target, "--out=out", "--set=offline=true", *arguments)
        out = tmp_path / "out"
        return done.exit_code, result_in(out), findings_in(out)

    return test


@pytest.mark.parametrize(
    ("page", "agent", "interactables"),
    [
        ("event-set-component/examples/basic", "auto", 1),
        ("state-component/examples/score/index.html", "walker", 2),
    ],
)
def test_third_party_pages_are_used_in_full_without_a_false_finding(
    run, page, agent, interactables
):
    page = BUILD / f"pages/aframe-{page}"
    status, result, findings = run(page, "--fail-on=warning", f"--agent={agent}")
    assert (status, findings, result["ended"]) == (0, [], "saturated")
    coverage = result["coverage"]["interactables"]
    assert coverage["covered"] == coverage["total"] == interactables
    assert result["links"]


def test_a_vite_bundle_behind_a_url(run, serve):
    status, result, findings = run(
        f"http://localhost:{serve(BUILD / 'r3f').server_port}/", "--steps=900", *WALKER_UNSHRUNK
    )
    assert status == 1
    assert [finding["message"] for finding in findings] == ["Error: The prize has no shelf"]
    assert findings[0]["entities"] == ["prize"]
    assert ["switch", "prize"] in result["links"]
    assert 0 < result["coverage"]["functions"]["total"] < 20


def test_a_hang_becomes_a_finding_and_the_run_goes_on(run, tmp_path):
    script = buttons(spins="for (;;);", fine="count(mesh);")
    status, result, findings = run(
        three_page(tmp_path, script), "--set=hang_timeout=1", "--steps=40", *WALKER_UNSHRUNK
    )
    assert status == 1
    assert [(f["check"]["kind"], f["check"]["key"]) for f in findings] == [("hang", "spins")]
    assert result["coverage"]["interactables"]["covered"] == 2


def test_the_guards_hold_through_a_run_and_blocked_urls_are_only_notes(run, serve, tmp_path):
    other = serve(tmp_path)
    away = f"http://127.0.0.1:{other.server_port}"
    script = buttons(
        buy_now="fetch('bought');",
        leaves=f"location.href = '{away}/shop';",
        asks=f"count(mesh); fetch('{away}/news.json').then((reply) => reply.json());",
    )
    own = serve(three_page(tmp_path / "app", script))
    url = f"http://localhost:{own.server_port}/"
    status, result, findings = run(url, "--set=avoid=Buy now", "--steps=500", "--min-coverage=0")
    assert (status, findings, other.requests) == (0, [], [])
    assert "/bought" not in own.requests
    assert result["coverage"]["interactables"]["covered"] == 2
    for words in ("buy_now is never used", "news.json was blocked", "tried to open"):
        assert any(words in note for note in result["notes"])


def test_a_camera_agent_finds_its_way_to_what_is_hidden(run, tmp_path):
    script = """
        wall("screen", [0, 1.5, -2], [2, 3, 0.1]);
        const targets = [add("hidden", [0, 1.5, -3]), add("aside", [3, 1.5, -1])];
        onPick(targets, (mesh) => mesh.material.color.set("blue"));
        """
    status, result, _ = run(three_page(tmp_path, script), "--agent=tour", "--set=patience=1")
    used = result["coverage"]["interactables"]
    assert (status, result["agent"], used["covered"], used["total"]) == (0, "tour", 2, 2)


def test_a_scene_with_nothing_to_use_is_no_pass(run, tmp_path):
    status, result, _ = run(three_page(tmp_path, 'add("statue", [0, 1, -1]);'), "--steps=150")
    assert status == 3
    assert any("Nothing shows that the app reacted" in doubt for doubt in result["doubts"])


def test_without_options_local_copies_stand_in_for_a_cdn_that_is_out_of_reach(playprobe, tmp_path):
    browser = tmp_path / "chromium"
    fence = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost' --no-proxy-server"
    browser.write_text(f'#!/bin/sh\nexec {shlex.quote(find_browser())} "$@" {fence}\n')
    browser.chmod(0o700)
    page = three_page(tmp_path / "app", buttons(counts="count(mesh);"))
    briefly = "--steps=50", "--min-coverage=0"
    done = playprobe("test", page, "--out=out", f"--set=browser={browser}", *briefly)
    assert done.returncode == 0
    assert "https://unpkg.com is out of reach" in result_in(tmp_path / "out")["notes"][0]


def living_descendants(root):
    table = subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True)
    parents = dict(map(int, row.split()) for row in table.splitlines())
    family = [root]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def are_running(pids):
    states = subprocess.run(["ps", "-o", "stat=", *map(str, pids)], capture_output=True, text=True)
    return any(not state.startswith("Z") for state in states.stdout.split())


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("then", ["", "for (;;);"], ids=["playing", "hung"])
def test_ctrl_c_leaves_a_result_and_no_browser(serve, tmp_path, then):
    tell = "const call = new XMLHttpRequest(); call.open('GET', 'kit.js?used', false); call.send();"
    server = serve(three_page(tmp_path / "app", buttons(tells=tell + then)))
    url = f"http://localhost:{server.server_port}/"
    command = [sys.executable, "-m", "playprobe", "test", url, "--out=out", "--set=offline=true"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        wait_until(lambda: "/kit.js?used" in server.requests)
        children = living_descendants(process.pid)
        # A terminal sends it to the whole group.
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 3
    assert result_in(tmp_path / "out")["ended"] == "interrupted"
    assert len(children) > 2
    wait_until(lambda: not are_running(children), seconds=30)


def test_doctor_names_what_is_missing(playprobe, monkeypatch, tmp_path):
    assert "ready      a WebXR app" in playprobe("doctor").stdout
    for variable in ("PATH", "XDG_CACHE_HOME", "PLAYPROBE_PACKAGES"):
        monkeypatch.setenv(variable, str(tmp_path))
    advice = playprobe("doctor").stdout
    assert "not ready  a WebXR app" in advice
    assert "apt install chromium" in advice
    assert "npm pack iwer@" in advice


def test_things_are_also_used_from_close_by_and_a_highlight_is_no_link(run, tmp_path):
    script = """
        const row = [add("left", [-1, 1.3, -5]), add("right", [1, 1.3, -5])];
        add("scenery", [0, 1, 1]);
        const hitsOf = (hand) => raycaster.setFromXRController(hand).intersectObjects(row);
        onPick(row, (mesh) => {
          if (raycaster.ray.origin.distanceTo(mesh.position) < 2) throw new Error("Too near");
        });
        onFrame(() => {
          const [hit] = controllers.flatMap(hitsOf);
          for (const mesh of row) mesh.material.color.set(hit?.object === mesh ? "blue" : "red");
        });
        """
    status, result, findings = run(three_page(tmp_path, script), "--steps=400", *WALKER_UNSHRUNK)
    assert (status, result["links"]) == (1, [])
    assert [finding["message"] for finding in findings] == ["Error: Too near"]
