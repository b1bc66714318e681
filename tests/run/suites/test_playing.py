"""From a model's suite to a finding, on levels and on a world without ground truth."""

import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

import playprobe
from playprobe.api.generating import generate
from playprobe.api.models import open_model
from playprobe.api.scripting import ScriptedTest
from playprobe.api.suites import run_suite
from playprobe.api.verifying import verify
from playprobe.cli.main import cli
from playprobe.core.incident import Kind
from playprobe.findings.finding import Finding
from playprobe.models.suite import suite_of
from playprobe.models.writing import ModelBuilder
from playprobe.run.folder import Folder
from playprobe.skills.plan import describe
from tests.levels import drawn

ROOMS = """
    ##############
    #@1.A.2.B.3.!#
    #.4.#...#....#
    ##############
"""
USE_GREEN = {"skill": "use", "entity": "green"}
LINKS = "b1,dA", "b2,dB", "b3,dA"
TOY = f"python:{Path(__file__).parents[2] / 'toy.py'}:Corridor"
BLIND = """
from pathlib import Path
from playprobe.formats.level import read_level
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.mutants import Rewired

def make():
    return Rewired(read_level(Path({file!r})), LabOptions(view_distance=3))
"""
PANEL = f"python:{Path(__file__).parents[1] / 'regression/panel.py'}:Panel"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def level(name, *links, picture=ROOMS, **cells):
    Path(name).write_text(drawn(picture, *links, **cells))
    return name


def stored(model, *tests):
    machine = open_model(model)
    Folder(Path()).save_suite(suite_of("test", machine, map(machine.follow, tests)))
    return "suite.json"


def switches(**variables):
    """Of the toy corridor, where each switch counts its uses."""
    model = ModelBuilder("in", variables)
    for name in ("red", "green", "blue"):
        effects = {name: f"{name} + 1"} if name in variables else {}
        model.transition(name, "in", effects=effects, calls=[{"skill": "use", "entity": name}])
    return model


def uses(name, own="uses"):
    return {"initial": 0, "entity": name, "property": own}


def mismatches(result):
    files = [Path("playprobe-out", f.replay) for f in result.findings if f.kind is Kind.MISMATCH]
    return {file: Finding.read(file) for file in files}


def plan_of(finding):
    return [describe(call) for call in finding.calls if call.skill != "wait"]


def invoke(*arguments):
    return CliRunner().invoke(cli, [*map(str, arguments)], catch_exceptions=False)


def run_exported(file):
    for name, test in runpy.run_path(file).items():
        if name.startswith("test_"):
            scripted = ScriptedTest(name, Path("scripted"), [Path(file).parent], {})
            test(scripted.retest if "retest" in test.__code__.co_varnames else scripted.play)


def test_a_suite_passes_on_its_level_and_covers_what_it_set_out_to():
    made = generate(level("sound.csv", *LINKS))
    result = run_suite("playprobe-out", "sound.csv")
    assert (result.exit, result.findings, result.notes) == (0, [], [])
    assert {trial.verdict for trial in result.runs} == {"passed"}
    assert result.coverage["transitions"].covered == made.coverage["transitions"].covered


@pytest.mark.parametrize(
    ("links", "plan", "expected"),
    [
        (LINKS[:2], ["use(b1)", "use(b2)", "use(b3)"], "dA.open to be false"),
        ((*LINKS, "b4,dB"), ["use(b4)"], "dB.open to be false"),
        ((*LINKS, "b2,dA"), ["use(b1)", "use(b2)"], "dA.open to be true"),
    ],
)
def test_a_changed_link_is_a_short_replay_that_passes_on_the_sound_level(links, plan, expected):
    generate(level("sound.csv", *LINKS))
    result = run_suite("playprobe-out/suite.json", level("changed.csv", *links))
    ((file, finding),) = mismatches(result).items()
    assert (result.exit, plan_of(finding)) == (1, plan)
    assert expected in finding.message and finding.minimal and finding.reproduced == 3
    assert [playprobe.replay(file, target=t).exit for t in ("changed.csv", "sound.csv")] == [1, 0]


def test_a_mismatch_exports_like_any_finding():
    generate(level("sound.csv", *LINKS))
    (file,) = mismatches(run_suite("playprobe-out", level("build.csv", *LINKS[1:])))
    assert invoke("export", file, "--out", "test_bug.py").exit_code == 0
    with pytest.raises(AssertionError, match="Still there"):
        run_exported("test_bug.py")
    level("build.csv", *LINKS)
    run_exported("test_bug.py")


def test_a_shorter_plan_expects_what_the_model_says_of_it():
    suite = stored(switches(green=uses("green")), ["red", "red", "blue", "green", "green"])
    assert run_suite(suite, TOY).exit == 0
    model = switches(green=uses("green"))
    model.transition("twice", "in", effects={"green": "green + 2"}, calls=[USE_GREEN])
    result = run_suite(stored(model, ["green", "red", "green", "twice"]), TOY)
    (finding,) = mismatches(result).values()
    assert "step 4, twice" in result.runs[0].message and "be 4, but it is 3" in finding.detail
    assert (plan_of(finding), finding.check.expect.value) == (["use(green)", "look_at(green)"], 2)


