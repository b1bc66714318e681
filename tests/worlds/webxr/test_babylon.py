"""Babylon.js apps, as a bundle with no global and from the global build."""

import io
import math

from PIL import Image

from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box
from tests.worlds.webxr.apps import BUILD

PAGE = """<!doctype html><body style="margin: 0">
<script src="https://cdn.babylonjs.com/v9.28.0/babylon.js"></script>
<canvas style="width: 100vw; height: 100vh"></canvas>
<script>
const engine = new BABYLON.Engine(document.querySelector("canvas"));
const scene = new BABYLON.Scene(engine);
scene.useRightHandedSystem = true;
new BABYLON.FreeCamera("camera", new BABYLON.Vector3(1, 1.6, 0), scene);
const add = (name, ...position) => {
  const mesh = BABYLON.MeshBuilder.CreateBox(name, { size: 0.3 }, scene);
  mesh.position.set(...position);
  return Object.assign(mesh, { metadata: { picks: 0 } });
};
const [crate, ghost] = [add("crate", 0, 1.3, -2), add("ghost", 2, 1.3, -2)];
ghost.isVisible = false;
add("lamp", 0, 0.5, 0).parent = ghost;
Object.assign(crate.createInstance("copy"), { metadata: { picks: 0 } }).position.set(3, 1, -2);
add("backdrop", -2, 1.3, -2).isPickable = false;
scene.onPointerObservable.add(({ type, pickInfo }) => {
  if (type === BABYLON.PointerEventTypes.POINTERPICK) pickInfo.pickedMesh.metadata.picks++;
});
scene.createDefaultXRExperienceAsync();
engine.runRenderLoop(() => scene.render());
</script>
"""


def test_a_bundle_is_read_used_and_measured(launch):
    tester = launch(BUILD / "babylon")
    world = tester.world
    assert tester.selectable == {"lever", "vase", "coin", "puck", "sign_in", "dim", "swing"}
    assert tester.having(Affordance.GUESSED) == tester.having(Affordance.GRABBABLE) == {"puck"}
    assert tester.truth["door"].box == Box((-0.6, 0, -3.1), (0.6, 2.5, -2.9))
    assert tester.truth["lever"].breed == tester.truth["vase"].breed != tester.truth["dim"].breed
    assert "vase" not in {entity.id for entity in tester.now.entities}
    red, green, blue = Image.open(io.BytesIO(world.screenshot("player"))).getpixel((320, 220))
    assert red > green > blue, "the brown door is straight ahead"

    assert not tester.use("coin")
    tester.incidents.clear()
    assert tester.use("dim")
    assert tester.effects == [], "a button's own flicker is no effect"
    assert tester.use("sign_in")
    assert tester.value("board", "text") == "Visitors: 1"

    assert tester.walk((0, 0, -4), steps=16)[2] > -3
    assert tester.use("lever")
    assert (tester.now.novelty, tester.value("door", "open")) == (2, True)
    assert tester.use("swing")
    assert math.isnan(tester.truth["pendulum"].box.low[2])
    assert tester.walk((0, 0, -4)) == (0, 0, -4)
    for times in (1, 2):
        assert tester.use("vase")
        assert len(tester.faults) == times
    assert "reading 'turn'" in tester.faults[0].message
    assert "would freeze" in tester.notes

    code = world.code_coverage()
    files = {name.partition(":")[0] for name in code["lines"]}
    assert files == {"examples/babylon/museum.js", "babylon/main.js"}
    (coins_handler,) = (name for name, has_run in code["functions"].items() if not has_run)
    assert coins_handler.startswith("examples/babylon/museum.js:44:")


def test_the_global_build_with_one_observer_for_all_meshes(launch, tmp_path):
    (tmp_path / "index.html").write_text(PAGE)
    tester = launch(tmp_path)
    assert tester.now.position == (1, 0, 0)
    assert {entity.id for entity in tester.now.listing} == {"crate", "lamp", "copy", "backdrop"}
    assert tester.selectable == tester.having(Affordance.GUESSED) == {"crate", "lamp", "copy"}
    for name in ("crate", "lamp", "copy"):
        assert tester.use(name)
        assert tester.value(name, "picks") == 1
    assert tester.faults == []


def test_a_page_with_no_xr_mode_is_clicked(launch, tmp_path):
    flat = "scene.activeCamera.setTarget(crate.position); scene.activeCamera.attachControl();"
    page = PAGE.replace("scene.createDefaultXRExperienceAsync();", flat)
    (tmp_path / "index.html").write_text(page)
    tester = launch(tmp_path)
    assert tester.use("crate")
    assert tester.value("crate", "picks") == 1
    assert tester.world.gestures() == ["mouse"]
    assert tester.world.screenshot("player").startswith(b"\xff\xd8")
    assert tester.faults == []
