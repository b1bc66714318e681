from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.formats.level import parse_level
from playprobe.skills.plan import describe
from tests.decidable import search_all_states
from tests.levels import drawn, mazes

TOY = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"
ROOMS = """
    #################
    #1.2#3..#...#...#
    #.@.A...B..4C..!#
    #...#...#...#...#
    #################
"""
SECRETIVE = """
from playprobe.core.world import Blueprint
from tests.toy import Corridor, thing

class World(Corridor):
    blueprint = Blueprint

    def truth(self):
        return (thing("red", 1, armed="blue" in self.history),)
"""
CHAIN = drawn(ROOMS, "b2,dA", "b3,dB", "b4,dC")


@pytest.fixture
def solve(tmp_path):
    def run(text, goal, **arguments):
        (tmp_path / "level.csv").write_text(text)
        return playprobe.solve(tmp_path / "level.csv", goal, out=tmp_path, **arguments)

    return run


def uses(result):
    return [describe(call) for call in result.plan if call.skill == "use"]


@pytest.mark.parametrize("policy", ["nearest_to_agent", "nearest_to_target", "random"])
@pytest.mark.parametrize("agent", ["auto", "sa1", "sa2", "random"])
def test_each_solver_gives_the_plan_and_no_more(agent, policy, solve):
    result = solve(CHAIN, "dC.open", agent=agent, options={"policy": policy})
    assert (result.exit, result.outcome, result.ended) == (0, "met", "goal")
    assert uses(result) == ["use(b2)", "use(b3)", "use(b4)"]


def test_sa2_unlocks_a_way_that_it_has_shut(solve):
    picture = """
        #############
        #####...#..1#
        #.B...@.A...#
        #####...#..2#
        #############
    """
    level = drawn(picture, "b1,dA,dB", "b2,dA", A="f:od>w^dA")
    result = solve(level, "dB.open", agent="sa2", options={"view_distance": 3})
    assert sorted(uses(result)) == ["use(b1)", "use(b2)"]


def test_sa1_undoes_nothing(solve):
    level = drawn(ROOMS, "b1,dA", "b2,dA", "b3,dB")
    result = solve(level, "dB.open", agent="sa1")
    assert (result.exit, "SA1 has nothing left to try" in result.reason) == (3, True)
    assert solve(level, "dB.open").outcome == "met"


@settings(max_examples=40)
@given(text=mazes(), choice=st.integers(0, 10))
def test_auto_opens_any_door_that_can_be_opened_and_says_so_of_the_others(
    text, choice, tmp_path_factory
):
    level, folder = parse_level(text, "level.csv"), tmp_path_factory.mktemp("maze")
    assume(doors := [door.id for door in level.of_kind("door")])
    door, truth = doors[choice % len(doors)], search_all_states(level)
    (folder / "level.csv").write_text(text)

    result = playprobe.solve(folder / "level.csv", f"{door}.open", out=folder)

    assert result.outcome == ("met" if door in truth.seen_open else "unreachable")
    assert not result.notes


def test_several_things_are_brought_into_their_states_at_once(solve):
    level = drawn(ROOMS, "b1,dA", "b2,dB,dC", "b3,dC", "b4,dB")
    result = solve(level, "dC.open and dB.open and b3.on == b4.on and not b1.on == b2.on")
    assert result.outcome == "unreachable"
    result = solve(level, "dA.open and dB.open and not dC.open and not b4.on")
    assert sorted(uses(result)) == ["use(b1)", "use(b2)", "use(b3)"]


def test_a_door_that_nothing_opens_is_unreachable_with_the_reason(solve):
    result = solve(drawn(ROOMS, "b2,dA"), "dB.open")
    assert (result.exit, result.outcome, result.findings) == (1, "unreachable", [])
    assert "3 things" in result.reason and "with open = false" in result.reason


def test_a_spent_budget_is_no_answer(solve):
    result = solve(CHAIN, "dC.open", steps=5)
    assert (result.exit, result.outcome, result.plan) == (3, "budget", None)


def test_a_goal_about_the_agent_is_met_or_left_undecided(solve):
    assert solve(CHAIN, "agent.gameover").outcome == "met"
    assert solve(CHAIN, "agent.health < 50").outcome == "budget"


def test_a_numeric_goal_is_pushed_for(tmp_path):
    assert uses(playprobe.solve(TOY, "green.uses >= 30", out=tmp_path)) == ["use(green)"] * 30


def test_a_bug_on_the_way_fails_the_run(tmp_path):
    result = playprobe.solve(TOY, "blue.uses > 0", out=tmp_path, options={"bug": "crash"})
    assert (result.exit, [finding.kind for finding in result.findings]) == (1, ["crash"])


def test_the_published_example_that_sa2_cannot_solve(shared, tmp_path):
    level = shared / "levels" / "iv4xrdemo" / "buttons_doors_1.csv"
    result = playprobe.solve(level, "door3.open", out=tmp_path)
    assert uses(result) == ["use(button1)", "use(button3)", "use(button4)"]


def test_a_goal_about_what_no_player_sees_is_judged_by_the_truth(tmp_path):
    (tmp_path / "secretive.py").write_text(SECRETIVE)
    result = playprobe.solve(f"python:{tmp_path}/secretive.py:World", "red.armed", out=tmp_path)
    assert (result.outcome, uses(result)) == ("met", ["use(blue)"])
