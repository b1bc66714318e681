"""Results to order, for what no quick run brings about."""

from playprobe.core.incident import Kind
from playprobe.findings.finding import Check, Finding, severity
from playprobe.oracle.verdicts import RuleResult, Violation
from playprobe.report import write_reports
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.session.measures import Cost
from playprobe.skills.plan import Use

PLAYED = {"agent": "auto", "ended": "saturated", "cost": Cost(steps=90, interactions=4)}


def finding(kind="exception", number=0, steps=2, **changes):
    fields = {
        "id": f"{kind}-{number:08}",
        "severity": severity(Kind(kind)),
        "message": f"Bug {number}",
        "target": "level.csv",
        "plan": {"player": [Use(entity=f"lever{step + 1}") for step in range(steps)]},
        "check": Check(kind=kind, key=""),
        "reproduced": 3,
        "replays": 3,
        "minimal": True,
    }
    return Finding(**fields | changes)


def rule(verdict, name="Keeps clear", violations=1, **changes):
    stretches = [
        Violation(start_ns=n * 10**9, end_ns=n * 10**9 + 25 * 10**7, values={"gap": 0.4})
        for n in range(violations * (verdict == "failed"))
    ]
    return RuleResult(name=name, verdict=verdict, violations=stretches, **changes)


def written(path, findings=(), **fields):
    folder = Folder(path)
    folder.prepare()
    summaries = [each.write(folder.findings) for each in findings]
    result = Result(target="level.csv", findings=summaries, **fields)
    write_reports(result, folder)
    return result
