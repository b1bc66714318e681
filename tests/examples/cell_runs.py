"""The cell's one command, and the verdicts that its runs should get."""

import json
import subprocess
import sys
from pathlib import Path

CELL = Path(__file__).parents[2] / "examples" / "cell"
WORLD = f"python:{CELL / 'world.py'}:CellWorld"
SAFETY = CELL / "safety.toml"

BROKEN_RULES = {
    "none": set(),
    "stuck_pistons": {"Pistons hold the refrigerator"},
    "shut_door": {"Door opens in time"},
    "missed_gasket": {"Gasket is out before departure"},
    "wrong_side": {"Gasket goes away from the worker"},
    "too_close": {"Gasket goes away from the worker", "Gripper keeps its distance"},
}
_WITHOUT_EXTRACTION = {"shut_door", "missed_gasket"}


def run_tests(out, faults, seeds, *flags):
    """The exit status, and each test's result by its fault and seed."""
    command = [sys.executable, CELL / "run.py", "--fault", *faults, "--seeds", str(seeds), *flags]
    done = subprocess.run([*command, "--out", out], capture_output=True, text=True, timeout=1800)
    assert not done.stderr, done.stderr
    results = {}
    for file in out.glob("ulises/*/result.json"):
        _, fault, seed = file.parent.name.split("-")
        results[fault, int(seed)] = json.loads(file.read_text())
    return done.returncode, results


def is_right(fault, result):
    """Whether just the rules that the fault breaks have failed, and the others have passed."""
    others = {"passed", "not_exercised"} if fault in _WITHOUT_EXTRACTION else {"passed"}
    not_held = {rule["name"]: rule["verdict"] for rule in result["rules"]}
    not_held = {name: verdict for name, verdict in not_held.items() if verdict not in others}
    return not_held == dict.fromkeys(BROKEN_RULES[fault], "failed") and not result.get("doubts")
