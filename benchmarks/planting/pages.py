"""Several faults in each copy of a WebXR page, each on another entity.

The tables of handlers were read from the pages' sources, and are model-labelled.
"""

import json
import random
import shutil
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.planting import ROOT, Copy, Planted
from playprobe.findings.finding import Finding

BUILD = ROOT / "tests/npm/build"
FAMILIES = (
    *("throws", "throws on a repeat", "throws after another use"),
    *("dead handler", "sealed object"),
)
_SILENCING = FAMILIES[3:]
_MOST_REPEATS = 5


@dataclass(frozen=True)
class Page:
    name: str
    folder: Path
    file: str
    faults: int
    """How many a copy gets."""
    handlers: list[str] = field(default_factory=list)
    """The entities that have one, where `seams` lead it through plant.js."""
    seams: list[tuple[str, str, str]] = field(default_factory=list)
    """A file, a text in it, and what replaces that."""
    selectors: dict[str, str] = field(default_factory=dict)
    """The same for A-Frame, which needs no seams."""
    needed: tuple[str, ...] = ()
    """Others depend on these, so they are never dead or sealed."""
    unsealable: tuple[str, ...] = ()
    """They move, or are only a part of a picture."""
    labels: dict[str, str] = field(default_factory=dict)
    real: tuple[str, ...] = ()
    """The messages of the faults that the unchanged page has."""
    options: dict[str, Any] = field(default_factory=lambda: {"offline": True})

    @property
    def target(self) -> Path:
        return self.folder / self.file

    def really_has(self, finding: Finding) -> bool:
        return finding.message in self.real

    def write(self, faults: dict[str, dict], folder: Path) -> Path:
        copy = shutil.copytree(self.folder, folder / "page")
        data = f"const FAULTS = {json.dumps(faults)}, SELECTORS = {json.dumps(self.selectors)};\n"
        page = copy / self.file
        (page.parent / "plant.js").write_text(
            data + Path(__file__).with_name("plant.js").read_text()
        )
        loading = self.file, "<head>", '<head><script src="plant.js"></script>'
        for name, old, new in [loading, *self.seams]:
            text = (copy / name).read_text()
            assert old in text, f"{name} of {self.name} no longer has: {old}"
            (copy / name).write_text(text.replace(old, new, 1))
        return page


_THREE_CRATES = """
  for (const name of sealed) {
    const bounds = new THREE.Box3().setFromObject(scene.getObjectByName(name));
    const size = bounds.getSize(new THREE.Vector3()).addScalar(0.1);
    const centre = bounds.getCenter(new THREE.Vector3());
    box(`crate_${sealed.indexOf(name)}`, 0x9a6a3a, size.toArray(), centre.toArray());
  }
"""
_BABYLON_CRATES = """
  for (const name of sealed) {
    const centre = scene.getMeshByName(name).position.asArray();
    box(`crate_${sealed.indexOf(name)}`, centre, [0.4, 0.4, 0.4], "#9a6a3a");
  }
"""
_GALLERY_HANDLER = """object.userData.caption = captions[object.name].toUpperCase();
    object.material.emissive.set(0x333333);"""
_MESH_UI_HANDLERS = """
    [buttonNext, buttonPrevious].forEach(({ states: { selected } }, n) => {
      selected.onSet = planted(`MeshUI-Frame_${n + 2}`, selected.onSet);
    });
"""


def _before(file: str, text: str, addition: str) -> tuple[str, str, str]:
    return file, text, addition + text


def _through(file: str, before: str, name: str, handler: str) -> tuple[str, str, str]:
    return file, before + handler, f"{before}planted({name}, {handler})"


PAGES = [
    Page(
        "workshop",
        ROOT / "examples/webxr",
        "fixed.html",
        faults=8,
        handlers=[
            *("lever", "light_switch", "drain", "igniter", "dispenser"),
            *("radio", "scales", "key", "safe", "firefly"),
        ],
        seams=[
            _through("workshop.js", "if (hit) ", "hit.object.name", "actions[hit.object.name]"),
            _before("workshop.js", "  const { door, lever, firefly }", _THREE_CRATES),
        ],
        needed=("lever",),
    ),
    Page(
        "museum",
        ROOT / "examples/babylon",
        "fixed.html",
        faults=4,
        handlers=["lever", "vase", "coin", "sign_in", "dim"],
        seams=[
            _through("museum.js", "OnPickTrigger, ", "name", "() => onPick(mesh)"),
            _through("museum.js", "Observable.add(", "name", "onClick"),
            _before("museum.js", "  await BABYLON.WebXR", _BABYLON_CRATES),
        ],
        needed=("lever",),
        unsealable=("sign_in", "dim"),
    ),
    Page(
        "gallery",
        ROOT / "examples/webxr/gestures",
        "gallery_fixed.html",
        faults=3,
        handlers=["sunrise", "meadow", "nocturne"],
        seams=[
            (
                "gallery.js",
                _GALLERY_HANDLER,
                f"planted(object.name, () => {{{_GALLERY_HANDLER}}})();",
            ),
            _before(
                "gallery.js", "  const captions", "const scene = screen.parent;" + _THREE_CRATES
            ),
        ],
    ),
    Page(
        "three-mesh-ui",
        BUILD / "mesh-ui",
        "index.html",
        faults=2,
        handlers=["MeshUI-Frame_2", "MeshUI-Frame_3"],
        seams=[_before("bundle.js", "container.add(buttonNext", _MESH_UI_HANDLERS)],
        unsealable=("MeshUI-Frame_2", "MeshUI-Frame_3"),
        labels={"MeshUI-Frame_2": "mesh", "MeshUI-Frame_3": "mesh_2"},
    ),
    Page(
        "aframe-event-set-component",
        BUILD / "pages/aframe-event-set-component",
        "examples/basic/index.html",
        faults=1,
        selectors={"orange_box": "[event-set__click]"},
    ),
    Page(
        "aframe-state-component",
        BUILD / "pages/aframe-state-component",
        "examples/score/index.html",
        faults=2,
        selectors={f"{verb}_score": f"[{verb}-action]" for verb in ("increase", "decrease")},
    ),
]


def copies(seed: int) -> Iterator[Copy]:
    chance = random.Random(seed)
    for page in PAGES:
        names = [*page.handlers, *page.selectors]
        faults = {name: _fault(page, name, chance) for name in chance.sample(names, page.faults)}
        usable = [n for n in names if faults.get(n, {}).get("family") != "sealed object"]
        for name, fault in faults.items():
            if partners := [other for other in usable if other != name]:
                fault["after"] = chance.choice(partners)
            elif fault["family"] == "throws after another use":
                fault["family"] = "throws"
        planted = [
            Planted(f["family"], name, page.labels.get(name, "")) for name, f in faults.items()
        ]
        yield Copy(page, planted, partial(page.write, faults))


def _fault(page: Page, name: str, chance: random.Random) -> dict:
    barred = _SILENCING if name in page.needed else _SILENCING[1:] * (name in page.unsealable)
    return {
        "family": chance.choice([family for family in FAMILIES if family not in barred]),
        "nth": chance.randint(2, _MOST_REPEATS),
        "directly": chance.random() < 0.5,
        # Each fault has its own message, which does not give its entity away.
        "field": "".join(chance.choices(string.ascii_lowercase, k=6)),
    }
