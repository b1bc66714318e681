"""What a test's player does, and what makes a test fail."""

import json
from pathlib import Path

import pytest

import playprobe
from playprobe.api.scripting import ScriptedTest
from playprobe.core.event import Topic
from playprobe.formats.trace import read_trace
from playprobe.goals import (
    achieve,
    action,
    do,
    expect,
    first_of,
    goal,
    if_,
    repeat,
    sequence,
    step_off,
    use,
    wait,
    while_,
)
from tests.levels import drawn

ROOT = Path(__file__).parents[2]
VAULT = ROOT / "examples" / "levels" / "vault.csv"
TOY = f"python:{ROOT / 'tests' / 'toy.py'}:Corridor"
ROUND_THE_CORNER = """
    #########
    #@..A.!.#
    #.#######
    #......1#
    #########
"""
GAME = """
from types import SimpleNamespace
from tests.levels import world_of

def make():
    lab, told, shuts_at = world_of({!r}), {}, {}

    def step(actions):
        if lab._state.step == shuts_at:
            lab._state.active -= {{"dA"}}
            lab._refresh(["dA"])
        return lab.step(actions)

    names = ["traits", "reset", "observe", "close", *["truth", "blueprint"] * told]
    return SimpleNamespace(step=step, **{{name: getattr(lab, name) for name in names}})
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def play(out):
    """As the plugin's, but with its output in the scratch folder."""
    return ScriptedTest("a test", out, [], {}).play


@pytest.fixture
def level(tmp_path):
    def write(*arguments, told=True, shuts_at=None):
        """Unless `told`, the world has no ground truth. At step `shuts_at` door A shuts."""
        (file := tmp_path / "level.csv").write_text(drawn(*arguments))
        if told and shuts_at is None:
            return file
        (file := tmp_path / "game.py").write_text(GAME.format(drawn(*arguments), told, shuts_at))
        return f"python:{file}:make"

    return write


def rule(require, more=""):
    return f'[[rules]]\nname = "the rule"\nrequire = "{require}"\n{more}'


def test_a_failure_says_what_was_expected_and_seen_and_where_the_trace_is(play, out):
    with pytest.raises(AssertionError) as failure, play(VAULT) as player:
        player.use("button1")
        player.achieve(sequence(wait(1), expect("not door1.open", within=0.5), use("lever")))
    assert str(failure.value).splitlines() == [
        "Expected not door1.open within 0.5 s, but it did not hold from 1.1 s to 1.6 s."
        " door1 was last seen at 1.6 s with open = true.",
        "",
        "Goals of ann:",
        "  use(button1): met, 1 step",
        "  sequence: failed, 15 steps",
        "    wait(1 s): met, 10 steps",
        "    expect(not door1.open within 0.5 s): failed, 5 steps",
        "    use(lever): not started",
        "",
        f"Trace: {out / 'trace.mcap'}",
        f"Report: {out / 'report.html'}",
    ]
    result = json.loads((out / "result.json").read_text())
    assert (result["outcome"], result["reason"]) == ("fails", str(failure.value))
    assert "did not hold" in (out / "report.html").read_text()
    assert "<failure" in (out / "junit.xml").read_text()


@pytest.mark.parametrize(
    ("told", "said"),
    [(True, "open = false. In fact dA has open = true"), (False, "last seen at .* open = true")],
)
def test_expect_trusts_no_memory(play, level, told, said):
    file = level(ROUND_THE_CORNER, "b1,dA", told=told)
    with play(file) as player:
        player.expect("not dA.open")
        player.use("b1")
        assert not player.memory["dA"].properties["open"]
        with pytest.raises(AssertionError, match=f"it did not hold.*{said}"):
            player.expect("not dA.open")


def test_truth_judges_what_is_out_of_sight(play, level):
    with play(level(ROUND_THE_CORNER, "b1,dA")) as player:
        player.achieve("dA.open")
        player.expect("dA.open and b1.on", within=0)
        assert not player.memory["dA"].properties["open"]


