"""The four camera strategies under VRGuide's speeds: 1 m/s, 10 degrees/s, and 300 s of world time.

The scenes are 30 generated ones, the last 15 with things that move, appear and vanish, and the
three Unity scenes. A scene's ratio is the world time that `tour` takes to reach `vrguide`'s final
number of objects, over the time that `vrguide` took. Planning is all the CPU time that `tour`
spends deciding up to its last click, over the world time until then. `vrmonkey` runs five seeds.
`ideal` is VRGuide without its local minima: it takes the shortest path to the nearest view.

`--first N` starts at another generated scene, and `--plot FILE` draws the mean curves.
"""

import argparse
import math
import statistics
import time
from functools import cache
from importlib.metadata import entry_points
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playprobe.agents.agent import Request
from playprobe.agents.camera.rig import CameraOptions
from playprobe.agents.papers.cameras import VRGuide
from playprobe.api.targets import kind_of
from playprobe.core.entity import Affordance
from playprobe.navigation.sight import in_sight
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.walking import path_to, walk

UNITY = Path(__file__).parents[2] / "shared" / "unity"
SECONDS = 300
SEEDS = {"tour": 1, "ideal": 1, "vrguide": 1, "vrgreed": 1, "vrmonkey": 5}


class Ideal(VRGuide):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.views_of, self.situation = cache(self.views_of), None

    def views_of(self, name, listing):
        memory, places = self.memory, list(self.memory.terrain.places)
        eyes = np.array(places) + np.array([0, memory.traits.eye_height, 0])
        others = np.array([box for other, box in listing if other != name])
        return set(compress(places, in_sight(memory.entities[name].box.centre, eyes, others)))

    def seek(self):
        memory, listing = self.memory, tuple(self.boxes())
        if (situation := (listing, self.targets())) != self.situation:
            self.situation, self.tried = situation, set()
        self.tried.add(memory.now.place)
        views = set().union(*(self.views_of(name, listing) for name in self.targets()))
        if not (path := path_to(memory, views - self.tried)):
            return (yield from super().seek())
        stale = memory.now.seconds + (1 if any(map(memory.moves, memory.entities)) else math.inf)

        def until():
            return memory.now.seconds >= stale or any(map(self.is_reachable, self.targets()))

        return (yield from walk(memory, path, until, gives_way=False))


class Run(NamedTuple):
    clicks: list[float]
    """The world time of each object's first."""
    objects: int
    planning: float

    def time_to(self, count: int) -> float:
        return [0.0, *self.clicks][count] if count <= len(self.clicks) else math.inf

    def share_at(self, seconds: float) -> float:
        return sum(at <= seconds for at in self.clicks) / self.objects


def play(setup: Setup, world, name: str, seed: int) -> Run:
    strategy = Ideal if name == "ideal" else entry_points(group="playprobe.agents")[name].load()
    agent = strategy(world.traits, seed, CameraOptions(patience=SECONDS))
    session, clicks, objects, spent, planning = Session(world, setup), {}, set(), 0.0, 0.0
    decision = Request.RESET
    while decision is not Request.STOP and session.seconds < SECONDS:
        session.reset() if decision is Request.RESET else session.step(decision)
        objects.update(
            e.id for _, e in session.changes if e and Affordance.SELECTABLE in e.affordances
        )
        for used in set(session.now.used) - clicks.keys():
            clicks[used], planning = session.seconds, spent / session.seconds
        started = time.process_time()
        decision = agent.act(session.now)
        spent += time.process_time() - started
    return Run(list(clicks.values()), len(objects), planning)


def compare(target: str, names: list[str]) -> dict[str, list[Run]]:
    kind = kind_of(target)
    setup = Setup(target, kind, kind.options(), 0)
    world = setup.open()
    runs = {name: [play(setup, world, name, seed) for seed in range(SEEDS[name])] for name in names}
    ours = runs["tour"][0]
    ends = (
        f"{name} {len(run.clicks)} at {run.time_to(len(run.clicks)):.0f} s"
        for name, (run, *_) in runs.items()
    )
    print(
        f"{Path(target).name if target.endswith('.unity') else target:20} {ours.objects} objects:",
        f"{', '.join(ends)}; ratio {ratio(runs):.2f}, planning {ours.planning:.1%}",
        flush=True,
    )
    return runs


def ratio(runs: dict[str, list[Run]], rival: str = "vrguide") -> float:
    count = len(runs[rival][0].clicks)
    return runs["tour"][0].time_to(count) / runs[rival][0].time_to(count) if count else math.nan


def mean_share(scenes: list[dict[str, list[Run]]], name: str, seconds: float) -> float:
    return statistics.mean(run.share_at(seconds) for runs in scenes for run in runs[name])


def sum_up(title: str, scenes: list[dict[str, list[Run]]]) -> None:
    print(title)
    for rival in ("vrguide", "ideal"):
        ratios = [each for runs in scenes if not math.isnan(each := ratio(runs, rival))]
        print(
            f"  against {rival}: median ratio {statistics.median(ratios):.2f} (target 0.65),",
            f"{ratios.count(math.inf)} of {len(ratios)} end with less (target 0)",
        )
    planning = [runs["tour"][0].planning for runs in scenes]
    print(f"  planning: {statistics.median(planning):.1%}, at most {max(planning):.1%} (target 5%)")
    finals = ", ".join(f"{name} {mean_share(scenes, name, SECONDS):.0%}" for name in scenes[0])
    print(f"  objects used: {finals}")


def plot(groups: dict[str, list[dict[str, list[Run]]]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3.6 * len(groups), 3), layout="constrained")
    panels, times = figure.subplots(1, len(groups), sharey=True), range(0, SECONDS + 1, 2)
    for panel, (title, scenes) in zip(panels, groups.items(), strict=True):
        for name in scenes[0]:
            panel.plot(times, [100 * mean_share(scenes, name, at) for at in times], label=name)
        panel.set(title=title, xlabel="World seconds", xlim=(0, SECONDS), ylim=(0, 102))
    panels[0].set(ylabel="Objects used, %")
    panels[0].legend(loc="center right")
    figure.savefig(file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--scenes", type=int, default=30)
    parser.add_argument(
        "--without", nargs="*", default=[], choices=["vrgreed", "vrmonkey", "unity"]
    )
    parser.add_argument("--plot", type=Path)
    chosen = parser.parse_args()
    numbers, half = range(chosen.first, chosen.first + chosen.scenes), chosen.scenes // 2
    targets = {
        "Still scenes": [f"scene:{number}" for number in numbers[:half]],
        "Moving scenes": [f"scene:{number}/moving" for number in numbers[half:]],
    }
    if UNITY.is_dir() and "unity" not in chosen.without:
        targets["Unity scenes"] = sorted(map(str, UNITY.rglob("*.unity")))
    names = [name for name in SEEDS if name not in chosen.without]
    groups = {
        title: [compare(t, names) for t in group] for title, group in targets.items() if group
    }
    for title, scenes in {**groups, "All": [*chain(*groups.values())]}.items():
        sum_up(title, scenes)
    if chosen.plot:
        plot(groups, chosen.plot)
