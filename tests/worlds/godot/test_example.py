import re

from playprobe import Exit
from playprobe.api.probes import conform
from tests.worlds.godot.studio import EXAMPLES, PLANTED, messages, play


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def test_every_planted_bug_is_found_and_the_project_stays_untouched(tmp_path):
    before = files_in(EXAMPLES)
    result = play(EXAMPLES / "keep", tmp_path, steps=None, grace=2)
    matches = [[bug for bug in PLANTED if re.match(bug, message)] for message in messages(result)]
    assert sorted(matches) == [[bug] for bug in sorted(PLANTED)]
    assert result.links == [("Lever", "Gate")]
    assert "Left alone, since they end the game: leave." in result.notes
    assert files_in(EXAMPLES) == before


def test_the_twin_is_clean(tmp_path):
    result = play(EXAMPLES / "keep-fixed", tmp_path, steps=None, grace=2)
    assert (result.exit, result.ended, result.findings) == (Exit.PASSED, "saturated", [])
    assert result.coverage["interactables"].covered == 6


def test_it_keeps_the_world_contract():
    audit = conform(str(EXAMPLES / "keep-fixed"), steps=30, options={"scene": "level.tscn"})
    assert audit.exit is Exit.PASSED, list(audit.summary())
