from pathlib import Path

import pytest

import playprobe
from playprobe.findings.finding import Finding
from playprobe.worlds.blocks import BlocksOptions
from playprobe.worlds.blocks.generator import generate

VAULT = Path(__file__).parents[3] / "examples" / "levels" / "vault.csv"
SMALL = {"blocks": 3, "bugs": 3}

pytestmark = pytest.mark.xdist_group("pyribs")


@pytest.mark.parametrize(
    "player",
    [
        {"agent": "grid", "options": SMALL | {"generations": 20}},
        {"agents": 2, "steps": 400, "options": SMALL},
    ],
    ids=["grid", "auto"],
)
def test_each_bug_is_cut_to_the_players_that_it_takes(tmp_path, player):
    result = playprobe.play("blocks:4", out=tmp_path, **player)
    bugs = generate(4, BlocksOptions(**SMALL)).bugs
    assert {bug.kind for bug in bugs} == {"single", "concurrent", "connected"}
    last_turns = set()
    for each in result.findings:
        calls = Finding.read(tmp_path / each.replay).calls
        last_turns.add(tuple(sorted(c.entity for c in calls[-1 - calls[-1].together :])))
    assert last_turns >= {tuple(sorted(s.name for s in bug if s)) for bug in bugs}
    longest = tmp_path / max(result.findings, key=lambda each: each.interactions).replay
    assert playprobe.replay(longest).exit == playprobe.Exit.FAILED
    assert playprobe.replay(longest, options={"bugs": 0}).exit == playprobe.Exit.PASSED


def test_a_map_without_bugs_passes_every_rule(tmp_path):
    options = {"bugs": 0, "blocks": 8, "sequences": "random", "length": 20, "side": 4}
    result = playprobe.play(
        "blocks:4", out=tmp_path, agent="grid", options=options, min_coverage=50
    )
    assert result.exit == playprobe.Exit.PASSED
    assert {rule.verdict for rule in result.rules} == {"passed"}


def test_it_plays_a_world_where_the_players_walk(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Stays shut"\nrequire = "not door1.open"\n')
    result = playprobe.play(
        VAULT, out=tmp_path, agent="grid", rules=rules, options={"side": 2, "generations": 5}
    )
    assert [each.interactions for each in result.findings] == [1]


def test_it_needs_two_players(tmp_path):
    with pytest.raises(playprobe.InputError, match="two agents"):
        playprobe.play("scene:1", out=tmp_path, agent="grid")
