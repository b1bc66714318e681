"""A run of `playprobe test`: saved findings first, then exploring, then the baseline."""

from collections.abc import Collection
from contextlib import closing

from playprobe.core.incident import Kind, finding_id, former_ids
from playprobe.core.text import listed
from playprobe.findings.finding import Finding
from playprobe.findings.triage import Triage
from playprobe.models.efsm import Model
from playprobe.oracle import Verdict
from playprobe.run.folder import Folder
from playprobe.run.play import Job, add_findings, explore
from playprobe.run.regression.baseline import Baseline, Comparison
from playprobe.run.regression.learning import learned_model
from playprobe.run.regression.saved import try_saved
from playprobe.run.result import Result
from playprobe.session.exploration import Watcher
from playprobe.session.measures import Ended


def run_test(
    job: Job, folder: Folder, watcher: Watcher, baseline: Baseline | None, accepted: Collection[str]
) -> Result:
    with closing(job.setup.open()) as world:
        if baseline:
            baseline.refuse_a_stranger(world, job.setup)
        saved = try_saved(world, job.setup, folder, job.shrink_seconds, watcher)
        run, result, candidates = explore(world, job, folder, watcher)
        model = learned_model(run, job.setup.seed)
        _store(model, folder, result, baseline)
        if baseline:
            result.baseline = str(baseline.file)
            try:
                candidates += Comparison(baseline, run, result).claims(
                    model, candidates, job.shrink_seconds
                )
            except KeyboardInterrupt:
                result.ended = Ended.INTERRUPTED
                result.doubts.append("The comparison with the baseline was interrupted.")
        if run.ended is not Ended.SATURATED:
            candidates += saved.absences
        met = {finding_id(candidate.fault) for candidate in candidates}
        kept = [finding for finding in saved.still_there if finding.id not in met]
        folder.remove_findings(except_for=[finding.id for finding in kept])
        result.findings += [finding.write(folder.findings) for finding in kept]
        result.notes += [note for name, note in saved.notes.items() if name not in met]
        triage = Triage(run, job.setup, folder.findings, job.shrink_seconds)
        add_findings(result, candidates, triage, folder, watcher)
    heirs = [(old, finding_id(each.fault)) for each in candidates for old in former_ids(each.fault)]
    _accept(result, accepted, folder, [*saved.renamed.items(), *heirs])
    return result


def _store(model: Model | None, folder: Folder, result: Result, baseline: Baseline | None) -> None:
    if baseline and folder.model.exists() and folder.model.samefile(baseline.file):
        result.notes.append(f"{folder.model} is the baseline, so it was left as it is.")
    elif folder.has_written_model:
        result.notes.append(f"{folder.model} is no learned model, so it was left as it is.")
    else:
        folder.save_model(model)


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
