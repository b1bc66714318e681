"""`auto` beside a random player on public WebXR apps and browser games, and on their past bugs.

    python benchmarks/web_games.py FOLDER [--seconds 60] [--only WORD ...]

The apps are those of `web.tsv` and `web-bugs.tsv` in `../shared/corpus`. Each is read from
FOLDER/OWNER/NAME/COMMIT, with the commit cut to seven digits, and one that is not there is left
out. They are played offline with seed 0. Each player gets the same CPU time, of Python and the
browser together, counted from the end of the first load.

The random player holds any of the controls on offer, clicks and drags anywhere, and poses head and
hands anyhow. It starts afresh after each minute of play. Errors are listed for a person to judge.
"""

import argparse
import csv
import random
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from playprobe.agents.agent import Request, Script, Scripted
from playprobe.agents.auto import Auto
from playprobe.api.targets import set_up
from playprobe.core.action import Detail, Hold
from playprobe.core.errors import PlayprobeError
from playprobe.core.headset import HANDS, Limb
from playprobe.core.incident import Fault, Kind
from playprobe.core.options import Options
from playprobe.core.screen import Screen
from playprobe.session.session import Session

CORPUS = Path(__file__).parents[2] / "shared/corpus"
EPISODE_SECONDS = 60
HOLDS_BETWEEN_LOOKS = 10
SECONDS_BETWEEN_CHECKS = 1
PATIENCE = 600
"""A load is timed by the wall, which says little on a busy machine."""


class Monkey(Scripted):
    def perceive(self, observation) -> None:
        self.now = observation

    def play(self) -> Script:
        rng = random.Random(0)
        while True:
            for _ in range(HOLDS_BETWEEN_LOOKS):
                yield any_hold(self.now.screen, rng)
                if not self.now.alive or self.now.seconds > EPISODE_SECONDS:
                    yield Request.RESET
            yield Hold()


def any_hold(screen: Screen, rng: random.Random) -> Hold:
    controls = tuple(dict.fromkeys(rng.choices(screen.controls, k=rng.randint(1, 3))))
    how = {"ticks": rng.choice((3, 10, 30)), "rest": rng.choice((0, 2)), "detail": Detail.NONE}
    if not (screen.headset and screen.headset.is_worn):
        look = (rng.randint(-100, 100), rng.randint(-30, 30)) if screen.pose else (0, 0)
        return Hold(controls, pointer=(rng.random(), rng.random()), look=look, **how)
    limbs = tuple(
        Limb(
            name,
            offset=tuple(rng.uniform(-0.5, 0.5) for _ in range(3)),
            turn=(rng.gauss(0, 60), rng.gauss(0, 30), 0),
        )
        for name in ("head", *HANDS)
    )
    return Hold(controls, limbs=limbs, **how)


def cpu_seconds() -> float:
    own, total = psutil.Process(), 0.0
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


class Run(NamedTuple):
    lines: dict[str, bool]
    functions: dict[str, bool]
    faults: list[Fault]
    times_real_time: float


def play(page: Path, seconds: float, *, is_random: bool = False, until: str | None = None) -> Run:
    """With `until`, it ends at the first exception whose stack holds that text."""
    setup = set_up(page, {"offline": True, "load_timeout": PATIENCE}, seed=0)
    with closing(setup.open()) as world:
        session, faults = Session(world, setup), {}
        agent = Monkey(world.traits) if is_random else Auto(world.traits, 0, Options())
        began, next_check = None, 0.0
        for _ in session.drive(agent):
            began = began or cpu_seconds()
            faults.update({(fault.kind, fault.key): fault for fault in session.faults})
            if until is not None and any(is_at(fault, until) for fault in session.faults):
                break
            if time.monotonic() > next_check:
                next_check = time.monotonic() + SECONDS_BETWEEN_CHECKS
                if cpu_seconds() - began > seconds:
                    break
        speed, code = session.seconds / (cpu_seconds() - began), world.code_coverage()
    return Run(code["lines"], code["functions"], list(faults.values()), speed)


def is_at(fault: Fault, place: str) -> bool:
    return fault.kind is Kind.EXCEPTION and place in fault.detail


def has_run(proof: str, run: Run) -> bool:
    """By the file's own name, unless a bundle or a source map has put it in another."""
    path, _, function = proof.rpartition(":")
    named = [name for name in run.functions if name.endswith((f" {function}", f".{function}"))]
    own = [name for name in named if Path(name.partition(":")[0]).name == Path(path).name]
    return any(run.functions[name] for name in own or named)


def apps(table: str, commit: str, asked: argparse.Namespace) -> Iterator[tuple[dict, Path]]:
    with (CORPUS / table).open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name = f"{row['repo']}/{row[commit][:7]}"
            page = asked.folder / name / row["path"]
            if page.exists() and any(word in name for word in asked.only):
                yield row, page


def games(asked: argparse.Namespace) -> None:
    proofs, gains = [], []
    for row, page in apps("web.tsv", "commit", asked):
        try:
            ours, theirs = (play(page, asked.seconds, is_random=each) for each in (False, True))
        except PlayprobeError as error:
            print(f"{row['repo']}: not played. {error}")
            proofs += [False] * (row["proof"] != "none")
            continue
        total = len(ours.lines | theirs.lines)
        ran, by_chance = sum(ours.lines.values()), sum(theirs.lines.values())
        gains += [(ran - by_chance) / (total - by_chance)] if total > by_chance else []
        proofs += [has_run(row["proof"], ours)] * (row["proof"] != "none")
        proof = f"{proofs[-1]} ({has_run(row['proof'], theirs)})" if row["proof"] != "none" else "-"
        print(
            f"{row['repo']}: proof {proof}; {ran} ({by_chance}) of {total} lines; "
            f"{ours.times_real_time:.1f} ({theirs.times_real_time:.1f}) times real time",
            *(f"  {fault.kind}: {fault.message[:150]}" for fault in ours.faults),
            sep="\n",
            flush=True,
        )
    if gains:
        print(
            f"The random player's figures are in brackets. Proofs: {sum(proofs)} of {len(proofs)} "
            f"(target: 85%). Of the lines that it misses, auto runs {statistics.median(gains):.0%} "
            f"at the median (target: 33%), and {min(gains):.0%} at least (target: 0%)."
        )


def bugs(asked: argparse.Namespace) -> None:
    found = []
    for row, page in apps("web-bugs.tsv", "buggy", asked):
        place, faults = f"{row['place']})".removeprefix(")"), []
        with suppress(PlayprobeError):
            faults = play(page, asked.seconds, until=place).faults
        found.append(any(is_at(fault, place) for fault in faults))
        met = "; ".join(fault.message[:80] for fault in faults)
        print(f"{row['repo']} {row['buggy'][:7]}: {found[-1]}. Met: {met or 'nothing'}", flush=True)
    if found:
        print(f"Bugs: {sum(found)} of {len(found)} (target: 7 of 9).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of OWNER/NAME/COMMIT")
    asked = parser.parse_args()
    if asked.folder is None:
        print("Skipped: name a folder with the apps' checkouts.")
        return
    games(asked)
    bugs(asked)


if __name__ == "__main__":
    main()
