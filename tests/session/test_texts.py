import pytest

import playprobe
from playprobe import Exit

PANEL = "python:tests.agents.learning.panel:Panel"
NULL = "NullReferenceException: Object reference not set to an instance of an object"


def play(out, **options):
    return playprobe.play(PANEL, out=out, options={"switches": 1, **options})


def replay(out, finding, **options):
    return playprobe.replay(out / finding.replay, options=options).exit


@pytest.mark.parametrize(
    "text", ["ERROR: access denied", "Fatal exception in the reactor", "What is a TypeError?"]
)
def test_words_that_a_sound_game_shows_raise_no_alarm(tmp_path, text):
    log = tmp_path / "game.log"
    result = play(tmp_path, shows=text, prints=NULL, writes=text, to=str(log), log=str(log))
    assert result.exit == Exit.PASSED and not result.findings


def test_a_runtimes_message_on_an_entity_is_found_unasked(tmp_path):
    (finding,) = play(tmp_path, shows=NULL).findings
    assert (finding.kind, finding.severity) == ("suspicious_text", "warning")
    assert (finding.entities, finding.interactions) == (["sign"], 2)


@pytest.mark.parametrize("place", ["shows", "prints", "writes"])
def test_a_finding_brings_its_pattern_and_fails_until_the_text_is_gone(tmp_path, place):
    log = tmp_path / "game.log"
    log.write_text("An old line: lost item\n")
    options = {place: "Lost item #", "to": str(log), "log": str(log)}
    (finding,) = play(tmp_path, suspicious="(?i)lost item", **options).findings
    assert "Lost item" in finding.message and finding.interactions == 2
    assert replay(tmp_path, finding) == Exit.FAILED
    assert replay(tmp_path, finding, **{place: "Fine"}) == Exit.PASSED


def test_a_log_that_is_not_there_is_no_answer(tmp_path):
    log = tmp_path / "game.log"
    (finding,) = play(tmp_path, writes=NULL, to=str(log), log=str(log)).findings
    log.unlink()
    assert replay(tmp_path, finding, to="") == Exit.NO_ANSWER
    assert play(tmp_path / "other", log=str(log)).exit == Exit.NO_ANSWER


@pytest.mark.parametrize("pattern", ["(", "error|", "a\nb"])
def test_a_wrong_pattern_is_refused(tmp_path, pattern):
    with pytest.raises(playprobe.InputError, match="Option suspicious"):
        play(tmp_path, suspicious=pattern)
