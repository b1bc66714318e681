"""What the default agent finds in WebXR apps, and what that costs.

Each app is played once with default options and seed 0, offline, in headless Chromium. The
example's eight planted bugs are told apart by their kinds and by the last entity in their shrunk
plans. The fixed twin and the two third-party pages have no known bug, so any finding there counts
as false. Run `make -C tests/npm` first.
"""

import json
import os
import tempfile
from pathlib import Path

import playprobe
from playprobe.formats.trace import read_trace
from playprobe.run.result import Result

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "tests/npm/build"
EXAMPLE = ROOT / "examples/webxr"
CLEAN = {
    "fixed twin": EXAMPLE / "fixed.html",
    "aframe-event-set-component": BUILD / "pages/aframe-event-set-component/examples/basic",
    "aframe-state-component": BUILD / "pages/aframe-state-component/examples/score",
}
PLANTED = {
    ("exception", "safe"),
    ("exception", "igniter"),
    ("exception", "firefly"),
    ("exception", "dispenser"),
    ("nan_position", "scales"),
    ("console_error", "radio"),
    ("no_effect", "light_switch"),
    ("never_usable", "key"),
}


def play(name: str, target: Path, out: Path) -> Result:
    result = playprobe.play(target, out=out, options={"offline": True})
    cost, used = result.cost, result.coverage["interactables"]
    print(
        f"{name}: {used.covered} of {used.total} interactables used, {result.ended} after "
        f"{cost.steps:,} steps in {cost.wall_seconds:.1f} s "
        f"({cost.world_seconds / cost.wall_seconds:.0f} times real time, resets included)"
    )
    return result


def planted_bugs(out: Path) -> None:
    result = play("buggy example", EXAMPLE, out)
    files = [json.loads((out / finding.replay).read_bytes()) for finding in result.findings]
    found = {(file["check"]["kind"], file["plan"]["player"][-1].get("entity")) for file in files}
    print(
        f"  {len(found & PLANTED)} of {len(PLANTED)} planted bugs (target: all), "
        f"{len(found - PLANTED)} others (target: 0); shrunk to at most "
        f"{max(finding.interactions for finding in result.findings)} uses "
        f"in {result.shrink_cost.wall_seconds:.0f} s"
    )


def main() -> None:
    os.environ["PLAYPROBE_PACKAGES"] = str(BUILD / "packages")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        planted_bugs(scratch / "buggy")
        for name, target in CLEAN.items():
            result = play(name, target, scratch / name)
            print(f"  {len(result.findings)} findings (target: 0, with every interactable used)")
        play("fixed twin again", CLEAN["fixed twin"], scratch / "again")
        first, second = (
            list(read_trace(scratch / n / "trace.mcap")) for n in ("fixed twin", "again")
        )
        print(f"  the same trace as before: {first == second} (target: True)")


if __name__ == "__main__":
    main()
