"""The results of the commands that work on models."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import playprobe
from playprobe.cli.finish import summarise
from playprobe.models.efsm import Model
from playprobe.report import write_reports
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.run.result_parts import Trial
from tests.models.generation.reference import model_of
from tests.report.hostile import MARKUP, TEXT
from tests.report.results import written

_PIXELS = """(canvas, name) => {
  const wanted = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
  const solid = new Uint32Array(data.buffer);
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(wanted.slice(at, at + 2), 16));
  return solid.filter((pixel) => pixel === (0xff000000 | (b << 16) | (g << 8) | r) >>> 0).length;
}"""


def trials(*verdicts):
    return [Trial(name=f"number {n}", verdict=verdict) for n, verdict in enumerate(verdicts)]


def colours(page):
    canvas = page.locator("#diagram")
    return {name for name in ("good", "bad", "unsure", "accent") if canvas.evaluate(_PIXELS, name)}


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"formula": "G p", "outcome": "holds"}, 0, "Holds: G p"),
        ({"formula": "G p", "outcome": "fails", "witness": ["a"], "loop": 0}, 1, "From step 1 on"),
        ({"formula": "F p", "outcome": "fails", "witness": [], "loop": 0}, 1, "stays there"),
        ({"formula": "G p", "outcome": "bound"}, 3, "Bound reached"),
        ({"runs": trials("passed")}, 0, "1 passed"),
        ({"runs": trials("passed", "failed")}, 1, "failed: number 1"),
        ({"runs": trials("passed", "undecided")}, 3, "1 test could not be decided"),
        ({"runs": [], "agent": "suite"}, 3, "nothing was tested"),
        ({"mutants": trials("killed", "equivalent")}, 0, "1 killed"),
        ({"mutants": trials("killed", "survived")}, 1, "survived: number 1"),
        ({"mutants": trials("equivalent")}, 3, "nothing was tested"),
    ],
)
def test_exit_status_junit_and_terminal_agree(tmp_path, capsys, fields, status, words):
    result = written(tmp_path, **fields)

    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert summarise(result, Folder(tmp_path)) == status
    assert (suite.get("failures") != "0", suite.get("errors") != "0") == (status == 1, status == 3)
    assert words in capsys.readouterr().out


def test_the_drawing_tells_the_fates_apart_and_traces_a_test(visit, tmp_path):
    rows = [
        ("a", "b", "true", {"n": "n + 2"}),
        ("b", "a"),
        ("a", "c", "n < 0"),
        ("a", "d", "n == 7"),
    ]
    playprobe.generate(model_of(rows, n=0), out=tmp_path, bound=50)
    page = visit(tmp_path)
    assert colours(page) == {"good", "bad", "unsure"}

    page.select_option("#element", label="t2")
    expect(page.locator("#told")).to_have_text("t2 if n < 0 infeasible")
    page.get_by_text("Trace in the model").click()
    expect(page.locator("#stepping output")).to_have_text("Step 2 of 2: t1")
    page.locator("#step").fill("1")

    expect(page.locator("#stepping output")).to_have_text("Step 1 of 2: t0")
    assert "accent" in colours(page)
    expect(page.locator(".progress h3")).to_have_text("Goals covered over time")


def test_a_witness_is_lit_and_hostile_names_stay_text(visit, tmp_path):
    loop = {"id": TEXT, "name": f"{TEXT}!", "source": TEXT, "target": TEXT, "requirements": [TEXT]}
    model = Model(start=TEXT, states=[{"id": TEXT}], transitions=[loop])
    texts = {"formula": TEXT, "reason": TEXT, "witness": [TEXT], "witness_states": [TEXT, TEXT]}
    runs = [Trial(name=TEXT, verdict="failed", message=TEXT)]
    result = Result(target=TEXT, outcome="fails", loop=0, tests=[[TEXT]], runs=runs, **texts)
    write_reports(result, Folder(tmp_path), model)

    page = visit(tmp_path)

    assert colours(page) == {"accent"}
    for place in ("#formula li", "#tests li", "#test-runs h3", "#stepping output"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("img, [onclick], [onerror]").count() == 0
    assert "\u202e" not in page.locator("main").inner_text()
    assert MARKUP in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
