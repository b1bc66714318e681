import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.incident import Kind
from playprobe.oracle import Verdict
from playprobe.session.measures import Ended
from tests.report.results import PLAYED, finding, rule, written


def cases(folder, group):
    return ElementTree.parse(folder / "junit.xml").findall(f".//*[@classname='playprobe.{group}']")


def outcome(case):
    return next((child.tag for child in case if child.tag != "system-out"), "pass")


@given(
    kinds=st.lists(st.sampled_from(["exception", "no_effect"]), max_size=2),
    rules=st.lists(st.builds(rule, st.sampled_from(Verdict), required=st.booleans()), max_size=2),
    ended=st.none() | st.sampled_from(Ended),
    fail_on=st.sampled_from(["error", "warning"]),
    doubts=st.lists(st.just("The link broke."), max_size=1),
)
def test_it_is_green_exactly_when_the_exit_status_is_0(
    tmp_path_factory, kinds, rules, ended, fail_on, doubts
):
    out = tmp_path_factory.mktemp("out")
    findings = [finding(kind, number) for number, kind in enumerate(kinds)]
    played = PLAYED | {"ended": ended} if ended else {}
    result = written(out, findings, rules=rules, fail_on=fail_on, doubts=doubts, **played)

    suite = ElementTree.parse(out / "junit.xml").find("testsuite")
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {total: len(suite.findall(f".//{tag}")) for total, tag in tags.items()}
    assert counts == {total: int(suite.get(total)) for total in tags}
    assert (counts["failures"] + counts["errors"] == 0) == (result.exit == 0)
    assert (counts["failures"] > 0) == (result.exit == 1)


def test_each_finding_of_a_real_run_is_a_case_with_its_replay(demo):
    findings = json.loads((demo / "result.json").read_text())["findings"]
    found = cases(demo, "errors") + cases(demo, "warnings")

    assert [case.get("name").split(":")[0] for case in found] == [each["id"] for each in findings]
    assert [outcome(case) for case in found] == ["failure"] + ["pass"] * 4
    for case, each in zip(found, findings, strict=True):
        assert f"playprobe replay {demo / each['replay']}" in case[0].text
    assert "1. use(lobby_button)" in found[0][0].text


@pytest.mark.parametrize(
    ("verdict", "required", "expected"),
    [
        ("passed", False, "pass"),
        ("failed", False, "failure"),
        ("inconclusive", False, "error"),
        ("not_exercised", False, "skipped"),
        ("not_exercised", True, "failure"),
    ],
)
def test_a_rule_is_a_case(tmp_path, verdict, required, expected):
    written(tmp_path, rules=[rule(verdict, required=required)])

    assert [(c.get("name"), outcome(c)) for c in cases(tmp_path, "rules")] == [
        ("Keeps clear", expected)
    ]


def test_a_failed_rule_tells_when_and_with_which_values(tmp_path):
    written(tmp_path, rules=[rule("failed", violations=2)])

    (failure,) = cases(tmp_path, "rules")[0]
    assert failure.get("message") == "failed: 2 violations"
    assert "1 s to 1.25 s; gap = 0.4" in failure.text


def test_cases_never_share_a_name(tmp_path):
    written(tmp_path, rules=[rule("passed", "x" * 300 + "a"), rule("failed", "x" * 300 + "b")])

    assert len({case.get("name") for case in cases(tmp_path, "rules")}) == 2


@pytest.mark.parametrize(("ended", "expected"), [("saturated", "pass"), ("budget", "skipped")])
def test_checks_for_absent_things_pass_only_once_exploration_is_saturated(
    tmp_path, ended, expected
):
    written(tmp_path, **PLAYED | {"ended": ended})

    assert [outcome(case) for case in cases(tmp_path, "checks")] == ["pass"] * 3 + [expected] * 2


def test_a_finding_of_any_kind_is_a_case(tmp_path):
    expect = {"entity": "door", "property": "open", "value": True}
    checks = [{"kind": kind, "key": "", "expect": expect} for kind in Kind]
    findings = [finding(c["kind"], n, check=c, rules="") for n, c in enumerate(checks)]

    written(tmp_path, findings, fail_on="warning", **PLAYED)

    found = cases(tmp_path, "errors") + cases(tmp_path, "warnings")
    assert [outcome(case) for case in found] == ["failure"] * len(Kind)
