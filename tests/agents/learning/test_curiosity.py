import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import playprobe
from playprobe.agents.papers.learning.novelty import Novelty
from playprobe.agents.papers.learning.table import States, Table
from tests.levels import drawn

TWO_DOORS = """
    #############
    #1.2#3.4#...#
    #.@.A...B...#
    #############
"""
APART = """
    ###########
    #1..#.#...#
    #.@.#.A.&2#
    ###########
"""
LAMP = "python:tests.agents.learning.panel:Panel"
SHORT = {"episodes": 2, "actions": 12, "cycles": 20}

states = st.frozensets(st.sampled_from("abcdef"))


def level(folder, picture=TWO_DOORS, links=("b1,dA", "b3,dB")):
    (folder / "level.csv").write_text(drawn(picture, *links, **{"&": "f:a^q"}))
    return folder / "level.csv"


def play(target, out, agent="curiosity", seed=0, **options):
    return playprobe.play(target, out=out, agent=agent, seed=seed, options=options)


def rows(folder):
    return json.loads((folder / "q-table.json").read_text())["rows"]


@given(st.lists(states, unique=True), states)
def test_the_most_similar_state_is_that_of_jaccard(known, state):
    index = States()
    for each in known:
        index.add(each)
    shares = [len(each & state) / len(each | state) if each | state else 1 for each in known]
    best = max(shares, default=0)
    assert index.most_similar(state) == (shares.index(best) if best else None, best)


def test_similar_states_share_a_row():
    table = Table()
    table.values(frozenset("abcd"), 0.8)["use(x)"] = 3.0
    assert table.values(frozenset("abcde"), 0.8) == {"use(x)": 3.0}
    assert table.values(frozenset("abc"), 0.8) == {}
    assert table.closest(frozenset("d")) == {"use(x)": 3.0}


def test_the_reward_is_high_for_news_and_turns_into_a_penalty():
    novelty = Novelty(frozenset("ab"), 0.8)
    assert novelty.reward("x", frozenset("bcd")) == (5 + 2) + (5 + 10 * 0.75)
    # The state in memory that is most like it is the first, not the last.
    assert novelty.reward("y", frozenset("a")) == 5 + 10 * 0.5
    assert [novelty.reward("x", frozenset("a")) for _ in range(5)] == [0, 0, 0, -5, -10]


def test_a_value_moves_as_q_learning_has_it(tmp_path):
    play(LAMP, tmp_path, episodes=1, actions=1, switches=1)
    reward = (5 + 1) + (5 + 10)
    (row,) = rows(tmp_path)
    assert row["state"] == ["s0.on = false"]
    assert row["values"] == {"use(s0)": pytest.approx(0.1 + 0.25 * (reward + 0.6 * 0.1 - 0.1))}


@pytest.mark.parametrize("reward", ["curiosity", "sparse"])
def test_a_table_that_was_trained_for_a_goal_replays_a_short_way_to_it(tmp_path, reward):
    goal = {"goal": "s0.on and s2.on and not s1.on", "switches": 3, "actions": 10}
    play(LAMP, tmp_path, reward=reward, episodes=80, **goal)
    table = (tmp_path / "q-table.json").read_bytes()
    result = play(LAMP, tmp_path, table=tmp_path / "q-table.json", learn=False, **goal)
    assert f"{goal['goal']} was met in 1 of 1 episodes." in result.notes
    assert result.cost.interactions <= (2 if reward == "sparse" else 6)
    assert (tmp_path / "q-table.json").read_bytes() == table


def test_only_curiosity_is_rewarded_without_a_goal(tmp_path):
    play(LAMP, tmp_path, reward="none", episodes=1, actions=10)
    assert not (tmp_path / "q-table.json").exists()
    best = {}
    for reward in ("curiosity", "sparse"):
        play(LAMP, tmp_path, reward=reward, episodes=1, actions=10)
        best[reward] = max(value for row in rows(tmp_path) for value in row["values"].values())
    assert best["sparse"] < 0.1 < best["curiosity"]


