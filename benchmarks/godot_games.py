"""`playprobe test` beside a random player on public Godot 4 games, and on their past bugs.

    python benchmarks/godot_games.py FOLDER [--seconds 60] [--jobs 1] [--only WORD ...]
        [--bugs] [--table FILE] [--replays N]

The games are those of `godot.tsv` and `godot-bugs.tsv` in `../shared/corpus`, less those for VR.
Each is read from FOLDER/OWNER+NAME@COMMIT, with the commit cut to seven digits, and one that is not
there is left out. Both players get the same wall time after the import, and the meter of
`../shared/monkey` counts the blocks of both. What runs only while a finding is replayed does not
count. Errors are listed for a person to judge. `--table` names other games, in the same columns.
`--replays` plays nothing anew, and replays each error of the last comparison so many times.
"""

import argparse
import csv
import re
import shutil
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import playprobe
from playprobe.core.action import TICKS_PER_SECOND
from playprobe.core.errors import Exit, PlayprobeError
from playprobe.core.incident import Kind
from playprobe.findings.finding import Finding
from playprobe.run.result import Result
from playprobe.session.exploration import Progress

SHARED = Path(__file__).parents[2] / "shared"
CORPUS = SHARED / "corpus"
sys.path.insert(0, str(SHARED / "monkey"))

SHRINK_SECONDS = 3
SECONDS_OF_A_FIRST_LOOK = 15
MARK = re.compile(rb"^b\d+$", re.MULTILINE)
PLACE = re.compile(r"^res://.*?:\d+", re.MULTILINE)

Row = dict[str, str]


class Play(NamedTuple):
    blocks: int
    frames: float
    errors: list[str]


class Match(NamedTuple):
    total: int
    ours: Play
    theirs: Play

    @property
    def share_of_the_rest(self) -> float:
        return (self.ours.blocks - self.theirs.blocks) / max(1, self.total - self.theirs.blocks)


def game_of(folder: Path, row: Row, commit: str = "commit") -> Path:
    return folder / f"{row['repo'].replace('/', '+')}@{row[commit][:7]}" / row["path"]


def rows_of(
    folder: Path, words: list[str], table: Path = CORPUS / "godot.tsv", commit: str = "commit"
) -> list[Row]:
    with table.open(encoding="utf-8") as file:
        return [
            row
            for row in csv.DictReader(file, delimiter="\t")
            if row.get("kind") != "vr" and game_of(folder, row, commit).is_dir()
            if any(word in row["repo"] + row[commit] for word in words)
        ]


def place_of_work(folder: Path, name: str) -> Path:
    """The same in each run, so that Playprobe's import is cached."""
    return folder.parent / "metered" / name.replace("/", "+")


def work_folder(folder: Path, name: str) -> Path:
    work = place_of_work(folder, name)
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    return work


def findings_of(result: Result, out: Path) -> list[Finding]:
    return [Finding.read(out / each.replay) for each in result.findings]


def compare(folder: Path, seconds: float, row: Row) -> Match:
    from monkey import Metered

    work = work_folder(folder, row["repo"])
    metered, explored = Metered(game_of(folder, row), work), [0]
    theirs = metered.monkey(seconds)

    def watch(progress: Progress) -> None:
        if progress.doing.startswith("Exploring"):
            explored.append((work / "meter.txt").stat().st_size)

    try:
        result = playprobe.play(
            metered.game,
            out=work / "out",
            seconds=seconds,
            shrink_seconds=SHRINK_SECONDS,
            on_progress=watch,
        )
        frames = result.cost.world_seconds * TICKS_PER_SECOND * seconds / result.cost.wall_seconds
        errors = [
            f"{each.message} (replayed {each.reproduced} of {each.replays})"
            for each in findings_of(result, work / "out")
            if each.check.kind is Kind.EXCEPTION
        ]
    except PlayprobeError as error:
        print(f"{row['repo']} was not played: {error}")
        frames, errors = 0, []
    blocks = len(set(MARK.findall((work / "meter.txt").read_bytes()[: explored[-1]])))
    their_errors = [f"{place}: {message}" for place, message in theirs.errors.items()]
    match = Match(
        metered.total,
        Play(blocks, frames, errors),
        Play(theirs.blocks, theirs.frames, their_errors),
    )
    lines = [
        f"{row['repo']}: {blocks} against {theirs.blocks} of {match.total} blocks, "
        f"{frames / seconds:,.0f} against {theirs.frames / seconds:,.0f} frames a second",
        *(f"  ours    {each:.200}" for each in errors),
        *(f"  monkey  {each:.200}" for each in their_errors),
    ]
    print("\n".join(lines), flush=True)
    return match


