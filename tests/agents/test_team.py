import pytest
from hypothesis import given, settings

import playprobe
from playprobe.findings.finding import Finding
from playprobe.formats.level import parse_level
from tests.levels import drawn, mazes

MATE = {"&": "f:a^q"}
# The door can be seen only from the other corridor.
APART = """
    #########
    #@.1..2.#
    #########
    #&..A...#
    #########
"""
# The button that opens the second door shuts the first, so one must wait between them.
SLUICE = """
    #############
    #@1.A...B..3#
    #&2.#...#...#
    #############
"""


def play(folder, text, agents=2, **settings):
    (folder / "level.csv").write_text(text)
    return playprobe.play(folder / "level.csv", out=folder, agents=agents, **settings)


def test_one_watches_a_door_while_the_other_presses(tmp_path):
    text = drawn(APART, "b2,dA", **MATE)
    assert not play(tmp_path, text, agents=1).links
    assert play(tmp_path, text).links == [("b2", "dA")]


def test_one_opens_the_way_for_the_other_and_the_replay_takes_both(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Stays off"\nrequire = "not b3.used"\n')
    text = drawn(SLUICE, "b1,dA,dB", "b2,dA,dB", "b3,dA", B="f:od>w^dB", **MATE)
    assert not play(tmp_path, text, agents=1, rules=rules).findings
    (finding,) = play(tmp_path, text, rules=rules).findings
    assert all(Finding.read(tmp_path / finding.replay).plan.get(name) for name in "pq")
    assert playprobe.replay(tmp_path / finding.replay).exit == playprobe.Exit.FAILED


def test_a_finding_that_one_can_bring_about_is_left_to_one(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Stays shut"\nrequire = "not dA.open"\n')
    result = play(tmp_path, drawn(SLUICE, "b2,dA,dB", "b1,dB", "b3,dB", **MATE), rules=rules)
    (finding,) = result.findings
    assert [*Finding.read(tmp_path / finding.replay).plan] == ["p"]


@settings(max_examples=4)
@given(mazes())
def test_a_team_confirms_no_false_link_and_raises_no_error(tmp_path_factory, text):
    text = text.replace("w,f,f,f,", "w,f,f:a^q,f,", 1)
    result = play(tmp_path_factory.mktemp("maze"), text)
    assert result.ended == "saturated"
    assert set(result.links) <= set(parse_level(text, "level.csv").links)
    assert not [each for each in result.findings if each.severity == "error"]


def test_one_seed_gives_one_run(tmp_path):
    text = drawn(SLUICE, "b1,dA", "b2,dB", "b3,dA", **MATE)
    first, again = (play(tmp_path, text, seed=3) for _ in range(2))
    assert (first.progress, first.cost.steps) == (again.progress, again.cost.steps)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"agents": 3}, "has 2: p, q"), ({"agent": "random"}, "plays alone")],
)
def test_refusals(tmp_path, settings, cause):
    with pytest.raises(playprobe.InputError, match=cause):
        play(tmp_path, drawn(APART, **MATE), **settings)
