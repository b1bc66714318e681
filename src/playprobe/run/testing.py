"""A run of `playprobe test`: saved findings first, then exploring, then the baseline."""

from collections.abc import Collection
from contextlib import closing

from playprobe.core.files import replace_file
from playprobe.core.incident import Kind, finding_id, former_ids
from playprobe.core.text import listed
from playprobe.findings.finding import Finding
from playprobe.findings.triage import Claim
from playprobe.models.efsm import Model
from playprobe.oracle import Verdict
from playprobe.run.folder import Folder
from playprobe.run.lcov import as_lcov
from playprobe.run.pass_conditions import code_share, is_complete, judge_play
from playprobe.run.play import Job, add_findings, explore, triage_of
from playprobe.run.reaching import add_reach
from playprobe.run.regression.baseline import Baseline, Comparison
from playprobe.run.regression.learning import learned_model
from playprobe.run.regression.saved import Saved
from playprobe.run.regression.storing import store_code, store_model
from playprobe.run.result import Result
from playprobe.session.exploration import Candidate, Exploration, Watcher
from playprobe.session.measures import Ended


def run_test(
    job: Job, folder: Folder, watcher: Watcher, baseline: Baseline | None, accepted: Collection[str]
) -> Result:
    with closing(job.setup.open(raw=True)) as world:
        if baseline:
            baseline.refuse_a_stranger(world, job.setup)
        saved = Saved(job.setup, folder)
        saved.replay(world, job.shrink_seconds, watcher)
        run, result, candidates = explore(world, job, folder, watcher)
        model = learned_model(run, job.setup.seed)
        if baseline:
            candidates += _differences(baseline, model, run, result, candidates, job.shrink_seconds)
        if job.explores:
            _store(model, run, folder, result, baseline)
        if run.ended is not Ended.SATURATED:
            candidates += saved.absences()
        add_findings(result, candidates, triage_of(run, job, folder), folder, watcher)
        add_reach(result, run, job, run.code.get("functions", {}), watcher)
    saved.add_to(result)
    saved.settle(run, result, accepted, compared=bool(baseline and baseline.build))
    heirs = [(old, finding_id(each.fault)) for each in candidates for old in former_ids(each.fault)]
    _accept(result, accepted, folder, [*saved.renamed.items(), *heirs])
    if job.explores:
        judge_play(run, result, job.min_coverage, baseline.code if baseline else None)
    return result


def _differences(
    baseline: Baseline,
    model: Model | None,
    run: Exploration,
    result: Result,
    candidates: list[Candidate],
    seconds: float,
) -> list[Claim]:
    result.baseline = str(baseline.file)
    if not baseline.build:
        result.notes.append("The baseline has no model, so only the code that ran was compared.")
        return []
    try:
        return Comparison(baseline.build, run, result).claims(model, candidates, seconds)
    except KeyboardInterrupt:
        result.ended = run.ended = Ended.INTERRUPTED
        result.doubts.append("The comparison with the baseline was interrupted.")
        return []


def _store(
    model: Model | None, run: Exploration, folder: Folder, result: Result, baseline: Baseline | None
) -> None:
    if lcov := as_lcov(run.code):
        replace_file(folder.lcov, lcov.encode())
    if baseline and baseline.file.parent.samefile(folder.path):
        result.notes.append(f"{baseline.file} is the baseline, so it was left as it is.")
        # Its figure may stand only in the result that this run replaces.
        store_code(baseline.code, folder, complete=not folder.baseline.exists())
    else:
        store_model(model, folder, result)
        store_code(code_share(result.coverage), folder, complete=is_complete(run, result))


def _accept(
    result: Result, accepted: Collection[str], folder: Folder, heirs: list[tuple[str, str]]
) -> None:
    """`heirs` pairs the ids of earlier releases with those of today."""
    verdicts: dict[str, set[bool]] = {}
    for finding in result.findings:
        finding.accepted = finding.id in accepted
        if finding.kind is Kind.RULE:
            rule = Finding.read(folder.path / finding.replay).check.key.partition("\n")[0]
            verdicts.setdefault(rule, set()).add(finding.accepted)
    result.findings.sort(key=lambda finding: finding.accepted)
    for each in result.rules or ():
        each.accepted = each.verdict is Verdict.FAILED and verdicts.get(each.name) == {True}
    finished = result.ended is Ended.SATURATED and not result.doubts
    advice = "It can be taken off the list." if finished else "The run may have missed it."
    for name in sorted(set(accepted).difference(finding.id for finding in result.findings)):
        if now := listed(sorted({new for old, new in heirs if old == name})):
            result.notes.append(
                f"{name} is accepted, but other bugs could share that id. It is now {now}. "
                "List each that you know in its place."
            )
        else:
            result.notes.append(f"{name} is accepted but did not occur. {advice}")
