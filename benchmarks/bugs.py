"""How many mechanically planted faults each agent finds, and what it reports on sound programs.

benchmarks/planting draws the faults from three seeds. The last is held out: once a miss on it has
led to a change, a new seed takes its place. Each agent first plays each unchanged program. It then
plays each faulty copy with the draw's seed, and with its own run on the original as `--baseline`,
if it learns a model. `auto` plays until it is done, and each rival gets the steps that `auto` took
on the same copy.

A fault is found if a finding has a kind that tells of it and names its entity, and the same agent
had no finding of that id on the original. The time to find it is in world seconds; what is only
reported once exploring is over is charged the whole run. Each such finding of `auto` is replayed
ten times, or once where that means exploring a whole page again. A spike is found if its signal's
rule alone fails, at that very sample, and is checked ten times.

A finding on an unchanged program is false unless the ground truth bears it out. `auto` also plays
each again with another seed, against its own baseline.

Run `make -C tests/npm bench` first. It takes about five hours of one core. With `--keep FOLDER`,
finished runs are stored there and not repeated.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import playprobe
from playprobe.api.targets import set_up
from playprobe.findings.checks import ABSENCES, DIFFERENCES, Answer
from playprobe.findings.finding import Finding
from playprobe.findings.replay import Replays
from playprobe.skills.plan import Pursue, interactions

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.planting import KINDS, Copy, Planted, Program, levels, pages, recordings

AGENTS = ["auto", "random", "scriptless", "curiosity", "vrguide"]
SEEDS, HELD_OUT = [2, 3, 4], 4
REPLAYS = 10
SAME_INSTANT_NS = 1000
NO_HURRY = 3600


@dataclass
class Bench:
    folder: Path

    def original(self, program: Program, agent: str) -> dict | None:
        return self._run(Copy(program, (), lambda _: program.target), agent, "original", 0)

    def rerun(self, program: Program) -> dict | None:
        return self._run(Copy(program, (), lambda _: program.target), "auto", "again", 1)

    def faulty(self, copy: Copy, agent: str, seed: int) -> dict | None:
        return self._run(copy, agent, f"{seed} {copy.faults[0].family}", seed)

    def _run(self, copy: Copy, agent: str, label: str, seed: int) -> dict | None:
        """None if the agent cannot play that kind of world."""
        folder = self.folder / copy.program.name / label / agent
        if not (record := folder / "record.json").exists():
            rival_of = agent != "auto" and self._run(copy, "auto", label, seed)
            before = label != "original" and self.original(copy.program, agent)
            folder.mkdir(parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(dir=folder))
            played = play(copy, scratch, agent, seed, rival_of and rival_of["steps"], before)
            record.write_text(json.dumps(played))
            print(f"{agent} played {copy.program.name}, {label}", file=sys.stderr, flush=True)
        return json.loads(record.read_text())


def play(
    copy: Copy, folder: Path, agent: str, seed: int, steps: int | None, before: dict | None
) -> dict | None:
    target, out, options = copy.write(folder), folder / "out", copy.program.options
    if agent == "vrguide" and target.suffix == ".csv":
        return None
    result = playprobe.play(
        target,
        out=out,
        agent=agent,
        seed=seed,
        steps=steps or None,
        seconds=NO_HURRY,
        options=options,
        baseline=before["model"] if before else None,
    )
    known = before["ids"] if before else []
    news = [Finding.read(out / each.replay) for each in result.findings if each.id not in known]
    telling = {
        fault: min(found, key=lambda each: (each.check.kind in DIFFERENCES, each.found_at))
        for fault in copy.faults
        if (found := list(filter(fault.is_told_by, news)))
    }
    failures = replay(telling.values(), target, options) if agent == "auto" else {}
    return {
        "steps": result.cost.steps,
        "interactables": result.coverage["interactables"].total or 0,
        "ids": [each.id for each in result.findings],
        "model": str(out) if (out / "model.json").exists() else None,
        "false": [
            [each.severity, each.message]
            for each in news
            if not (copy.faults or copy.program.really_has(each))
        ],
        "faults": [
            {"family": fault.family, "entity": fault.entity}
            | _hit(telling.get(fault), result.cost.world_seconds, failures)
            for fault in copy.faults
        ],
    }


def _hit(finding: Finding | None, whole_run: float, failures: dict[str, list[bool]]) -> dict:
    if finding is None:
        return {"found": False}
    kind = finding.check.kind
    return {
        "found": True,
        "seconds": whole_run if kind in (*ABSENCES, *DIFFERENCES) else finding.found_at,
        "calls": len(finding.calls),
        "uses": interactions(finding.calls),
        "by_baseline": kind in DIFFERENCES,
        "failures": failures.get(finding.id),
    }


def replay(findings: Iterable[Finding], target: Path, options: dict) -> dict[str, list[bool]]:
    """Whether each fails, from fresh starts of a world that has not been played before."""
    failures = {}
    with closing((setup := set_up(target, options)).open()) as world:
        replays = Replays(world, setup)
        for finding in findings:
            replays.seed = finding.seed
            pursues = any(isinstance(call, Pursue) for call in finding.calls)
            failures[finding.id] = [
                replays.run(finding.calls, finding.check).answer is Answer.FAILS
                for _ in range(1 if pursues and target.suffix == ".html" else REPLAYS)
            ]
    return failures


def check(recording: recordings.Recording, path: Path, scratch: Path) -> list[tuple[str, int]]:
    """The start of each violation, with its rule."""
    (rules := scratch / "rules.toml").write_text(recording.rules())
    result = playprobe.check(rules, path, out=scratch / "out")
    assert result.exit in (playprobe.Exit.PASSED, playprobe.Exit.FAILED), result.doubts
    return [(rule.name, each.start_ns) for rule in result.rules for each in rule.violations]


def spiked(spike: recordings.Spike) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path, failures = spike.write(Path(folder)), []
        for _ in range(REPLAYS):
            violations = check(spike.recording, path, Path(folder))
            told = [(n, abs(at - spike.sample.time_ns) < SAME_INSTANT_NS) for n, at in violations]
            failures.append(told == [(spike.signal, True)])
    fault = Planted("signal spike", spike.signal)._asdict()
    return fault | {"found": any(failures), "failures": failures}


def summary(faults: list[dict]) -> str:
    hits = [fault for fault in faults if fault["found"]]
    text = f"{len(hits)}/{len(faults)}"
    if timed := [hit for hit in hits if "seconds" in hit]:
        seconds, calls = (statistics.median(h[key] for h in timed) for key in ("seconds", "calls"))
        text += f", {seconds:.0f} s, {calls:g}"
    return text if faults else ""


def table(faults: dict[str, list[dict]]) -> Iterator[str]:
    yield f"| Found, median time, median calls | {' | '.join(faults)} |"
    rows = {family: lambda f, family=family: f["family"] == family for family in KINDS}
    rows |= {f"all on {on}": lambda f, on=on: f["on"] == on for on in ("pages", "levels")}
    for name, applies in (rows | {"all": lambda _: True}).items():
        cells = [summary(list(filter(applies, each))) for each in faults.values()]
        yield f"| {name} | {' | '.join(cells)} |"


def report(faults: dict[str, list[dict]]) -> None:
    print("\nAll seeds", *table(faults), sep="\n")
    apart = {agent: [f for f in each if f["seed"] == HELD_OUT] for agent, each in faults.items()}
    print("\nThe held-out seed", *table(apart), sep="\n")
    hits = [fault for fault in faults["auto"] if fault["found"]]
    scores = Counter(f"{sum(hit['failures'])} of {len(hit['failures'])}" for hit in hits)
    print(
        f"\nauto: {len(hits)} of {len(faults['auto'])} found (target 95%), "
        f"{sum(hit.get('by_baseline', False) for hit in hits)} only by the baseline; "
        f"replays that fail: {dict(scores)} (target: all); "
        f"the longest replay has {max(h.get('calls', 0) for h in hits)} calls"
    )
    for fault in faults["auto"]:
        if not (fault["found"] and all(fault["failures"])):
            print("  ", fault)


def false_findings(bench: Bench, programs: list[Program], agent: str) -> None:
    runs = [(program, bench.original(program, agent)) for program in programs]
    interactables = sum(run["interactables"] for _, run in runs if run)
    runs += [(program, bench.rerun(program)) for program in programs if agent == "auto"]
    false = [(program.name, *each) for program, run in runs if run for each in run["false"]]
    errors = sum(severity == "error" for _, severity, _ in false)
    print(
        f"{agent} on unchanged programs with {interactables} interactables: {errors} false errors "
        f"(target 0), {len(false) - errors} false warnings (target {interactables // 50} at most)",
        *(f"  {each}" for each in false),
        sep="\n",
    )


def measure(bench: Bench, agents: list[str], seeds: list[int], only: list[str]) -> None:
    pool = levels.levels() if "levels" in only else []
    programs = [*pool, *pages.PAGES * ("pages" in only)]
    print(f"{len(pool)} levels and {len(programs) - len(pool)} pages")
    draws = [("levels", seed, copy) for seed in seeds for copy in levels.copies(pool, seed)]
    draws += [("pages", seed, c) for seed in seeds if "pages" in only for c in pages.copies(seed)]
    faults = {agent: [] for agent in agents}
    for agent in agents:
        for on, seed, copy in draws:
            where = {"on": on, "seed": seed, "program": copy.program.name}
            run = bench.faulty(copy, agent, seed)
            faults[agent] += [fault | where for fault in run["faults"]] if run else []
        false_findings(bench, programs, agent)
    if "recordings" in only:
        sound = recordings.recordings()
        violations = sum(len(check(each, each.path, bench.folder)) for each in sound)
        print(f"{len(sound)} unchanged recordings: {violations} violations (target 0)")
        faults["auto"] += [
            spiked(spike) | {"on": "recordings", "seed": seed}
            for seed in seeds
            for spike in recordings.spikes(sound, seed)
        ]
    report(faults)


def main() -> None:
    kinds = ["pages", "levels", "recordings"]
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--rivals", nargs="*", choices=AGENTS[1:], default=AGENTS[1:])
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    chosen = parser.parse_args()
    os.environ["PLAYPROBE_PACKAGES"] = str(pages.BUILD / "packages")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((chosen.keep or Path(scratch)).resolve())
        bench.folder.mkdir(parents=True, exist_ok=True)
        measure(bench, ["auto", *chosen.rivals], chosen.seeds, chosen.only)


if __name__ == "__main__":
    main()
