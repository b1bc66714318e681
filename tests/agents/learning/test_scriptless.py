import json
import random
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

import playprobe
from playprobe.agents.colleagues import Colleagues
from playprobe.agents.papers.learning.scriptless.agent import Scriptless, ScriptlessOptions
from playprobe.agents.papers.learning.scriptless.model import Hop, ScopedAbstraction, StateModel
from playprobe.agents.papers.learning.scriptless.selection import UnvisitedFirst
from playprobe.campaigns.workers.board import AtBoard, Board
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from tests.agents.learning.panel import Panel
from tests.levels import drawn

PANEL = "python:tests.agents.learning.panel:Panel"
ROOMS = """
    #########
    #1..#..2#
    #.@.A...#
    #########
"""
OWN = """
def last(state, actions, chance):
    return actions[-1]

def lit(before, action, after):
    return sum(fact.endswith("true") for fact in after.facts)

def latest(value, reward, best_next):
    return reward

def broken(*arguments):
    return 1 / 0
"""

hops = st.lists(st.tuples(st.sampled_from("pqrs"), st.sampled_from("xy"), st.sampled_from("pqrs")))


def play(target, out, **options):
    result = playprobe.play(target, out=out, agent="scriptless", options=options)
    return result, StateModel.read(out / "states.json")


def steps(folder):
    return json.loads((folder / "steps.json").read_text())["steps"]


def model_of(triples):
    model = StateModel(abstraction=ScopedAbstraction(), states={})
    for source, action, target in triples:
        start, end = (model.add(frozenset(each), ["x", "y"], 1) for each in (source, target))
        model.record(Hop(start, action, end))
    return model


def merged(*models):
    return reduce(lambda whole, part: whole.merge(part) or whole, models, model_of([]))


@given(hops, hops)
def test_merging_knows_neither_order_nor_repetition(first, second):
    a, b = model_of(first), model_of(second)
    assert merged(a, b) == merged(b, a, b)
    assert sorted(merged(a, b).unvisited()) == sorted(model_of(first + second).unvisited())


@given(hops.filter(bool))
def test_the_way_leads_to_a_nearest_unvisited_action(triples):
    model = model_of(triples)
    start = next(iter(model.states))
    distances = {start: 0}
    for distance in range(1, 5):
        reached = [t for s in distances for ts in model.states[s].actions.values() for t in ts]
        distances = dict.fromkeys(reached, distance) | distances
    granted = []
    selection = UnvisitedFirst(model, random.Random(0), lambda *work: not granted.append(work))
    nearest = [distances[state] for state, _ in model.unvisited() if state in distances]
    assert selection.set_out_from(start) == bool(nearest)
    assert [distances[state] for state, _ in granted] == sorted(nearest)[:1]
    assert set(granted) <= set(model.unvisited())


def test_a_navigable_state_is_what_can_be_walked_to(tmp_path):
    (tmp_path / "level.csv").write_text(drawn(ROOMS, "b1,dA"))
    result, model = play(tmp_path / "level.csv", tmp_path, state="*.open")
    shut, opened = model.states.values()
    assert shut.facts == ["b1", "dA.open = false"]
    assert opened.facts == ["b1", "b2", "dA.open = true"]
    assert shut.places < opened.places
    assert [model.states[each] for each in shut.actions["use(b1)"]] == [opened]
    assert not model.unvisited()
    assert result.ended == "budget" and not result.findings
    assert "The states leave out what has changed, such as b1.on, b2.on." in result.notes


def test_with_nothing_left_out_or_unvisited_it_is_saturated(tmp_path):
    (tmp_path / "level.csv").write_text(drawn(ROOMS, "b1,dA"))
    result, _ = play(tmp_path / "level.csv", tmp_path)
    assert result.ended == "saturated"
    assert [(each.kind, each.entities) for each in result.findings] == [("no_effect", ["b2"])]


def test_in_the_scope_of_the_view_it_chooses_where_to_go(tmp_path):
    (tmp_path / "level.csv").write_text(drawn(ROOMS, "b1,dA"))
    result, model = play(tmp_path / "level.csv", tmp_path, scope="view", episodes=1, actions=30)
    assert any(step["action"].startswith("go_to(") for step in steps(tmp_path))
    assert len({fact for s in model.states.values() for fact in s.facts if "near" in fact}) > 1
    assert result.coverage["interactables"].covered == 2


