"""What `--baseline` catches on the BM2021 levels and in the WebXR example.

Each level is played with seed 0 as the baseline. It is then played with seed 1: unchanged, without
each of its links to a door, and with each of 20 added links, drawn with a fixed seed. A change is
visible if tests/mutants.py, which searches every state of the level, finds one where the door can
be seen to differ. It is caught if an error names its button and its door, and that error's replay
exits 1 on the changed level and 0 on the original. A replay of any other error that does not is
counted as bad, and any error after an invisible change or none as a false alarm.

The WebXR example's fixed twin is the baseline for a copy in which the light switch has no handler.
Run `make -C tests/npm` first. `--sample N` takes N of each level's changes.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import playprobe
from playprobe.findings.checks import DIFFERENCES

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.mutants import Original  # noqa: E402

LEVELS = ROOT.parent / "shared" / "levels" / "gymsolver"
ADDED = 20


def compare(new: Path, old: Path, scratch: Path, tally: Counter, **options) -> list[set[str]]:
    """The entities of each difference whose replay tells the two builds apart."""
    out = scratch / "new"
    shutil.rmtree(out, ignore_errors=True)
    result = playprobe.play(new, out=out, baseline=scratch / "old", seed=1, options=options)
    tally["no answer"] += result.exit == playprobe.Exit.NO_ANSWER
    differences = []
    for finding in result.findings:
        if finding.kind in DIFFERENCES:
            exits = [playprobe.replay(out / finding.replay, target=t).exit for t in (new, old)]
            tally["bad replays"] += exits != [1, 0]
            differences.append(set(finding.entities) if exits == [1, 0] else set())
    return differences


def measure(path: Path, sample: int | None, scratch: Path) -> Counter:
    original, chance, tally = Original(path.read_text()), random.Random(0), Counter()
    removed = [mutant for mutant in original.mutants() if not mutant.added]
    added = [mutant for mutant in original.mutants() if mutant.added]
    mutants = removed + chance.sample(added, min(ADDED, len(added)))
    playprobe.play(path, out=scratch / "old")
    tally["false alarms"] += len(compare(path, path, scratch, tally))
    for mutant in chance.sample(mutants, min(sample or len(mutants), len(mutants))):
        (level := scratch / "level.csv").write_text(mutant.text)
        differences = compare(level, path, scratch, tally)
        change = "added" if mutant.added else "removed"
        if original.shows(mutant):
            caught = any({mutant.button, mutant.door} <= names for names in differences)
            tally.update({change: 1, f"{change} caught": caught})
            if not caught:
                print(f"  missed: {mutant.button} -> {mutant.door} {change}")
        else:
            tally.update({"invisible": 1, "false alarms": len(differences)})
    return tally


def show(name: str, tally: Counter) -> None:
    print(
        f"{name:32} removed {tally['removed caught']} of {tally['removed']},"
        f" added {tally['added caught']} of {tally['added']} (target: all);"
        f" {tally['invisible']} invisible; {tally['false alarms']} false alarms,"
        f" {tally['bad replays']} bad replays, {tally['no answer']} without an answer (target: 0)",
        flush=True,
    )


def removed_handler(scratch: Path) -> None:
    os.environ["PLAYPROBE_PACKAGES"] = str(ROOT / "tests/npm/build/packages")
    old = ROOT / "examples/webxr/fixed.html"
    new = shutil.copytree(old.parent, scratch / "app") / old.name
    script = new.with_suffix(".js")
    head, _, rest = script.read_text().partition("    light_switch() {")
    script.write_text(head + rest.partition("    },\n")[2])
    playprobe.play(old, out=scratch / "old", options={"offline": True})
    unchanged = compare(old, old, scratch, tally := Counter(), offline=True)
    differences = compare(new, old, scratch, tally, offline=True)
    print(
        f"WebXR: caught {any('light_switch' in names for names in differences)} (target: True);"
        f" {len(unchanged)} false alarms, {tally['bad replays']} bad replays,"
        f" {tally['no answer']} without an answer (target: 0)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=int, metavar="N", help="changes for each level")
    parser.add_argument("--only", choices=["levels", "webxr"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "webxr":
            if not LEVELS.is_dir():
                sys.exit(f"This needs the published levels in {LEVELS}.")
            total = Counter()
            for path in sorted(LEVELS.glob("BM2021*.csv")):
                show(path.stem, tally := measure(path, arguments.sample, Path(folder)))
                total += tally
            show("all", total)
        if arguments.only != "levels":
            removed_handler(Path(folder))


if __name__ == "__main__":
    main()
