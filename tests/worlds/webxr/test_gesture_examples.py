"""With no options, the bug behind each gesture comes back as a replay of a single call."""

import pytest

import playprobe as library
from playprobe.core.errors import Exit
from tests.worlds.webxr.apps import EXAMPLE, findings_in, result_in

PAGES = EXAMPLE / "gestures"
STEPS = {"vault": 900, "keypad": 200, "gallery": 250}
GESTURES = {
    "vault": ["carry", "drag", "ray select", "squeeze", "teleport", "thumbstick"],
    "keypad": ["pinch", "poke"],
    "gallery": ["keyboard", "mouse"],
}
PLANTED = {
    "vault": {
        "'plays'": {"skill": "carry", "entity": "key", "to": "brass_plate"},
        "'r'": {"skill": "drag", "entity": "dimmer"},
        "'shown'": {"skill": "teleport_to", "position": [3, 0, 2]},
        "'count'": {"skill": "steer_to"},
    },
    "keypad": {"'colour'": {"skill": "use", "entity": "mi"}},
    "gallery": {"'toUpperCase'": {"skill": "use", "entity": "nocturne"}},
}


@pytest.mark.parametrize("page", PLANTED)
def test_each_bug_is_found_and_shrunk_and_passes_on_the_twin(tmp_path, page):
    settings = {"steps": STEPS[page], "shrink_seconds": 600, "options": {"offline": True}}
    library.play(PAGES / f"{page}.html", out=tmp_path, agent="walker", **settings)
    findings, result = findings_in(tmp_path), result_in(tmp_path)
    assert result["gestures"] == GESTURES[page]
    assert len(findings) == len(PLANTED[page])
    for words, expected in PLANTED[page].items():
        (finding,) = (each for each in findings if words in each["message"])
        (call,) = finding["plan"]["player"]
        assert expected.items() <= call.items()
        assert finding["reproduced"] == finding["replays"] > 0
    replay = tmp_path / result["findings"][0]["replay"]
    assert library.replay(replay, target=PAGES / f"{page}_fixed.html").exit is Exit.PASSED
