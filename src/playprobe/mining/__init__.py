"""Specification mining: a rule file from runs that are known to be good."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from playprobe.core.errors import InputError, TargetError
from playprobe.formats.recordings import Recording
from playprobe.mining import ranges, sequences
from playprobe.mining.limits import Proposal, fitted_count
from playprobe.mining.samples import Samples
from playprobe.mining.signals import find_signals
from playprobe.mining.steps import find_steps
from playprobe.oracle import Verdict, parse_rules
from playprobe.run.judging.recording import judge_recording

FEWEST_RUNS = 3
ENOUGH_RUNS = 10
"""For rules on what a task does. No margin covers a way of doing it that none of the runs took."""
DEFAULT_MOST = 30

Sections = Mapping[str, list[Proposal]]


class Learned(NamedTuple):
    text: str
    counts: dict[str, int]
    """Of the rules, by their section's title."""


def learn_rules(
    recordings: Sequence[Recording], topics: Collection[str] = (), most: int = DEFAULT_MOST
) -> Learned:
    """At most `most` rules, each of which held in the runs that it was not fitted on."""
    if len(recordings) < FEWEST_RUNS:
        raise InputError(
            f"Learning needs at least {FEWEST_RUNS} runs, since some are held out to try the rules "
            f"on, and got {len(recordings)}. Any rule but the rate of a topic needs {ENOUGH_RUNS}."
        )
    samples = Samples()
    # Every third run is held out, so that a drift over the series is on both sides.
    for number in sorted(range(len(recordings)), key=lambda number: number % 3 == 2):
        samples.read(recordings[number], topics)
    head = _head(len(recordings), samples.by_stamps)
    with np.errstate(all="ignore"):
        sections = _strongest(_proposals(samples, len(recordings)), 2 * most)
    for recording in recordings:
        sections = _passed(sections, head, recording)
    if not (sections := _strongest(sections, most)):
        raise TargetError(
            f"No rule was learned. {advice}"
            if (advice := left_out(len(recordings)))
            else "No rule held in all runs. Are they runs of one task, with the same signals? "
            "`playprobe signals RECORDING` lists those."
        )
    return Learned(_text(head, sections), {title: len(each) for title, each in sections.items()})


def left_out(runs: int) -> str:
    """What so few runs cannot support, and what would help."""
    if runs >= ENOUGH_RUNS:
        return ""
    return (
        f"{runs} runs support only rules on the rates of topics. They may all have gone one of "
        "several good ways, so ranges, speeds, orders and deadlines are left out. For those, "
        f"record {ENOUGH_RUNS - runs} more good run(s), and learn from all {ENOUGH_RUNS}."
    )


def _proposals(samples: Samples, runs: int) -> Sections:
    signals = find_signals(samples)
    rates = {"Rates of topics": list(ranges.rates(signals))}
    if runs < ENOUGH_RUNS:
        return rates
    steps = find_steps(signals)
    return {
        "Deadlines": list(sequences.deadlines(steps)),
        "Order of steps": list(sequences.orders(steps)),
        "Flags that agree": list(sequences.agreements(steps)),
        "Ranges": list(ranges.ranges(signals)),
        "Distances": list(ranges.clearances(signals)),
        "Speeds": list(ranges.speeds(signals)),
        **rates,
        "Values": list(ranges.values(signals)),
    }


def _strongest(sections: Sections, most: int) -> Sections:
    """The sections take turns. Deadlines count double, since only all of them cover a routine."""
    queues = {t: iter(sorted(each, key=lambda p: -p.strength)) for t, each in sections.items()}
    turns = zip_longest(*queues.values(), *(queues.get(t, ()) for t in ("Deadlines", "Ranges")))
    chosen = {each.name: each for each in islice((p for turn in turns for p in turn if p), most)}
    kept = {t: [p for p in each if chosen.get(p.name) is p] for t, each in sections.items()}
    return {title: each for title, each in kept.items() if each}


def _passed(sections: Sections, head: str, recording: Recording) -> Sections:
    """The oracle has the last word on what a rule means."""
    if not sections:
        return sections
    result = judge_recording(parse_rules(_text(head, sections), "learned"), recording, False)
    if result.doubts:
        raise InputError(f"{recording.path} is not known to be good. {result.doubts[0]}")
    passed = {rule.name for rule in result.rules or () if rule.verdict is Verdict.PASSED}
    kept = {t: [p for p in each if p.name in passed] for t, each in sections.items()}
    return {title: each for title, each in kept.items() if each}


def _head(runs: int, by_stamps: bool) -> str:
    fitted = fitted_count(runs)
    return (
        f"# Learned from {runs} good runs. Each rule was fitted on {fitted}, and held in the other "
        f"{runs - fitted}.\n# It says what was usual, not what is safe: read it, and delete what "
        "is chance.\n" + '\nclock = "header"\n' * by_stamps
    )


def _text(head: str, sections: Sections) -> str:
    proposals = [proposal for each in sections.values() for proposal in each]
    lines = [head]
    if declared := _merged(proposal.declared for proposal in proposals):
        lines += ["[signals]", *(f"{name} = {_string(of)}" for name, of in declared.items()), ""]
    if steps := _merged(proposal.steps for proposal in proposals):
        lines += ["[steps]", *(f"{name}.while = {_string(of)}" for name, of in steps.items()), ""]
    for title, each in sections.items():
        lines += [f"# {title}", ""]
        for rule in each:
            lines += ["[[rules]]", f"# {rule.evidence}", f"name = {_string(rule.name)}"]
            lines += [f"require = {_string(rule.require)}"]
            lines += [f"unfinished = {_string(rule.unfinished)}"] * bool(rule.unfinished) + [""]
    return "\n".join(lines)


def _merged(tables: Iterable[Mapping[str, str]]) -> dict[str, str]:
    return dict(sorted(item for table in tables for item in table.items()))


def _string(text: str) -> str:
    """Printable text has the same escapes in TOML as in JSON."""
    return json.dumps(text, ensure_ascii=False)