def test_its_last_episode_is_no_saturation(tmp_path):
    result = play(level(tmp_path, links=()), tmp_path, **SHORT)
    assert result.coverage["interactables"].covered == 2
    assert result.ended == "budget" and not result.findings


def test_one_seed_gives_one_table(tmp_path):
    tables = []
    for seed in (1, 1, 2):
        play(level(tmp_path), tmp_path, seed=seed, **SHORT)
        tables.append(rows(tmp_path))
    assert tables[0] == tables[1] != tables[2]


def test_a_short_run_keeps_the_table_of_a_longer_one(tmp_path):
    play(level(tmp_path), tmp_path, **SHORT)
    trained = (tmp_path / "q-table.json").read_bytes()
    for _ in range(2):
        play(level(tmp_path), tmp_path, episodes=1, actions=1)
    assert [file.read_bytes() for file in tmp_path.glob("earlier/*/*")] == [trained]


def test_it_solves_and_keeps_what_the_goal_earned(tmp_path):
    result = playprobe.solve(level(tmp_path), "dB.open", out=tmp_path, agent="curiosity")
    assert [call.entity for call in result.plan if call.skill == "use"] == ["b1", "b3"]
    assert max(row["values"].get("use(b3)", 0) for row in rows(tmp_path)) > 25


def test_a_solver_without_episodes_left_gives_no_answer(tmp_path):
    target = level(tmp_path, links=())
    result = playprobe.solve(target, "dA.open", out=tmp_path, agent="curiosity", options=SHORT)
    assert result.exit == playprobe.Exit.NO_ANSWER


def test_an_observer_shares_what_it_sees_and_uses_nothing(tmp_path):
    target = level(tmp_path, APART, ["b1,dA"])
    facts = {}
    for agent in ("curiosity", "cmarl"):
        result = play(target, tmp_path, agent, **SHORT)
        facts[agent] = {fact for row in rows(tmp_path) for fact in row["state"]}
    assert facts["cmarl"] - facts["curiosity"] >= {"dA.open = true", "dA.open = false"}
    assert result.links == [("b1", "dA")]
    assert result.coverage["interactables"].undecided == ["b2"]


@pytest.mark.parametrize("agent", ["curiosity", "cmarl", "scriptless"])
def test_what_it_finds_is_shrunk_and_replays(tmp_path, agent):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Stays shut"\nrequire = "not dB.open"\n')
    target = level(tmp_path, TWO_DOORS.replace("B...", "B..&"))
    result = playprobe.play(target, out=tmp_path, agent=agent, rules=rules, steps=1200)
    (finding,) = (each for each in result.findings if each.kind == "rule")
    assert finding.interactions == 2
    assert playprobe.replay(tmp_path / finding.replay).exit == playprobe.Exit.FAILED


@pytest.mark.parametrize("agent", ["curiosity", "scriptless"])
def test_raw_controls_and_the_agents_own_state_will_do(tmp_path, agent):
    target = "python:tests.agents.learning.panel:Dial"
    (finding,) = play(target, tmp_path, agent, state="agent.*", episodes=8, actions=30).findings
    assert finding.interactions == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("rows:", "line 1"),
        ('{"format": 2}', "format 2 is newer"),
        ('{"format": 1, "abstraction": {}, "states": {}}', "Give the q-table.json"),
        ('{"abstraction": {"state": ["*.on"]}, "rows": []}', r'learned with \["\*.on"\]'),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, text, complaint):
    (tmp_path / "table.json").write_text(text)
    with pytest.raises(playprobe.InputError, match=complaint):
        play(LAMP, tmp_path, table=tmp_path / "table.json", state="*")


def test_a_team_needs_a_world_with_two_and_a_replay_a_table(tmp_path):
    with pytest.raises(playprobe.InputError, match="two agents"):
        play(LAMP, tmp_path, "cmarl")
    with pytest.raises(playprobe.InputError, match="table=FILE"):
        play(LAMP, tmp_path, learn=False)
