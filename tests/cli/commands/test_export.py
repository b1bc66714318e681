"""An exported test fails while its bug is there, and passes once it is fixed."""

import ast
import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.api.scripting import ScriptedTest
from playprobe.cli.main import cli
from playprobe.core.incident import Kind
from playprobe.findings.finding import Check, Finding
from playprobe.report.regression import regression_test
from playprobe.skills.plan import Call, HoldControls, Steering, WalkTo
from tests.levels import drawn

GAME = """
from playprobe.core.incident import Fault, Kind
from tests.toy import Corridor, thing

class Game(Corridor):
    def __init__(self):
        super().__init__({bug!r})

    def use(self, name):
        told = [Fault(kind, "404", "Not found") for kind in Kind if f"tells {{kind}}" == self.bug]
        if self.bug == "shows":
            self.things["sign"] = thing("sign", 9, text="TypeError: Cannot read property")
        return super().use(name) + told * (name == "red")
"""
ROOMS = """
    ###########
    #@1.A.2.B.#
    #...#...#.#
    ###########
"""
SOUND = drawn(ROOMS, "b1,dA", "b2,dB")
RULES = '[[rules]]\nname = "Twice is \\"enough\\""\nrequire = "green.uses < 3"\n'
TOLD_BY_WORLDS = (
    Kind.CONSOLE_ERROR,
    Kind.STUCK,
    Kind.BAD_VALUE,
    Kind.DEAD_HANDLER,
    Kind.OUT_OF_REACH,
    Kind.INTRUSION,
)
TOYS = {
    **{kind: f"tells {kind}" for kind in TOLD_BY_WORLDS},
    Kind.EXCEPTION: "order",
    Kind.CRASH: "crash",
    Kind.HANG: "hang",
    Kind.NAN_POSITION: "nan",
    Kind.NO_EFFECT: "dead",
    Kind.SUSPICIOUS_TEXT: "shows",
}
LEVELS = {
    Kind.FELL_OUT: drawn(ROOMS.replace("#...#.", "#. .#."), "b1,dA", "b2,dB"),
    Kind.LOAD_WARNING: drawn(ROOMS, "b1,dA,nothing", "b2,dB"),
    Kind.NEVER_OPENS: drawn(ROOMS, "b1,dA"),
    Kind.NEVER_USABLE: drawn(ROOMS.replace("2", "."), "b1,dA,dB") + "|,\n,,,,,,b^b2\n",
}
DIFFERENCES = {
    Kind.LOST_LINK: drawn(ROOMS, "b1,dA"),
    Kind.NEW_LINK: drawn(ROOMS, "b1,dA", "b2,dB,dA"),
    Kind.UNREACHABLE: drawn(ROOMS, "b1,dA", "b2,dB", A="w"),
    Kind.CHANGED: drawn(ROOMS, "b1,dA", "b2,dB", B="f:od>w^dB"),
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def toy(bug):
    Path("game.py").write_text(GAME.format(bug=bug))
    return "python:game.py:Game"


def level(text):
    Path("level.csv").write_text(text)
    return "level.csv"


def found(kind, target, **arguments):
    findings = playprobe.play(target, out="out", **arguments).findings
    return Path("out", next(each.replay for each in findings if each.kind is kind))


def export(*arguments):
    return CliRunner().invoke(cli, ["export", *map(str, arguments)])


def exported(finding):
    """The test as a function, with the finding's file gone."""
    assert export(finding, "--out", "suite/test_bug.py").exit_code == 0
    shutil.rmtree("out")
    (test,) = (v for k, v in runpy.run_path("suite/test_bug.py").items() if k.startswith("test_"))
    return lambda: test(ScriptedTest("test", Path("report"), [Path("suite")], {}).retest)


def fails_until(fix, test):
    with pytest.raises(AssertionError, match="Still there"):
        test()
    assert json.loads(Path("report/result.json").read_text())["findings"]
    fix()
    test()
    assert not Path("report").exists()


@pytest.mark.parametrize("kind", Kind)
def test_every_kind_of_finding(kind):
    if kind is Kind.RULE:
        Path("rules.toml").write_text(RULES)
        test = exported(found(kind, toy(""), rules="rules.toml"))
        fails_until(lambda: toy("dead"), test)
    elif kind is Kind.MISMATCH:
        playprobe.generate(level(SOUND), criterion="effect", out="tests")
        result = playprobe.run_suite("tests", level(DIFFERENCES[Kind.LOST_LINK]), out="out")
        fails_until(lambda: level(SOUND), exported(Path("out", result.findings[0].replay)))
    elif kind in TOYS:
        fails_until(lambda: toy("fixed"), exported(found(kind, toy(TOYS[kind]))))
    elif kind in LEVELS:
        fails_until(lambda: level(SOUND), exported(found(kind, level(LEVELS[kind]))))
    else:
        playprobe.play(level(SOUND), out="old")
        test = exported(found(kind, level(DIFFERENCES[kind]), baseline="old"))
        fails_until(lambda: level(SOUND), test)


def test_a_bug_that_shows_only_sometimes_is_tried_again():
    test = exported(found(Kind.EXCEPTION, toy("flaky")))
    assert "reproduced=(" in Path("suite/test_bug.py").read_text()
    fails_until(lambda: toy("fixed"), test)


def test_another_error_on_the_way_is_no_fix():
    test = exported(found(Kind.EXCEPTION, toy("order")))
    toy("unprepared")
    with pytest.raises(AssertionError, match="But now: Boom"):
        test()


def test_pytest_runs_it_from_any_folder():
    finding = found(Kind.FELL_OUT, level(LEVELS[Kind.FELL_OUT]))
    assert f"pytest test_{finding.stem.replace('-', '_')}.py" in export(finding).output
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", ".."]
    done = subprocess.run(command, cwd="out", capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Still there: A player can fall" in done.stdout) == (1, True)


def test_an_edited_test_is_never_overwritten():
    finding = found(Kind.CRASH, toy("crash"))
    assert [export(finding, "--out", "test_it.py").exit_code for _ in "12"] == [0, 0]
    Path("test_it.py").write_text("# mine")
    done = export(finding, "--out", "test_it.py")
    assert (done.exit_code, "exists and differs" in done.output) == (2, True)
    assert Path("test_it.py").read_text() == "# mine"


def test_a_finding_that_never_failed_in_a_replay_is_tried_first():
    finding = found(Kind.CRASH, toy("crash"))
    finding.write_text(json.dumps(json.loads(finding.read_text()) | {"reproduced": 0}))
    assert export(finding).exit_code == 0
    toy("fixed")
    assert export(finding, "--out", "again").exit_code == 3


texts = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("\"'\\\n{}#"))
points = st.tuples(*[st.floats(-99, 99)] * 3)
FIELDS = {
    **dict.fromkeys(["entity", "to", "key"], texts),
    **dict.fromkeys(["position", "towards", "by", "at"], points),
    **dict.fromkeys(["near", "to_near", "watching"], st.none() | points),
    **dict.fromkeys(["seconds", "patience"], st.floats(0, 30)),
    "steps": st.integers(1, 9),
    "values": points,
    "steering": st.builds(Steering, movers=st.tuples(st.tuples(texts, st.just(1), st.just(0)))),
}


def calls_of(skill):
    fields = FIELDS | ({"at": texts} if skill is HoldControls else {})
    fields |= {"near": texts, "scene": texts} if skill is WalkTo else {}
    return st.builds(skill, **{name: fields[name] for name in skill.model_fields if name in fields})


CALLS = [*map(calls_of, get_args(get_args(Call)[0]))]


@settings(max_examples=60)
@given(texts, st.lists(st.one_of(CALLS), max_size=8))
def test_text_stays_text_and_the_plan_comes_back_whole(text, calls):
    finding = Finding(
        id=text,
        severity="error",
        message=text,
        target="",
        options={text: [text]},
        rules=f"{text}.\n",
        plan={"player": calls},
        check=Check(kind=Kind.RULE, key=text),
    )
    source, names, given = regression_test(finding, text, None), {}, {}
    exec(source.encode(), names)
    names[ast.parse(source).body[-1].name](lambda target, **rest: given.update(rest, to=target))
    assert [goal._call for goal in given.pop("plan")] == calls
    assert given == {
        "to": text,
        "bug": text,
        "check": {"kind": "rule", "key": text},
        "rules": f"{text}.\n",
        "options": {text: [text]},
        "seed": 0,
    }
