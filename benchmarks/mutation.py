"""Whether generated suites pass on the BM2021 levels, and which changed links they notice.

For each level, `generate` makes a suite by the criterion `effect`, and one by `transition`. Each
must pass on the level. `mutate` then judges it by sight on every level with one link removed or
added. A mutant differs if tests/mutants.py, which searches every state, finds one where its door
can be seen to differ. A verdict is wrong if it is `equivalent` for one that differs, or anything
else for one that does not.

Each level without one link is also written to a file, and `run` plays the `effect` suite on it,
with ground truth. A replay is bad unless it exits 1 there and 0 on the level. Last, `test` learns a
model of the level, and that model's suite must pass on it.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import playprobe
from playprobe.api.generating import generate
from playprobe.api.suites import mutate, run_suite
from playprobe.core.incident import Kind

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.mutants import Original  # noqa: E402

LEVELS = ROOT.parent / "shared" / "levels" / "gymsolver"
CRITERIA = ("effect", "transition")


def passes(suite: Path, level: Path, scratch: Path) -> bool:
    result = run_suite(suite, level, out=scratch / "run")
    for trial in result.runs:
        if trial.verdict != "passed":
            print(f"  {suite.name}, {trial.name}: {trial.message}")
    return result.exit == playprobe.Exit.PASSED


def score(suite: Path, level: Path, original: Original, scratch: Path) -> Counter:
    result, tally = mutate(suite, level, out=scratch / "mutate", added=10_000), Counter()
    verdicts = {trial.name: trial.verdict for trial in result.mutants}
    for mutant in original.mutants():
        change, differs = "added" if mutant.added else "removed", original.shows(mutant)
        verdict = verdicts[name := f"{mutant.button} -> {mutant.door} {change}"]
        wrong = differs == (verdict == "equivalent")
        tally[suite.name, change] += differs
        tally[suite.name, change, "killed"] += differs and verdict == "killed"
        tally["equivalent"] += not differs and suite.name == CRITERIA[0]
        tally["wrong"] += wrong
        if wrong or (verdict == "survived" and (suite.name, change) == (CRITERIA[0], "removed")):
            print(f"  {suite.name}: {name} is {verdict}")
    return tally


def replays(suite: Path, level: Path, original: Original, scratch: Path) -> Counter:
    tally, changed, out = Counter(), scratch / "level.csv", scratch / "run"
    for link in original.links:
        changed.write_text(original.mutant(*link).text)
        findings = [
            f for f in run_suite(suite, changed, out=out).findings if f.kind is Kind.MISMATCH
        ]
        tally.update({"files": 1, "files failed": bool(findings), "replays": len(findings)})
        for finding in findings:
            exits = [
                playprobe.replay(out / finding.replay, target=t).exit for t in (changed, level)
            ]
            tally.update({"bad replays": exits != [1, 0], "presses": finding.interactions})
    return tally


def measure(level: Path, scratch: Path) -> Counter:
    original, tally = Original(level.read_text()), Counter(levels=1)
    for criterion in CRITERIA:
        generate(level, criterion=criterion, out=(suite := scratch / criterion))
        tally["passed"] += passes(suite, level, scratch)
        tally.update(score(suite, level, original, scratch))
    tally.update(replays(scratch / CRITERIA[0], level, original, scratch))
    playprobe.play(level, out=(learned := scratch / "learned"))
    generate(learned, out=learned)
    tally["learned"] += passes(learned, level, scratch)
    return tally


def show(name: str, tally: Counter) -> None:
    kills = "; ".join(
        f"{criterion} kills "
        + ", ".join(
            f"{tally[criterion, change, 'killed']} of {tally[criterion, change]} {change}"
            for change in ("removed", "added")
        )
        for criterion in CRITERIA
    )
    print(
        f"{name}: {tally['passed']} of {len(CRITERIA) * tally['levels']} suites pass, and"
        f" {tally['learned']} of {tally['levels']} learned ones (target: all)\n"
        f"  {kills} (target: all removed, by effect)\n"
        f"  {tally['equivalent']} equivalent, {tally['wrong']} wrong verdicts (target: 0)\n"
        f"  run fails on {tally['files failed']} of {tally['files']} files; {tally['bad replays']}"
        f" of {tally['replays']} replays are bad (target: 0), with {tally['presses']} presses",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--levels", default="BM2021*", metavar="PATTERN")
    pattern = parser.parse_args().levels
    if not LEVELS.is_dir():
        sys.exit(f"This needs the published levels in {LEVELS}.")
    total = Counter()
    for level in sorted(LEVELS.glob(f"{pattern}.csv")):
        with tempfile.TemporaryDirectory() as scratch:
            show(level.stem, tally := measure(level, Path(scratch)))
        total.update(tally)
    show("all", total)


if __name__ == "__main__":
    main()