def test_with_no_truth_only_what_is_seen_from_now_on_counts(play, level):
    with play(level(ROUND_THE_CORNER, told=False)) as player:
        with pytest.raises(AssertionError, match="not known to hold"):
            player.expect("not known(b1)", within=0)
        player.go_to("b1")
        with pytest.raises(AssertionError, match=r"not known to hold.*dA was last seen at 0"):
            player.expect("not dA.open", within=0.2)
        player.expect("not dA.open and not b1.on")


@pytest.mark.parametrize("told", [True, False])
def test_a_door_that_swings_shut_out_of_sight_is_not_achieved(play, level, told):
    with play(level(ROUND_THE_CORNER, "b1,dA", told=told, shuts_at=100)) as player:
        player.achieve("dA.open")
        player.go_to("b1")
        player.wait(10)
        player.achieve("dA.open")
        player.expect("dA.open and not b1.on")


def test_within_is_kept_to_the_step(play):
    with play(TOY, options={"bug": "fixed"}) as player:
        with pytest.raises(AssertionError, match=r"from 0.0 s to 2.9 s"):
            player.expect("known(spark)", within=2.9)
        player.expect("known(spark)", within=0.1)
        assert player.memory.seconds == 3.0


@pytest.mark.parametrize(
    ("call", "argument", "advice"),
    [
        ("use", "buton1", "Did you mean 'button1'"),
        ("look_at", "Door1", "Did you mean 'door1'"),
        ("go_to", "dor1", "Did you mean 'door1'"),
        ("expect", "dor1.open", "Did you mean 'door1'"),
        ("expect", "not door1.opne", "Did you mean 'open'"),
        ("achieve", "dor3.open", "Did you mean 'door3'"),
        ("achieve", "door3.opne", "Did you mean 'open'"),
        ("achieve", if_("dor1.open", wait(1)), "Could not tell.*Did you mean 'door1'"),
        ("achieve", while_("door1.opne", wait(1)), "Could not tell.*Did you mean 'open'"),
        ("achieve", goal("door1.open", action(wait(1), when="buton1.on")), "enabled.*'button1'"),
        ("use", "door1", "not usable"),
        ("go_to", (14, 0, 2), "No open way"),
    ],
)
def test_a_wrong_name_fails_with_advice(play, call, argument, advice):
    with pytest.raises(AssertionError, match=advice), play(VAULT) as player:
        getattr(player, call)(argument)


@pytest.mark.parametrize(
    "around",
    [
        repeat,
        lambda g: first_of(g, wait(0)),
        lambda g: goal("door1.open", g),
        lambda g: while_("not door1.open", g),
    ],
)
def test_no_structure_swallows_a_failed_expectation(play, around):
    with pytest.raises(AssertionError, match=r"Expected door1.open"), play(VAULT) as player:
        player.achieve(around(expect("door1.open")))


@pytest.mark.parametrize(
    ("limit", "said"), [({"steps": 50}, "50 steps"), ({"seconds": 0.1}, "0.1 s")]
)
def test_an_endless_goal_ends_with_the_bounds_of_the_test(play, limit, said):
    with pytest.raises(AssertionError, match=said), play(VAULT, **limit) as player:
        player.achieve(repeat(goal("door1.open")))


def test_a_budget_ends_a_solver(play):
    spent = r"ran out of budget\. gate was never seen(.|\n)*failed, 5 of 5 steps"
    with pytest.raises(AssertionError, match=spent), play(VAULT) as player:
        player.achieve("gate.open", budget=5)


@pytest.mark.parametrize("solver", ["auto", "sa1", "sa2", "random"])
def test_any_solver_can_be_named(play, solver):
    with play(VAULT) as player:
        player.achieve("door3.open", solver=solver)
        player.go_to("lever")


@pytest.mark.parametrize(("first", "resets"), [(wait(1), True), (use("b1"), False)])
def test_a_solver_resets_only_while_nothing_was_used(play, level, out, first, resets):
    file = level("#########\n#1.2@.3A!#\n#########")
    with pytest.raises(AssertionError, match="Could not achieve"), play(file) as player:
        player.achieve(sequence(first, achieve("dA.open")))
    assert (len(list(read_trace(out / "trace.mcap", [Topic.RESET]))) > 1) == resets