def test_a_test_that_cannot_be_carried_out_is_no_pass():
    suite = stored(switches(red=uses("red")), ["red"], ["red", "blue"])
    result = run_suite(suite, TOY, options={"without": "blue"})
    assert (result.exit, [t.verdict for t in result.runs]) == (3, ["passed", "undecided"])
    assert "step 2, blue. use(blue) failed" in result.runs[1].message
    assert result.coverage["transitions"].undecided == ["green", "blue"]
    result = run_suite(suite, TOY, steps=3)
    assert (result.exit, {t.verdict for t in result.runs}) == (3, {"undecided"})


def test_a_property_that_the_world_lacks_is_no_pass():
    suite = stored(switches(red=uses("red"), blue=uses("blue", "used_up")), ["red", "blue"])
    result = run_suite(suite, TOY)
    assert result.exit == 3 and "blue.used_up" in result.doubts[0]


@pytest.mark.parametrize(("bug", "kind"), [("order", Kind.EXCEPTION), ("crash", Kind.CRASH)])
def test_a_fault_fails_its_own_test_alone(bug, kind):
    suite = stored(switches(red=uses("red")), ["blue", "red", "green"], ["red"])
    result = run_suite(suite, TOY, options={"bug": bug})
    assert [t.verdict for t in result.runs] == ["failed", "passed"]
    assert [finding.kind for finding in result.findings] == [kind]


def test_a_player_who_dies_of_wear_goes_on_but_not_one_who_cannot_survive():
    fiery = level("fiery.csv", "b1,dA", picture="#########\n#@1.*.2A#\n#########")
    result = run_suite(stored(fiery, ["toggle:b1", *["b1>b2", "b2>b1"] * 12]), fiery)
    assert result.exit == 0 and "Deaths" in result.notes[0]
    walls = "#" * 48
    deadly = level("deadly.csv", picture=f"{walls}\n#@1{'.*' * 21}.2#\n{walls}")
    result = run_suite(stored(deadly, ["toggle:b1", "b1>b2"]), deadly)
    assert result.exit == 3 and "dead" in result.runs[0].message


def test_a_learned_models_suite_tells_its_world_from_a_changed_one():
    playprobe.play(PANEL, out="learned")
    generate("learned", out="learned")
    assert run_suite("learned", PANEL).exit == 0
    result = run_suite("learned", PANEL, options={"change": "plus"})
    ((file, finding),) = mismatches(result).items()
    assert finding.entities == ["score"]
    assert [playprobe.replay(file, options={"change": c}).exit for c in ("plus", "")] == [1, 0]


def test_without_ground_truth_the_player_looks_and_a_stale_sighting_proves_nothing():
    def blind(file):
        Path("blind.py").write_text(BLIND.format(file=file))
        return "python:blind.py:make"

    generate(level("sound.csv", *LINKS), criterion="effect", out="suite")
    assert run_suite("suite", blind("sound.csv")).exit == 0
    result = run_suite("suite", blind(level("changed.csv", *LINKS[:2])))
    ((file, finding),) = mismatches(result).items()
    assert plan_of(finding) == ["use(b1)", "use(b2)", "use(b3)", "look_at(dA)"]
    assert playprobe.replay(file, target=blind("sound.csv")).exit == 0
    finding.plan["p"].pop()
    finding.write(file.parent)
    assert playprobe.replay(file, target=blind("sound.csv")).exit == 3


def test_a_witness_is_a_test():
    assert verify(level("sound.csv", *LINKS), "F at(Finish)", exists=True).exit == 0
    assert run_suite("playprobe-out/witness.json", "sound.csv").exit == 0
    assert run_suite("playprobe-out/witness.json", level("shut.csv", "b1,dA")).exit == 1


def test_exported_tests_fail_with_the_level_and_keep_names_as_text():
    name = "it's A) \\"
    links, cells = (f"b1,{name}", "b2,dB"), {"A": f"f:d>w^{name}"}
    generate(level("build.csv", *links, **cells))
    assert (
        invoke("run", "playprobe-out", "build.csv", "--export", "tests/test_it.py").exit_code == 0
    )
    assert 'player.expect("dB.open")' in Path("tests/test_it.py").read_text()
    run_exported("tests/test_it.py")
    level("build.csv", *links, "b4,dB", **cells)
    with pytest.raises(AssertionError, match=r"Expected (not )?dB.open"):
        run_exported("tests/test_it.py")


def test_the_same_command_runs_test_classes():
    model = ModelBuilder("idle", name="Shop").transition("pay", "idle").transition("quit", "idle")
    Path("steps.py").write_text(
        "class Shop:\n  def idle(self): pass\n  def pay(self): pass\n  def quit(self): 1 / 0\n"
    )
    suite = stored(model, ["pay"], ["pay", "quit"])
    done = invoke("run", suite, "--classes", "steps.py")
    assert done.exit_code == 1 and "Step 2, Shop.quit: ZeroDivisionError" in done.output
    refused = invoke("run", suite, level("sound.csv", *LINKS))
    assert refused.exit_code == 2 and "--classes" in refused.output
    assert invoke("run", suite).exit_code == 2
