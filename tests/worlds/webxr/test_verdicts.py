"""In a real browser: no pass for a page that throws, and no secret in the output."""

import random

import pytest

import playprobe
from playprobe.formats.trace import read_trace
from tests.worlds.webxr.apps import buttons, three_page

BLOCKED = '<script async src="https://analytics.invalid/tag.js"></script>'
NOISE = "setInterval(() => { for (let i = 0; i < 150; i++) console.warn(i); }, 500);"
THROWS = "updateScoer();", "mesh.createMenuLayer();", "Promise.reject(new Error('No save'));"


@pytest.mark.parametrize("seed", range(3))
def test_a_generated_page_with_a_throwing_handler_never_passes(seed, tmp_path):
    rng = random.Random(seed)
    handlers = {f"b{number}": "count(mesh);" for number in range(rng.randint(2, 4))}
    handlers[rng.choice([*handlers])] = THROWS[seed]
    page = three_page(tmp_path / "app", buttons(**handlers) + NOISE * (seed != 1), BLOCKED)
    budget = {"steps": rng.randint(30, 150), "shrink_seconds": 0}
    result = playprobe.play(page, out=tmp_path / "out", options={"offline": True}, **budget)
    used = result.coverage["interactables"]
    assert result.exit == 1 or (result.exit == 3 and used.covered < used.total)


def test_a_start_up_value_that_the_page_repeats_is_in_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "Made up & secret")
    (script := tmp_path / "login.js").write_text("window.word = env.WORD;")
    throws = "throw new Error(`Refused ${word} at /in/${encodeURIComponent(word)}`);"
    page, out = three_page(tmp_path / "app", buttons(bell=throws)), tmp_path / "out"
    options = {"offline": True, "startup": str(script)}
    (finding,) = playprobe.play(page, out=out, steps=50, shrink_seconds=0, options=options).findings
    assert finding.message == "Error: Refused *** at /in/***"
    files = [file.read_text(errors="replace") for file in out.rglob("*.*")]
    assert "Made" not in f"{files} {[*read_trace(out / 'trace.mcap')]}"

    monkeypatch.delenv("WORD")
    with pytest.raises(playprobe.InputError, match="WORD"):
        playprobe.replay(out / finding.replay)
