"""A finding as the source of a pytest test. Text from the app appears in string literals only."""

import json
import re
from collections.abc import Iterator

from playprobe.findings.finding import Finding
from playprobe.skills.plan import Call, turns

_HEADER = '"""Written by `playprobe export`. It fails for as long as the bug is there."""'
_MARGIN = " " * 4


def name_of_test(finding: Finding) -> str:
    return f"test_{re.sub('[^A-Za-z0-9]+', '_', finding.id)[:80]}"


def regression_test(finding: Finding, target: str, rules_file: str | None) -> str:
    skills = ", ".join(sorted({call.skill for call in finding.calls}))
    arguments = (f"{_MARGIN * 2}{line}" for line in _arguments(finding, target, rules_file))
    lines = [
        _HEADER,
        *(["", f"from playprobe.goals import {skills}"] if skills else []),
        "",
        "",
        f"def {name_of_test(finding)}(retest):",
        f"{_MARGIN}retest(",
        *arguments,
        f"{_MARGIN})",
    ]
    return "\n".join(lines) + "\n"


def _arguments(finding: Finding, target: str, rules_file: str | None) -> Iterator[str]:
    yield f"{literal(target)},"
    yield f"bug={literal(finding.message)},"
    if finding.start:
        yield f"start={literal(finding.start.model_dump(mode='json', exclude_defaults=True))},"
    yield "plan=["
    for turn in turns(finding.calls):
        goals = ", ".join(f"{literal(agent)}: {as_goal(call)}" for agent, call in turn.items())
        yield f"{_MARGIN}{{{goals}}}," if finding.turns else f"{_MARGIN}{as_goal(turn[''])},"
    yield "],"
    yield "check={"
    check = finding.check.model_dump(mode="json", exclude_defaults=True)
    yield from (f"{_MARGIN}{literal(key)}: {literal(value)}," for key, value in check.items())
    yield "},"
    if rules_file:
        yield f"rules={literal(rules_file)},"
    elif finding.rules is not None:
        yield "rules=("
        lines = finding.rules.rstrip("\n").split("\n")
        yield from (_MARGIN + literal(f"{line}\n") for line in lines)
        yield "),"
    if finding.options:
        yield f"options={literal(finding.options)},"
    yield f"seed={finding.seed},"
    if finding.reproduced < finding.replays:
        yield f"reproduced=({finding.reproduced}, {finding.replays}),"


def as_goal(call: Call) -> str:
    """Each skill has a goal of its name, which takes its first field without a keyword."""
    given = call.model_dump(exclude_defaults=True)
    given = {"controls": (), **given} if call.skill == "hold" else given
    (_, first), *rest = (each for each in given.items() if each[0] != "skill")
    arguments = [literal(first), *(f"{name}={literal(value)}" for name, value in rest)]
    return f"{call.skill}({', '.join(arguments)})"


def literal(value: object) -> str:
    match value:
        case str() if value.isprintable() and '"' not in value:
            return json.dumps(value, ensure_ascii=False)
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case list():
            return f"[{', '.join(map(literal, value))}]"
    return repr(value)