@pytest.mark.parametrize(
    ("bug", "names", "said"),
    [
        ("order", ["green", "blue", "red"], "Boom"),
        ("crash", ["red", "green"], "KeyError"),
        ("hang", ["green"], "stopped answering"),
        ("nan", ["blue"], "not a number"),
    ],
)
def test_a_fault_fails_the_test_though_it_is_caught(play, out, bug, names, said):
    with pytest.raises(AssertionError, match=said), play(TOY, options={"bug": bug}) as player:
        player.wait(1)
        with pytest.raises(AssertionError, match=said):
            player.achieve(first_of(sequence(*map(use, names)), wait(1)))
    (file,) = (out / "findings").glob("*.json")
    assert playprobe.replay(file).exit == 1
    assert json.loads(file.read_text())["minimal"]


def test_a_fall_fails_the_test(play, level):
    with pytest.raises(AssertionError, match="fall out"), play(level("####\n#@. \n####")) as player:
        player.achieve(step_off((2, 0, 1), towards=(4, 0, 1)))


def test_a_warning_fails_only_on_request(play, level):
    file = level(ROUND_THE_CORNER, "b1,nothing")
    with pytest.warns(UserWarning, match="nothing"), play(file):
        pass
    with pytest.raises(AssertionError, match="nothing"), play(file, fail_on="warning"):
        pass


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (rule("not door1.open"), "At 0.1 s: 'the rule' fails"),
        (rule("button1.used -> eventually[0s, 9s](gate.open)"), "At 9.1 s: 'the rule' fails"),
        (rule("not gaet.open"), "'the rule' ended as inconclusive"),
        (
            rule(
                "gate.open", 'situation = "S"\nrequired = true\n[situations.S]\nwhile = "lever.on"'
            ),
            "'the rule' ended as not_exercised",
        ),
    ],
)
def test_a_rule_fails_the_test_unless_it_is_shown_to_hold(play, rules, said):
    with pytest.raises(AssertionError, match=said), play(VAULT, rules=rules) as player:
        player.use("button1")


def test_agents_act_in_the_same_steps(play, out):
    with play(VAULT, agents=2) as (ann, bob):
        bob.start(do("move", towards=(3, 0, 3), steps=10))
        ann.achieve(do("move", towards=(3, 0, 1), steps=10))
        assert ann.memory.seconds == bob.memory.seconds == 1.0
        assert ann.memory.position[0] > 2.5 < bob.memory.position[0]
        assert ann.memory["bob"].position[0] == pytest.approx(bob.memory.position[0])
    actions = [
        (e.data["id"], e.data["action"]) for e in read_trace(out / "trace.mcap", [Topic.AGENT])
    ]
    assert actions[2:4] == [("ann", "move"), ("bob", "move")]


def test_a_door_that_a_mate_opened_out_of_sight_is_tried(play, tmp_path):
    picture = ROUND_THE_CORNER.replace(".1#", "b1#")
    (file := tmp_path / "two.csv").write_text(drawn(picture, "b1,dA", b="f:a^bob"))
    with play(file, agents=["bob", "p"]) as (bob, mate):
        mate.go_to((2, 0, 3))
        assert not mate.memory["dA"].properties["open"]
        bob.use("b1")
        mate.go_to("Finish")
        mate.expect("agent.gameover")


def test_a_player_is_of_no_use_after_its_block(play):
    with play(VAULT) as player:
        pass
    with pytest.raises(playprobe.InputError, match="inside the `with` block"):
        player.expect("not door1.open")


def test_a_goal_that_was_only_started_must_still_be_met(play):
    with pytest.raises(AssertionError, match="Goals of bob"), play(VAULT, agents=2) as (_, bob):
        bob.start(expect("door1.open", within=3))


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"agents": 3}, "this world has ann, bob"),
        ({"agents": ["anne"]}, "Did you mean 'ann'"),
        ({"agents": ["ann", "ann"]}, "only once"),
        ({"rule": "x.toml"}, "Did you mean 'rules'"),
        ({"rules": "absent.toml"}, "Check the path"),
        ({"seed": -1}, "seed"),
        ({"options": {"view": 3}}, "no option"),
    ],
)
def test_a_wrong_setting_is_named_and_leaves_nothing(play, out, settings, advice):
    with pytest.raises(playprobe.InputError, match=advice), play(VAULT, **settings):
        pass
    assert not out.exists()
