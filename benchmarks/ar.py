"""Whether each fault of the AR tank game fails its own rule, in each of the five rooms.

`auto` plays the game under `--rules ar` with `most_placed=2`, on the default path and with seed 0,
offline in headless Chromium. To save time the correct game gets 600 steps, and a faulty one 150,
then 600, then no limit, until a rule fails; `--saturate` lifts the limits. A fault counts as caught
if its own rule fails and no other does, there is one finding, and its replay exits 1 on the faulty
game and 0 on the correct one. `--no-replays` goes by the verdicts alone. The correct game counts as
passed if all six rules applied and held, with no finding. Rooms may be named as arguments. Run
`make -C tests/npm` first.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import get_args

import playprobe
from playprobe.run.result import Result
from playprobe.worlds.webxr.ar.options import RoomName

ROOT = Path(__file__).parents[1]
GAME = ROOT / "examples/ar"
FAULTS = ("tilt", "float", "overlap", "depth", "lost", "extra")
"""In the order of the pack's rules."""
REPLAYS = "--no-replays" not in sys.argv


def play(target: str, room: str, out: Path, steps: int | None) -> Result:
    options = {"offline": True, "room": room, "most_placed": 2}
    limit = None if "--saturate" in sys.argv else steps
    shrinking = 600 if REPLAYS else 1e-9
    return playprobe.play(
        target, out=out, rules="ar", steps=limit, shrink_seconds=shrinking, options=options
    )


def is_caught(fault: str, room: str, out: Path) -> bool:
    # `lost` shows only once the agent stops tapping.
    for steps in (150, 600, None)[fault == "lost" :]:
        result = play(f"{GAME}?fault={fault}", room, out, steps)
        if result.findings:
            break
    verdicts = zip(FAULTS, result.rules or (), strict=True)
    failed = [name for name, rule in verdicts if rule.verdict == "failed"]
    if not REPLAYS:
        print(f"  {fault}: fails {failed} within {result.cost.steps} steps", flush=True)
        return failed == [fault]
    files = [out / finding.replay for finding in result.findings]
    exits = [int(playprobe.replay(f, target=build).exit) for f in files for build in (None, GAME)]
    taps = [finding.interactions for finding in result.findings]
    print(f"  {fault}: fails {failed}, taps in the replay {taps}, which exits {exits}", flush=True)
    return failed == [fault] and exits == [1, 0]


def is_passed(room: str, out: Path) -> bool:
    result = play(str(GAME), room, out, 600)
    passed = sum(rule.verdict == "passed" for rule in result.rules or ())
    print(f"{room}: the correct game passes {passed} rules, findings: {len(result.findings)}")
    return passed == len(FAULTS) and not result.findings


def main() -> None:
    os.environ["PLAYPROBE_PACKAGES"] = str(ROOT / "tests/npm/build/packages")
    rooms = [name for name in sys.argv[1:] if not name.startswith("--")] or get_args(RoomName)
    passed = caught = 0
    with tempfile.TemporaryDirectory() as folder:
        for room in rooms:
            passed += is_passed(room, Path(folder, room))
            caught += sum(is_caught(fault, room, Path(folder, room + fault)) for fault in FAULTS)
    print(f"Faults caught: {caught} of {len(FAULTS) * len(rooms)} (target: all)")
    print(f"Correct game passed: {passed} of {len(rooms)} rooms (target: all)")


if __name__ == "__main__":
    main()
