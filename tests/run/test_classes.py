import subprocess
import sys

import pytest

from playprobe import InputError, TargetError
from playprobe.api.classes import class_tests
from playprobe.run.classes import run_classes
from tests.graphwalker import graph, machine_of

HUB = {"sharedState": "hub"}
MACHINE = machine_of(
    graph(
        (">a", {"actions": ["n = 1; global.on = true"]}),
        ("a>b", {"guard": "n < 9", "actions": ["n++"]}),
        name="A",
        start=">a",
        vertices={"a": {"name": "", "actions": ["n *= 2"]}, "b": HUB},
    ),
    graph("c>c", name="B", start="", vertices={"c": HUB}),
)
TEST = MACHINE.follow([">a", "a>b", "c>c"])
PROJECT = """
import sys, pytest
from tests.notes import note

def setUpRun(): note("setUpRun")
def tearDownRun(): note("tearDownRun")
def beforeStep(): note("before")
def afterStep(): note("after")

class A:
    def setUpModel(self): note("A.setUpModel")
    def tearDownModel(self): note("A.tearDownModel")
    def beforeStep(self): note("A.before")
    def afterStep(self): note("A.after")
    def e_a(self, data): note("e_a"); {e_a}
    def e_ab(self, data, step): {e_ab}
    def v_b(self): pass

class B:
    def tearDownModel(self): note("B.tearDownModel")
    async def e_cc(self, data): {e_cc}
    def v_c(self): pass
"""
NOTES = """
def note(name):
    print(name)
    assert name != {failing!r}, "planted"
"""


@pytest.fixture
def project(tmp_path):
    def write(failing="", **bodies):
        (tmp_path / "tests").mkdir()
        (tmp_path / "tests/notes.py").write_text(NOTES.format(failing=failing))
        bodies = dict.fromkeys(["e_a", "e_ab", "e_cc"], "pass") | bodies
        (tmp_path / "tests/test.py").write_text(PROJECT.format(**bodies))
        return tmp_path / "tests"

    return write


# As `altwalker walk` 0.4.0 calls them.
@pytest.mark.parametrize(
    ("failing", "calls"),
    [
        ("setUpRun", ""),
        ("A.setUpModel", "A.setUpModel tearDownRun"),
        ("before", "A.setUpModel before A.tearDownModel tearDownRun"),
        ("e_a", "A.setUpModel before A.before e_a A.after after A.tearDownModel tearDownRun"),
        ("A.after", "A.setUpModel before A.before e_a A.after A.tearDownModel tearDownRun"),
    ],
)
def test_a_failure_ends_the_test_and_teardowns_follow(failing, calls, project, capsys):
    (outcome,) = run_classes(MACHINE, [TEST], project(failing))
    assert capsys.readouterr().out.split() == ["setUpRun", *calls.split()]
    assert outcome.failure == "AssertionError: planted"
    assert "notes.py" in outcome.details
    assert "walk.py" not in outcome.details


def test_a_failing_teardown_fails_the_test_and_the_others_still_run(project, capsys):
    (outcome,) = run_classes(MACHINE, [TEST], project("A.tearDownModel"))
    assert capsys.readouterr().out.split()[-2:] == ["B.tearDownModel", "tearDownRun"]
    assert (outcome.element, outcome.steps) == ("A.tearDownModel", 3)


def test_data_comes_as_text_and_edits_go_back(project):
    package = project(
        e_a="assert data == {'n': '1', 'global.on': 'true'}; data.update(n=3, user='ann')",
        e_ab="assert (data['n'], data['user'], step['id']) == ('7', 'ann', 'a>b')",
        e_cc="assert data == {'global.on': 'true'}",
    )
    ours = sys.modules["tests"]
    assert [each.failure for each in run_classes(MACHINE, [TEST, TEST], package)] == [None, None]
    assert sys.modules["tests"] is ours


@pytest.mark.parametrize("body", ["sys.exit(0)", "pytest.fail('no')", "assert False"])
def test_no_way_out_of_a_method_passes(body, project):
    (outcome,) = run_classes(MACHINE, [TEST], project(e_cc=body))
    assert outcome.failure
    assert outcome.element == "B.e_cc"


@pytest.mark.parametrize(
    ("bodies", "kind", "message"),
    [
        ({"e_a": "data['n'] = 50"}, TargetError, "now the guard of 'a>b' is false"),
        ({"e_a": "data['n'] = 'many'"}, InputError, "A.e_a sets .* no number"),
        ({"e_a": "yield"}, InputError, "A.e_a yields"),
        ({"e_a": ")"}, InputError, "test.py does not load: SyntaxError"),
        ({"e_cc": "pass\n    del e_cc"}, InputError, "lacks the methods B.e_cc"),
    ],
)
def test_code_that_cannot_follow_the_suite_is_no_verdict(bodies, kind, message, project):
    with pytest.raises(kind, match=message):
        run_classes(MACHINE, [TEST], project(**bodies))


def test_exported_tests_run_under_pytest(project, tmp_path):
    project(e_cc="assert data['global.on'] == 'false'")
    (tmp_path / "test_suite.py").write_text(class_tests(MACHINE, [TEST[:2], TEST], "tests"))
    command = [sys.executable, "-m", "pytest", "-q", "test_suite.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "1 failed, 1 passed" in printed.stdout
    assert "In B.e_cc, at step 3 of 3." in printed.stdout
