"""What the default agent finds in Babylon.js and plain WebGL pages, and what coverage costs.

Each page is played once with default options and seed 0, offline, in headless Chromium. Planted
bugs are told apart by their kinds and by the last entity in their shrunk plans. The fixed twins
have no known bug, so any finding there counts as false. Name pages as arguments to play only those.

`counting` times steps with a use, each of which reads the browser's counters for novelty, against
the reading alone, in turns in one run. It gives medians.

Run `make -C tests/npm` first.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import playprobe
from playprobe.core.action import Aim, Press
from playprobe.worlds.webxr import KIND

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "tests/npm/build"
IN_THE_MUSEUM = {
    ("exception", "vase"),
    ("console_error", "sign_in"),
    ("nan_position", "swing"),
    ("no_effect", "dim"),
    ("never_usable", "coin"),
}
PAGES = {
    "global": (f"{ROOT}/examples/babylon", IN_THE_MUSEUM),
    "global-fixed": (f"{ROOT}/examples/babylon/fixed.html", set()),
    "vite": (f"{BUILD}/babylon-vite", IN_THE_MUSEUM),
    "vite-fixed": (f"{BUILD}/babylon-vite?fixed", set()),
    "webgl": (f"{ROOT}/examples/webgl", {("exception", None)}),
    "webgl-fixed": (f"{ROOT}/examples/webgl/fixed.html", set()),
}
COUNTED = {
    "three.js": ("examples/webxr/fixed.html", "lever"),
    "Babylon.js": ("examples/babylon", "lever"),
}
USES = 40


def play(name: str, out: Path) -> None:
    target, planted = PAGES[name]
    result = playprobe.play(target, out=out, options={"offline": True})
    files = [json.loads((out / finding.replay).read_bytes()) for finding in result.findings]
    found = {(file["check"]["kind"], file["plan"]["player"][-1].get("entity")) for file in files}
    shares = (
        f"{key} {each.covered}/{each.total}" for key, each in result.coverage.items() if each.total
    )
    print(
        f"{name}: {len(found & planted)} of {len(planted)} planted bugs (target: all), "
        f"{len(found - planted)} others (target: 0), exit {result.exit:d}; "
        f"{sum(file['reproduced'] for file in files)} of "
        f"{sum(file['replays'] for file in files)} replays failed; "
        f"{result.cost.steps:,} steps\n  {', '.join(shares)}"
    )


def counting() -> None:
    for name, (page, entity) in COUNTED.items():
        with closing(KIND.open(str(ROOT / page), KIND.options(offline=True))) as world:
            world.reset(0)
            uses, readings = [], []
            for _ in range(USES):
                world.step({"player": Aim(entity)})
                started = time.perf_counter()
                world.step({"player": Press(entity)})
                uses.append(time.perf_counter() - started)
                world.step({"player": Aim(entity)})
                started = time.perf_counter()
                world._count_code()
                readings.append(time.perf_counter() - started)
        share = statistics.median(readings) / statistics.median(uses)
        print(f"{name}: reading the counters is {share:.0%} of a step with a use, and of no other")


def main() -> None:
    os.environ["PLAYPROBE_PACKAGES"] = str(BUILD / "packages")
    names = sys.argv[1:] or [*PAGES, "counting"]
    if any(name.startswith("vite") for name in names):
        subprocess.run(["make", "-sC", BUILD.parent, "build/babylon-vite/index.html"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            counting() if name == "counting" else play(name, Path(folder, name))


if __name__ == "__main__":
    main()
