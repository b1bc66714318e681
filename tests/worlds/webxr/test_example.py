"""`playprobe test` and `playprobe replay` on the example with its planted bugs, and on its twin."""

from itertools import pairwise, permutations

import pytest

import playprobe as library
from playprobe.core.event import Topic
from playprobe.formats.trace import read_trace
from tests.worlds.webxr.apps import EXAMPLE, findings_in, result_in

FIXED = EXAMPLE / "fixed.html"
PLANTED = {
    "reading 'cover'": ("exception", ["lever", "safe"]),
    "reading 'litres'": ("exception", ["drain", "igniter"]),
    "reading 'push'": ("exception", ["firefly"]),
    "reading 'colour'": ("exception", ["dispenser"] * 3),
    "needle is not a number": ("nan_position", ["scales"]),
    "no station list": ("console_error", ["radio"]),
    "light_switch has no visible effect": ("no_effect", ["light_switch"]),
    "key is there but can never be used": ("never_usable", ["key"]),
}

pytestmark = pytest.mark.xdist_group("webxr example")


@pytest.fixture(scope="module")
def buggy(tmp_path_factory):
    """The folder with the result of a run on the buggy app."""
    out = tmp_path_factory.mktemp("buggy")
    patiently = {"seconds": 1800, "shrink_seconds": 600}
    library.play(EXAMPLE, out=out, agent="walker", options={"offline": True}, **patiently)
    return out


def test_each_planted_bug_is_found_once_with_its_shortest_plan(buggy):
    findings = findings_in(buggy)
    assert len(findings) == len(PLANTED)
    for words, (kind, plan) in PLANTED.items():
        (finding,) = (each for each in findings if words in each["message"])
        assert finding["check"]["kind"] == kind
        assert [call.get("entity") for call in finding["plan"]["player"]] == plan
        assert finding["minimal"]
        assert finding["reproduced"] == finding["replays"] > 0
        last = finding["screenshots"][-1]
        assert (buggy / "findings" / last["file"]).read_bytes().startswith(b"\xff\xd8")
    assert "data:image/jpeg" in (buggy / "report.html").read_text()


def test_links_and_functions_are_measured(buggy):
    result = result_in(buggy)
    true_links = {"lever": "door", "drain": "furnace", "igniter": "furnace", "scales": "needle"}
    assert ["lever", "door"] in result["links"]
    assert dict(result["links"]).items() <= true_links.items()
    assert result["coverage"]["interactables"]["unreachable"] == ["key"]
    functions = result["coverage"]["functions"]
    assert "buggy.js:41:5 key" in functions["undecided"]
    assert functions["total"] - 3 <= functions["covered"] < functions["total"]


def test_a_replay_fails_until_the_bug_is_fixed(command, buggy):
    replays = {each["kind"]: buggy / each["replay"] for each in result_in(buggy)["findings"]}
    assert command("replay", replays["exception"]).exit_code == 1
    for kind, replay in replays.items():
        assert command("replay", replay, "--target", FIXED).exit_code == 0, kind


def test_the_fixed_twin_is_clean_and_the_same_seed_gives_the_same_run(playprobe, command, tmp_path):
    arguments = "test", FIXED, "--set=offline=true", "--fail-on=warning", "--agent=walker"
    done = command(*arguments, "--out=whole")
    result = result_in(tmp_path / "whole")
    assert (done.exit_code, result["findings"], result["ended"]) == (0, [], "saturated")
    assert result["coverage"]["interactables"]["covered"] == 10
    assert ["light_switch", "lamp"] in result["links"]

    # The lever shuts the player in once, and the pairs must be tried all the same.
    events = read_trace(tmp_path / "whole/trace.mcap", [Topic.AGENT])
    uses = [name for event in events for name in event.data.get("used", ())]
    assert set(pairwise(uses)) >= set(permutations(set(uses), 2))

    # In another process, with another browser.
    playprobe(*arguments, "--out=start", "--steps=200")
    whole, start = (
        [event for event in read_trace(tmp_path / out / "trace.mcap") if event.time_ns < 20e9]
        for out in ("whole", "start")
    )
    assert any(event.topic == Topic.CALL for event in start)
    assert start == whole
