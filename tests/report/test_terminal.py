import pytest

from playprobe.cli.finish import summarise
from playprobe.run.folder import Folder
from playprobe.session.measures import Cost, Coverage
from tests.report.results import PLAYED, finding, rule, written


@pytest.fixture
def summary(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("COLUMNS", "30")

    def lines(findings=(), **fields):
        out = (tmp_path / "out").relative_to(tmp_path)
        result = written(out, findings, **fields)
        assert summarise(result, Folder(out)) is result.exit
        return capsys.readouterr().out.splitlines()

    return lines


def test_the_wall_time_is_told_when_it_is_known(summary):
    cost = Cost(steps=90, interactions=4, world_seconds=9, wall_seconds=2)

    assert any(line.endswith("9 s of play, in 2 s.") for line in summary(**PLAYED | {"cost": cost}))


def test_findings_come_first_and_the_verdict_last_with_no_line_broken(summary):
    coverage = {"interactables": Coverage(covered=2, total=3, unreachable=["lever3"])}

    assert summary([finding()], coverage=coverage, **PLAYED) == [
        "error: Bug 0",
        "  1. use(lever1)",
        "  2. use(lever2)",
        "  playprobe replay out/findings/exception-00000000.json",
        "",
        "Interactables used  2 of 3, 1 unreachable",
        "",
        "Explored until nothing new turned up: 90 steps, 4 interactions and 0 s of play.",
        "Failed. 1 error.",
        "Report: out/report.html",
    ]


def test_the_worst_violation_is_always_listed_with_its_peak(summary):
    broken = rule("failed", violations=9)
    for each, gap in zip(broken.violations, [0.4] * 7 + [0.1, 0.4], strict=True):
        each.excess, each.peak, each.peak_ns = 0.5 - gap, {"gap": gap}, each.end_ns - 10**8

    assert summary(rules=[broken])[1:5] == [
        "  - 0 s to 0.25 s; gap = 0.4",
        "  - 1 s to 1.25 s; gap = 0.4",
        "  - worst: 7 s to 7.25 s; gap = 0.4; peak at 7.15 s: gap = 0.1",
        "  ... and 6 more violations",
    ]


def test_rules_come_worst_first_with_their_violations(summary):
    rules = [rule("passed", "Slow", margin=0.5), rule("failed", violations=4, margin=-0.1)]

    assert summary(rules=rules)[:6] == [
        "failed: Keeps clear (margin -0.1)",
        "  - 0 s to 0.25 s; gap = 0.4",
        "  - 1 s to 1.25 s; gap = 0.4",
        "  - 2 s to 2.25 s; gap = 0.4",
        "  ... and 1 more violation",
        "passed: Slow (margin 0.5)",
    ]


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        (PLAYED, "Passed. No findings."),
        (PLAYED | {"findings": [finding("no_effect")]}, "Passed with warnings. 1 warning."),
        (PLAYED | {"ended": "budget"}, "Passed so far, but exploration is unfinished."),
        (PLAYED | {"doubts": ["Nothing was used."]}, "No answer. No findings."),
        ({"rules": [rule("not_exercised")]}, "No answer. Rules: 1 not exercised."),
        ({"rules": [rule("passed"), rule("inconclusive")]}, "No answer. Rules: 1 inconclusive"),
    ],
)
def test_the_verdict_claims_no_more_than_is_known(summary, fields, verdict):
    lines = summary(**fields)

    assert lines[-2].startswith(verdict)
    assert lines[-3].startswith("Doubt: ") == verdict.startswith("No answer")


@pytest.mark.parametrize(
    ("changes", "caveat"),
    [
        ({"reproduced": 4, "replays": 10}, "Reproduces only sometimes: 4 of 10 replays."),
        ({"reproduced": 0, "replays": 10}, "never again: 0 of 10 replays."),
        ({"reproduced": 0, "replays": 10, "only_from_snapshot": True}, "again from a snapshot"),
        ({"reproduced": 0, "replays": 0}, "not replayed"),
        ({"minimal": False}, "Shrinking did not finish"),
    ],
)
def test_a_finding_that_is_not_solid_says_so(summary, changes, caveat):
    assert caveat in summary([finding(**changes)], **PLAYED)[3]


def test_a_flood_of_findings_and_steps_is_cut_short_and_counted(summary):
    lines = summary([finding(number=number, steps=100) for number in range(25)], **PLAYED)

    assert lines[1:3] == ["  ... 90 earlier steps", "  91. use(lever91)"]
    assert "... and 15 more findings" in lines
    assert "Failed. 25 errors." in lines
    assert len(lines) < 150
