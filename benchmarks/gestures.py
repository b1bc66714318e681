"""Whether the bug behind each gesture is found with no options, and nothing else.

Each page is played once by the default agent with seed 0, offline, in headless Chromium. The pages
of examples/webxr/gestures have six planted bugs, which count as found if a shrunk plan of one call
uses the expected skill. Their twins have none. Neither do the third-party pages, but for one: the
`constraints` page gives blink-controls no `#camera`, so each teleport throws, on any device. Those
pages never come to rest, so they get 1,500 steps. Run `make -C tests/npm` first. Arguments pick
pages by name.
"""

import os
import sys
import tempfile
from pathlib import Path

import playprobe
from playprobe.findings.finding import Finding
from playprobe.skills.plan import describe

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "tests/npm/build"
EXAMPLES = ROOT / "examples/webxr/gestures"
SUPER_HANDS = BUILD / "pages/super-hands"
PHYSICS = BUILD / "pages/c-frame-aframe-physics-system/examples/cannon"
PUBLISHED = "https://rawgit.com/c-frame/aframe-super-hands-component/master/"
PLANTED = {
    "vault": {"carry", "drag", "teleport_to", "steer_to"},
    "keypad": {"use"},
    "gallery": {"use"},
}
PHYSICS_PAGES = ("constraints", "sweeper", "materials", "compound", "sandbox")
PAGES = {
    **{name: EXAMPLES / f"{name}.html" for name in PLANTED},
    **{f"{name}_fixed": EXAMPLES / f"{name}_fixed.html" for name in PLANTED},
    "super-hands": SUPER_HANDS / "examples/super-basic",
    **{name: PHYSICS / f"{name}.html" for name in PHYSICS_PAGES},
}


def play(name: str, out: Path) -> None:
    options = {"offline": True, "map": f"{PUBLISHED}={SUPER_HANDS}"}
    steps = 1500 if name in PHYSICS_PAGES else 100_000
    result = playprobe.play(PAGES[name], out=out, steps=steps, shrink_seconds=600, options=options)
    used = result.coverage["interactables"]
    print(
        f"{name}: {used.covered} of {used.total} used, {result.ended} after "
        f"{result.cost.steps:,} steps; gestures: {', '.join(result.gestures) or 'none'}"
    )
    findings = [Finding.read(out / finding.replay) for finding in result.findings]
    for finding in findings:
        print(f"  {'; '.join(map(describe, finding.calls[:5]))}: {finding.message}")
    planted = PLANTED.get(name, set())
    found = planted & {finding.calls[0].skill for finding in findings if len(finding.calls) == 1}
    print(f"  {len(found)} of {len(planted)} planted bugs, {len(findings) - len(found)} others")


def main() -> None:
    os.environ["PLAYPROBE_PACKAGES"] = str(BUILD / "packages")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PAGES:
            play(name, Path(folder) / name)


if __name__ == "__main__":
    main()