def sum_up(matches: list[Match]) -> None:
    behind = sum(each.ours.blocks < each.theirs.blocks for each in matches)
    rest = statistics.median(each.share_of_the_rest for each in matches)
    speed = statistics.median(each.ours.frames / max(1, each.theirs.frames) for each in matches)
    # As the monkey counts them: by their place in a script.
    ours = sum(len({*PLACE.findall("\n".join(each.ours.errors))}) for each in matches)
    theirs = sum(len(each.theirs.errors) for each in matches)
    print(
        f"Less code than the monkey in {behind} of {len(matches)} games (target: none)\n"
        f"Median gain, of the blocks that it misses: {rest:.0%} (target: 33%)\n"
        f"Script errors: {ours} against {theirs} (target: twice as many)\n"
        f"Median frames a second: {speed:.0%} of its own (target: 60%)"
    )


def replay_of_the_bug(folder: Path, seconds: float, row: Row) -> Path | None:
    out = work_folder(folder, row["buggy"][:7]) / "out"
    game = game_of(folder, row, "buggy")
    result = playprobe.play(game, out=out, seconds=seconds, shrink_seconds=SHRINK_SECONDS)
    place = re.compile(re.escape(row["place"]) + r"\b")
    pairs = zip(result.findings, findings_of(result, out), strict=True)
    hits = (
        out / each.replay for each, whole in pairs if place.search(whole.message + whole.detail)
    )
    return next(hits, None)


def confirm(file: Path) -> None:
    """The short time to shrink may not have allowed for a single replay, as the default would."""
    finding = Finding.read(file)
    if not finding.replays:
        finding.replays, finding.reproduced = 1, int(playprobe.replay(file).exit is Exit.FAILED)
        finding.write(file.parent)


def hunt(folder: Path, seconds: float, row: Row) -> bool:
    """Whether the bug is found at its line, and that finding's replay passes on the fix."""
    retest, outcome = None, "missed"
    try:
        for budget in sorted({min(SECONDS_OF_A_FIRST_LOOK, seconds), seconds}):
            if replay := replay_of_the_bug(folder, budget, row):
                confirm(replay)
                retest = playprobe.replay(replay, target=game_of(folder, row, "fixed"))
                outcome = f"found within {budget:g} s; on the fix: {retest.exit.name}"
                break
    except PlayprobeError as error:
        outcome = f"not played: {error}"
    print(f"{row['repo']} {row['place']}: {outcome}", flush=True)
    return retest is not None and retest.exit is Exit.PASSED


def repeat(folder: Path, times: int, row: Row) -> list[bool]:
    """For each error, whether every replay fails."""
    files = sorted(place_of_work(folder, row["repo"]).glob("out/findings/*.json"))
    return [
        all(playprobe.replay(file).exit is Exit.FAILED for _ in range(times))
        for file in files
        if Finding.read(file).severity == "error"
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--bugs", action="store_true")
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--table", type=Path)
    parser.add_argument("--replays", type=int)
    options = parser.parse_args()
    if options.folder is None:
        return print("Name a folder of public Godot games to run this benchmark.")
    table, commit = ("godot-bugs.tsv", "buggy") if options.bugs else ("godot.tsv", "commit")
    rows = rows_of(options.folder, options.only, options.table or CORPUS / table, commit)
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.replays:
            games = pool.map(partial(repeat, options.folder, options.replays), rows)
            steady = [each for game in games for each in game]
            return print(
                f"Errors that fail each time: {sum(steady)} of {len(steady)} (target: 90%)"
            )
        if options.bugs:
            found = sum(pool.map(partial(hunt, options.folder, options.seconds or 300), rows))
            return print(f"Found, and gone on the fix: {found} of {len(rows)} (target: 12 of 18)")
        return sum_up(list(pool.map(partial(compare, options.folder, options.seconds or 60), rows)))


if __name__ == "__main__":
    main()
