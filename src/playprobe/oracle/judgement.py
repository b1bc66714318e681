"""Puts the records of a run's lanes together."""

from collections.abc import Sequence

from playprobe.core.event import NS_PER_SECOND
from playprobe.core.text import listed
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record
from playprobe.oracle.timeline import Plot
from playprobe.oracle.verdicts import Judgement, RuleResult, Timeline, Verdict


def judgement(rules: Rules, records: Sequence[Record]) -> Judgement:
    found = {t.rule: record.result(t, rules.file) for record in records for t in record.tallies}
    results = [found[rule] for rule in rules.rules]
    return Judgement(
        rules=results,
        score=_score(results),
        timeline=_timeline(rules, records),
        notes=_notes(rules, records),
    )


def _score(results: list[RuleResult]) -> float | None:
    """The weighted share of credit over the rules that applied, or were required to."""
    counted = [r for r in results if r.verdict is not Verdict.NOT_EXERCISED or r.required]
    decided = [r for r in counted if r.verdict in (Verdict.PASSED, Verdict.FAILED)]
    if not decided or not (total := sum(result.weight for result in counted)):
        return None
    return sum(r.weight * max(0.0, 1 - r.penalty * len(r.violations)) for r in decided) / total


def _timeline(rules: Rules, records: Sequence[Record]) -> Timeline:
    spans = [(each.start_ns, each.end_ns) for each in records if each.start_ns is not None]
    bands = {name: band for record in records for name, band in record.bands.items()}
    plots: dict[str, list[Plot]] = {}
    for record in records:
        for label, plot in record.plots.items():
            plots.setdefault(label, []).append(plot)
    drawn = {
        label: max(each, key=lambda plot: len(plot.marks)).drawn() for label, each in plots.items()
    }
    limits = {label: set().union(*(plot.limits for plot in each)) for label, each in plots.items()}
    # Validating thousands of points would take longer than judging them did.
    return Timeline.model_construct(
        start_ns=min((start for start, _ in spans), default=0),
        end_ns=max((end for _, end in spans), default=0),
        situations={name: bands[name].stretches() for name in rules.file.situations},
        steps={name: bands[name].stretches() for name in rules.file.steps},
        signals={label: points for label, (points, _) in drawn.items() if points},
        ranges={label: ranges for label, (_, ranges) in drawn.items() if ranges},
        limits={label: sorted(each) for label, each in limits.items() if each and drawn[label][0]},
    )


def _notes(rules: Rules, records: Sequence[Record]) -> list[str]:
    notes = max(records, key=lambda record: len(record.kinds)).absent(rules.kinds)
    if lookalikes := {pair: None for record in records for pair in record.lookalikes}:
        pairs = listed(f"{left!r} is not {right!r}" for left, right in lookalikes)
        notes.append(f"Text is compared exactly, so {pairs}. Check how each is written.")
    if late := max(record.late for record in records):
        latest = max(time for record in records for time in record.latest_ns.values())
        notes.append(
            f"Late messages: {late}, by up to {latest / NS_PER_SECOND:.3f} s. "
            "Each counts from the time that the clock had reached."
        )
    return notes