@pytest.mark.parametrize(("options", "states"), [({}, 8), ({"ignore": "s0.*"}, 4)])
def test_the_abstraction_decides_the_states(tmp_path, options, states):
    _, model = play(PANEL, tmp_path, switches=3, **options)
    assert len(model.states) == states and not model.unvisited()


def test_unvisited_first_leaves_fewer_actions_out_than_chance(tmp_path):
    budget = {"switches": 3, "episodes": 1, "actions": 30}
    _, guided = play(PANEL, tmp_path, **budget)
    _, blind = play(PANEL, tmp_path, policy="Random", **budget)
    assert not guided.unvisited() and blind.unvisited()


def test_a_resumed_run_does_what_was_left_and_claims_no_saturation(tmp_path):
    _, first = play(PANEL, tmp_path, switches=3, episodes=1, actions=12)
    result, second = play(PANEL, tmp_path, switches=3, resume=tmp_path / "states.json")
    assert first.unvisited() and not second.unvisited()
    assert result.cost.interactions < 24 and result.ended == "budget"
    result, _ = play(PANEL, tmp_path, switches=3, resume=tmp_path / "states.json")
    assert result.exit == playprobe.Exit.NO_ANSWER


def test_a_users_own_functions_choose_and_learn(tmp_path):
    (file := tmp_path / "own.py").write_text(OWN)
    own = {"policy": f"{file}:last", "reward": f"{file}:lit", "q_function": f"{file}:latest"}
    _, model = play(PANEL, tmp_path, episodes=1, actions=2, **own)
    assert [state.values for state in model.states.values()] == [{"use(s1)": 1}, {"use(s1)": 0}]


@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("policy", "gredy", "Did you mean 'greedy'"),
        ("policy", "own.py:lit", "raised AttributeError"),
        ("policy", lambda *arguments: "fly", "chose 'fly'"),
        ("reward", "own.py:broken", "ZeroDivisionError"),
        ("reward", lambda *arguments: None, "finite number"),
        ("q_function", "own.py:missing", "no function 'missing'"),
        ("resume", "own.py", "Give the states.json"),
        ("resume", "dangling.json", "there is no state 'gone'"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, monkeypatch, option, value, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "dangling.json").write_text('{"abstraction":{},"starts":["gone"],"states":{}}')
    with pytest.raises(playprobe.InputError, match=complaint):
        play(PANEL, tmp_path, **{option: value})


def driven(colleagues, seed=0):
    agent = Scriptless(Panel.traits, seed, ScriptlessOptions())
    agent.join(colleagues)
    return agent, Session(Panel(switches=4), Setup("", None, None, 0)).drive(agent)


def test_it_takes_no_action_that_it_is_refused():
    class Refusing(Colleagues):
        def claim(self, work):
            return work[1] != "use(s0)"

    agent, run = driven(Refusing())
    list(run)
    assert {action for _, action in agent.model.unvisited()} == {"use(s0)"}
    assert agent.is_spent


def test_two_with_one_board_share_the_actions_and_end_with_one_model():
    board = Board()
    at_board = [AtBoard(lambda name, *rest: getattr(board, name)(*rest), n) for n in (0, 1)]
    (first, one), (second, other) = map(driven, at_board, (0, 1))
    while next(one, "over") != "over" or next(other, "over") != "over":
        next(other, None)
    for agent in (first, second, first):
        agent.confer()
    assert first.model == second.model and not first.model.unvisited()
    assert max(len(first.deeds), len(second.deeds)) < 16 * 4


def test_the_steps_name_their_findings_and_have_pictures(tmp_path):
    result, _ = play(PANEL, tmp_path, switches=1, shows="Oops", suspicious="Oops", camera=True)
    start, on, off = steps(tmp_path)
    assert (start["action"], on["source"]) == ("start", start["target"])
    assert (on["findings"], off["findings"]) == ([], [result.findings[0].id])
    assert on["screenshot"] and off["target"] == start["target"]
    playprobe.play(PANEL, out=tmp_path, agent="random", steps=5)
    assert (tmp_path / "states.json").exists()
    assert 'id="states"' not in (tmp_path / "report.html").read_text()
