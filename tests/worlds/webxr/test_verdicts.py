"""In a real browser: no pass for what was not played, and no secret in the output."""

import pytest

import playprobe
from playprobe.formats.trace import read_trace
from tests.worlds.webxr.apps import buttons, three_page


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
        playprobe.replay(out / finding.replay, options=options)


def test_nor_is_one_that_a_label_tears_apart_or_runs_into_the_next(page, tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "q7z")
    (script := tmp_path / "login.js").write_text("document.querySelector('b').append(env.WORD);")
    tester = page("<button>Account <b></b></button><button>Pay</button>", startup=str(script))
    assert ([*tester.widgets], tester.screen.texts) == (["account", "pay"], ("Account ***Pay",))


def test_a_game_in_a_frame_is_not_passed_for_the_page_around_it(page, tmp_path):
    (tmp_path / "game.html").write_text("<button>Go</button>")
    body = '<button>Mute</button><iframe src="game.html" width="640" height="480"></iframe>'
    (doubt,) = page(body).world.doubts()
    assert "game.html was not played" in doubt
    assert not page(body, avoid="game.html").world.doubts()
