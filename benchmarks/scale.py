"""How time and memory grow when a level, a scene, a model or a recording is ten times as large.

Each input is generated in three sizes, and goes through its main command as a process of its own.
The smallest stands for start-up, and its CPU time is taken off the other two. The two small ones
count with the best of three runs. Memory is the peak of the whole process, report included. The
target for both ratios is about ten at most. A larger job may need more than ten times the steps, so
those are given too, replays included. Each large report is opened in Chromium.

    python benchmarks/scale.py [help] [floor] [puzzle] [scene] [graph] [model] [recording]
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.formats.unity.writing import File, box, trigger

ROOM, BAY = 8, 10
ROOMS = 8
NOISE = 0.1
"""Of start-up, in seconds."""
RULES = """
[[rules]]
name = "Stops soon after the door opens"
require = "start(door > 0) -> eventually[0s, 3s](speed < 0.1)"

[[rules]]
name = "Keeps its distance"
require = "gap > 0.25"
"""


def grid(count):
    """The cells of the squarest rectangle that has so many."""
    rows = max(each for each in range(1, math.isqrt(count) + 1) if not count % each)
    return list(product(range(count // rows), range(rows)))


def puzzle(folder, rooms, side=ROOM):
    """A level: a random tree of rooms. Each door has a button, and one more button is dead."""
    random, links, things = Random(0), [], {(1, 1): "f:a^player"}
    for number, (column, row) in enumerate(grid(rooms)):
        x, z = column * side, row * side
        if number:
            is_west = column and (not row or random.random() < 0.5)
            door, button = ((0, 4), (-2, 2)) if is_west else ((4, 0), (2, -2))
            things[x + door[0], z + door[1]] = f"f:d>{'w' if is_west else 'n'}^door{number}"
            things[x + button[0], z + button[1]] = f"f:b^button{number}"
            links.append(f"button{number},door{number}\n")
    things[x + 4, z + 4] = "f:b^dead"

    def cell(x, y, z):
        if (x, z) in things or (x % side and z % side):
            return "" if y else things.get((x, z), "f")
        return "w"

    xs, zs = range(x + side + 1), range(z + side + 1)
    layers = ("\n".join(",".join(cell(x, y, z) for x in xs) for z in zs) for y in (0, 1))
    (folder / "level.csv").write_text("".join([*links, *(f"|{layer}\n" for layer in layers)]))
    return ["test", folder / "level.csv"]


def floor(folder, cells):
    """The usual level, with larger rooms."""
    rooms = min(ROOMS, cells // ROOM**2)
    return puzzle(folder, rooms, side=round(math.sqrt(cells / rooms)))


def scene(folder, bays):
    """A Unity hall. Each bay has a floor, two walls, six crates and three things to click."""
    random, file = Random(0), File(folder)
    file.add("Main Camera", ("Camera", {"m_Enabled": 1}), at=(0, 1.6, 0))
    for column, row in grid(bays):
        bay = file.add(f"Bay {column} {row}", at=(column * BAY, 0, row * BAY))
        file.add("Floor", box(), at=(0, -0.5, 0), size=(BAY, 1, BAY), parent=bay)
        file.add("Wall", box(), at=(4.5, 1.5, 0), size=(0.3, 3, 6), parent=bay)
        file.add("Wall", box(), at=(0, 1.5, 4.5), size=(6, 3, 0.3), parent=bay)
        spots = random.sample(list(product((-3, -1.5, 1.5, 3), repeat=2)), 9)
        for x, z in spots[:6]:
            file.add("Crate", box(), at=(x, 0.5, z), parent=bay)
        for x, z in spots[6:]:
            file.add("Coin", box(), trigger(), at=(x, 1.5, z), size=(0.4, 0.4, 0.4), parent=bay)
    return ["test", file.save()]


def graph(folder, transitions):
    """A GraphWalker model with no guards: a ring, and three random shortcuts from each state."""
    random, states = Random(0), transitions // 4
    ends = [
        (a, b % states) for a in range(states) for b in (a + 1, *random.sample(range(states), 3))
    ]
    vertices = [{"id": f"v{n}", "name": f"v{n}"} for n in range(states)]
    edges = [
        {"id": f"e{n}", "name": f"e{n}", "sourceVertexId": f"v{a}", "targetVertexId": f"v{b}"}
        for n, (a, b) in enumerate(ends)
    ]
    ring = {"name": "Ring", "startElementId": "v0", "vertices": vertices, "edges": edges}
    (folder / "ring.json").write_text(json.dumps({"models": [ring]}))
    return ["generate", folder / "ring.json"]


def model(folder, buttons):
    return ["generate", f"evombt:buttons={buttons},doors={buttons * 3 // 4},seed=1"]


def recording(folder, rows):
    """A table at 100 Hz. The door opens every 20 s, and the gap is too small once."""
    with (folder / "run.csv").open("w") as file:
        file.write("time,speed,door,gap\n")
        for row in range(rows):
            speed, door = 0.5 * (row % 2000 < 1100), int(row % 2000 >= 1000)
            gap = 0.2 if row == rows - 5 else 0.8 + 0.4 * math.sin(row / 170)
            file.write(f"{row / 100},{speed},{door},{gap:.4f}\n")
    (folder / "rules.toml").write_text(RULES)
    return ["check", folder / "rules.toml", folder / "run.csv"]


JOBS = {
    "floor": (floor, "cells", ROOM**2, ROOMS * ROOM**2),
    "puzzle": (puzzle, "rooms", 1, ROOMS),
    "scene": (scene, "bays", 1, 6),
    "graph": (graph, "transitions", 12, 2_000),
    "model": (model, "buttons", 2, 20),
    "recording": (recording, "rows", 10, 50_000),
}
"""What makes the input, what its size counts, the smallest size and the usual one."""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    steps: int
    is_finished: bool
    report: Path


def command(*arguments):
    """Its exit status, CPU seconds and megabytes."""
    line = [sys.executable, "-m", "playprobe", *arguments]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def run(make, size, scratch):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    status, seconds, megabytes = command(*make(folder, size), "--out", out := folder / "out")
    result = json.loads((out / "result.json").read_text())
    steps = sum((result.get(each) or {}).get("steps", 0) for each in ("cost", "shrink_cost"))
    is_finished = status in (0, 1) and result.get("ended") != "budget"
    return Run(seconds, megabytes, steps, is_finished, out / "report.html")


def measure(name, scratch):
    make, unit, least, size = JOBS[name]
    start_up, usual = (min(run(make, each, scratch) for _ in range(3)) for each in (least, size))
    large = run(make, 10 * size, scratch)
    before, after = usual.seconds - start_up.seconds, large.seconds - start_up.seconds
    print(f"{name}, {size:,} and {10 * size:,} {unit}, after {start_up.seconds:.1f} s of start-up")
    if not large.is_finished:
        print("  The large one was not finished, so it needs more than this.")
    ratio = f"{after / before:.1f} times" if before > NOISE else "no ratio"
    whole = large.seconds / usual.seconds
    print(f"  CPU: {before:.2f} and {after:.2f} s, {ratio}; with start-up {whole:.1f} times")
    growth = large.megabytes / usual.megabytes
    print(f"  memory: {usual.megabytes:.0f} and {large.megabytes:.0f} MB, {growth:.1f} times")
    if usual.steps:
        print(
            f"  steps: {usual.steps:,} and {large.steps:,}, {large.steps / usual.steps:.1f} times"
        )
    return large.report


def open_reports(reports):
    # Not sooner, since a child's peak memory starts from that of its parent.
    from playwright.sync_api import sync_playwright

    from playprobe.worlds.webxr import find_browser

    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=find_browser(), args=flags)
        for name, report in reports.items():
            page, trouble = browser.new_page(), []
            for event in ("console", "pageerror"):
                page.on(event, trouble.append)
            page.goto(report.as_uri())
            page.screenshot()
            size = report.stat().st_size / 1e6
            print(f"{name}: the report of {size:.2f} MB opens with {trouble or 'no error'}")


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["help", *JOBS]
    if "help" in chosen:
        seconds = statistics.median(command("--help")[1] for _ in range(9))
        print(f"--help: {seconds:.2f} s of CPU, the median of nine runs (target 0.3)")
    with tempfile.TemporaryDirectory() as scratch:
        open_reports({name: measure(name, scratch) for name in JOBS if name in chosen})
