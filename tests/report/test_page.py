"""The report in Chromium."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import playprobe
from playprobe.findings.finding import Screenshot
from playprobe.oracle import judge_columns, parse_rules
from playprobe.oracle.verdicts import Timeline
from playprobe.report import html
from tests.report.results import PLAYED, finding, rule, written

TWO_STOREYS = """\
|w,w,w,w,w,w,w,w,w,w
w,f:a^player,f,r>e,w,w,w,w,w,w
w,w,w,w,w,w,w,w,w,w
|w,w,w,w,w,w,w,w,w,w
w,,,,r>e,w,w,w,w,w
w,w,w,w,w,w,w,w,w,w
|w,w,w,w,w,w,w,w,w,w
w,,,,,,,,b^upstairs_button,w
w,w,w,w,w,w,w,w,w,w
"""
RULES = """
[situations.Moving]
while = "speed > 0"
[steps.Reaching]
while = "gap < 2"
[[rules]]
name = "Keeps its distance"
situation = "Moving"
require = "gap > 1"
[[rules]]
name = "Keeps to the limit"
require = "speed < 9"
"""
TABLE = "time,speed,gap\n1700000000,0,5\n1700000002,1,4\n1700000006,1,0.25\n1700000007,1,3\n"

_SHARE = """(canvas, name) => {
  const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`);
  const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
  let pixels = 0;
  for (let at = 0; at < data.length; at += 4)
    pixels += wanted.every((value, n) => Math.abs(data[at + n] - value) < 4);
  return (4 * pixels) / data.length;
}"""


def share(canvas, colour):
    """How much of a canvas has one of the page's colours."""
    return canvas.evaluate(_SHARE, colour)


def picture(canvas):
    return canvas.evaluate("(canvas) => canvas.toDataURL()")


def test_findings_come_first_with_steps_rate_and_command(visit, demo):
    page = visit(demo)
    findings = json.loads((demo / "result.json").read_text())["findings"]

    expect(page.locator("h1")).to_have_text("Failed")
    expect(page.locator("h2")).to_have_text(["Findings 5", "Map", "Coverage", "Cause and effect"])
    expect(page.locator(".finding h3")).to_have_text(
        [f"{each['severity']} {each['message']}" for each in findings]
    )
    expect(page.locator(".command code")).to_have_text(
        [f"playprobe replay {demo / each['replay']}" for each in findings]
    )
    first = page.locator("#finding-1")
    expect(first.locator(".steps code").first).to_have_text("use(lobby_button)")
    expect(first).to_contain_text("Reproduced in 3 of 3 replays.")
    assert share(first.locator("canvas"), "accent") > 0
    first.get_by_text("Copy").click()
    assert page.evaluate("String(getSelection())").endswith(findings[0]["replay"])


def test_the_map_shows_unreached_places_and_each_layer(visit, demo):
    page = visit(demo)
    plan = page.locator("#plan")

    assert share(plan, "unreached") > 0.01
    for layer in ("Paths", "Heat", "Names", "Findings"):
        before = picture(plan)
        page.get_by_label(layer, exact=True).uncheck()
        assert picture(plan) != before
    whole = picture(plan)
    page.get_by_label("Zoom in").click()
    assert picture(plan) != whole
    page.get_by_text("Fit", exact=True).click()
    assert picture(plan) == whole


def test_the_slider_shows_the_world_as_it_was(visit, demo):
    page = visit(demo)
    page.locator("#find").select_option("exit_door")

    page.locator("#time").press("Home")
    expect(page.locator("#moment")).to_contain_text("0:00.0 of")
    expect(page.locator("#pointed")).to_contain_text("open = false")
    shut = share(page.locator("#plan"), "barrier")

    page.locator("#finding-1").get_by_text("Show in the run").click()
    expect(page.locator("#moment")).to_contain_text("step_off(")
    expect(page.locator("#pointed")).to_contain_text("open = true")
    assert share(page.locator("#plan"), "barrier") < shut

    page.locator("#time").press("Home")
    page.locator("#play").click()
    expect(page.locator("#moment")).not_to_contain_text("0:00.0 of")


def test_the_map_follows_the_agent_between_storeys(visit, tmp_path):
    (tmp_path / "level.csv").write_text(TWO_STOREYS)
    result = playprobe.play(tmp_path / "level.csv", out=tmp_path)
    page = visit(tmp_path)
    storey = page.locator("#storey")

    page.locator("#time").press("Home")
    expect(storey).to_have_value("Storey 1, at 0 m")
    page.locator("#time").fill(str(round(1000 * result.progress[-1][0])))
    expect(storey).to_have_value("Storey 2, at 2 m")


def test_coverage_names_what_was_missed_and_is_plotted(visit, demo):
    page = visit(demo)

    used = page.locator(".measure").first
    expect(used).to_have_text("Interactables used 5 of 6 83% 1 unreachable vault_button")
    assert share(page.locator("#progress"), "accent") > 0


def test_likely_links_are_dashed_and_pointing_lights_a_cause(visit, tmp_path):
    links = {"links": [("b1", "d1"), ("b2", "d1")], "likely_links": [("b1", "d1"), ("b2", "d2")]}
    written(tmp_path, **links, **PLAYED)
    page = visit(tmp_path)

    dashed = page.locator(".group path").evaluate_all(
        """(paths) => paths.filter((path) => getComputedStyle(path).strokeDasharray !== "none")
            .map(({ dataset }) => [dataset.cause, dataset.effect])"""
    )
    assert dashed == [["b2", "d2"]]
    page.locator("span[data-cause=b1]").hover()
    expect(page.locator("span.lit")).to_have_text(["b1", "d1"])


def test_a_violation_leads_to_its_moment_in_the_timeline(visit, playprobe, tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    (tmp_path / "run.csv").write_text(TABLE)
    assert playprobe("check", "rules.toml", "run.csv", "--out", ".").returncode == 1
    page = visit(tmp_path)

    expect(page.locator(".rules .badge")).to_have_text(["failed", "passed"])
    expect(page.locator("#lanes .lane:not(.signal)")).to_have_text(
        ["Moving situation", "Reaching step", "Keeps its distance violation"]
    )
    # One second of seven, in a bar about half as high as its lane.
    assert share(page.locator("#lanes canvas").nth(2), "bad") == pytest.approx(0.075, abs=0.02)
    page.get_by_role("link", name="1700000006").click()
    expect(page.locator("#timeline-time")).to_have_text("Cursor at 1700000006.000 s")
    expect(page.locator(".signal", has_text="gap").locator("b")).to_have_text("0.25")


def test_a_thinned_timeline_reads_true_samples_or_ranges(visit, tmp_path):
    speeds = np.random.default_rng(0).uniform(0, 0.9, 50_000)
    speeds[100:40_000:100] = 1.0000000123
    speeds[45_000:45_003] = 1.5, 3, 2
    rules = parse_rules('[[rules]]\nname = "Slow"\nrequire = "speed <= 1"')
    found = judge_columns(rules, np.arange(50_000) * 10_000_123, {"speed": speeds})
    written(tmp_path, rules=found.rules, timeline=found.timeline)
    page = visit(tmp_path)
    reading = page.locator(".signal b")

    page.locator("p", has_text="The worst peaks").get_by_role("link").click()
    expect(reading).to_have_text("3")
    assert share(page.locator(".signal canvas"), "accent") > 0
    page.locator(".rules summary").click()
    expect(page.locator(".violations .peak").last).to_contain_text("speed = 3")
    page.locator(".violations").get_by_role("link").nth(50).click()
    expect(reading).to_have_text("1.0000000123")
    page.locator(".signal canvas").click(position={"x": 40, "y": 20})
    expect(reading).to_have_text(re.compile(r"^0\.\d+ to 0\.\d+$"))


def test_screenshots_are_embedded_while_there_is_room(visit, tmp_path, monkeypatch):
    written(tmp_path / "blank", **PLAYED)
    jpeg = visit(tmp_path / "blank").screenshot(type="jpeg")
    monkeypatch.setattr(html, "MOST_SCREENSHOT_BYTES", len(jpeg))
    shots = [Screenshot(after_calls=after, file=f"view{after}.jpg") for after in (0, 2)]
    (tmp_path / "findings").mkdir()
    for shot in shots:
        (tmp_path / "findings" / shot.file).write_bytes(jpeg)
    written(tmp_path, [finding(screenshots=shots)], **PLAYED)
    page = visit(tmp_path)

    expect(page.locator(".shots figcaption")).to_have_text(
        ["At the start: view0.jpg", "At the end"]
    )
    expect(page.locator(".shot img")).to_have_js_property("naturalWidth", 1200)


def test_nothing_sticks_out_of_a_phone(visit, demo, tmp_path):
    long = "x" * 300
    timeline = Timeline(start_ns=0, end_ns=10**9, signals={long: [(0, 1.5)]})
    rules = [rule("failed", long, require=long)]
    findings = [finding(message=long, detail=long)]
    written(tmp_path, findings, rules=rules, timeline=timeline, links=[(long, long)], **PLAYED)

    for folder in (demo, tmp_path):
        page = visit(folder)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
