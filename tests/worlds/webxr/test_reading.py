"""Scenes as today's libraries build them, and the clock and the chance that pages are given."""

from playprobe.core.entity import Affordance
from tests.worlds.webxr.apps import buttons, result_in, three_page

INSTANCES = """
    const [cube, paint] = [new THREE.BoxGeometry(0.2, 0.2, 0.2), new THREE.MeshBasicMaterial()];
    const at = (x, y) => new THREE.Matrix4().setPosition(x, y, -2);
    const keys = Object.assign(new THREE.InstancedMesh(cube, paint, 80), { name: "key" });
    for (let n = 0; n < 80; n++) {
      keys.setMatrixAt(n, n < 3 ? at(n / 2, 1.5) : new THREE.Matrix4().makeScale(0, 0, 0));
      keys.setColorAt(n, new THREE.Color("white"));
    }
    const pads = Object.assign(new THREE.BatchedMesh(4, 999, 999, paint), { name: "pad" });
    pads.addGeometry(new THREE.BoxGeometry(14, 14, 14));
    const small = pads.addGeometry(cube);
    for (const x of [-1, -2, -3]) pads.setMatrixAt(pads.addInstance(small), at(x, 1));
    pads.setVisibleAt(2, false);
    scene.add(keys, pads);
    add("scenery", [0, 1, 3]);
    for (const controller of controllers) {
      controller.addEventListener("select", () => {
        const [hit] = raycaster.setFromXRController(controller).intersectObjects([keys, pads]);
        hit?.object.setColorAt(hit.instanceId ?? hit.batchId, new THREE.Color("red"));
      });
    }
    """


def test_each_instance_is_a_thing_of_its_own(three):
    tester = three(INSTANCES)
    assert tester.selectable == {"key", "key_2", "key_3", "pad", "pad_2"}
    assert tester.truth["pad_2"].box.low == (-2.1, 0.9, -2.1)
    assert tester.use("key_3")
    assert tester.use("pad_2")
    red = {name for name in tester.selectable if tester.value(name, "colour") == "#ff0000"}
    assert red == {"key_3", "pad_2"}


def test_only_what_is_drawn_of_a_geometry_counts_and_text_keeps_its_own_bounds(three):
    tester = three(
        """
        class Glyphs extends THREE.PlaneGeometry { computeBoundingBox() {} }
        const textRenderInfo = { blockBounds: [0, -1, 2, 0] };
        Object.assign(add("", [0, 2, -2], new Glyphs()), { text: "Welcome", textRenderInfo });
        const buffer = new THREE.BufferAttribute(new Float32Array(9e6).fill(50), 3);
        buffer.array.set([0, 0, 0, 1, 0, 0, 0, 1, 0]);
        const paint = new THREE.BufferGeometry().setAttribute("position", buffer);
        paint.boundingSphere = new THREE.Sphere();
        paint.setDrawRange(0, 0);
        add("stroke", [0, 3, 0], paint);
        onPick([add("brush", [-1, 1, -1])], () => paint.setDrawRange(0, 3));
        """
    )
    welcome = tester.truth["welcome"]
    assert (welcome.kind, *welcome.box) == ("text", (0, 1, -2), (2, 2, -2))
    assert not tester.having(Affordance.BLOCKS)
    assert tester.truth["stroke"].box.high == (0, 3, 0)
    assert tester.use("brush")
    assert tester.truth["stroke"].box.high == (1, 4, 0)


def test_a_scene_that_cannot_be_read_is_played_without(three):
    spoils = "Object.defineProperty(mesh, 'userData', { get() { throw new Error('odd'); } });"
    tester = three(buttons(spoils=f"setTimeout(() => {{ {spoils} }}, 500);"))
    assert tester.use("spoils")
    tester.wait(8)
    assert "The scene could not be read (odd)" in tester.notes
    assert (tester.faults, tester.truth) == ([], {})
    assert tester.now.screen.headset.is_worn


def test_webgpu_renderer_is_played_and_pictured_with_no_error(launch, tmp_path):
    page = three_page(tmp_path, buttons(lamp="count(mesh);"))
    for file, old, new in [
        ("index.html", "three.module.js", "three.webgpu.js"),
        ("kit.js", "WebGLRenderer", "WebGPURenderer"),
    ]:
        (page / file).write_text((page / file).read_text().replace(old, new))
    tester = launch(page)
    assert tester.use("lamp")
    assert tester.world.screenshot("player")
    assert tester.use("lamp")
    assert (tester.faults, tester.value("lamp", "presses")) == ([], 2)


def test_timers_follow_the_standard_and_new_objects_shift_no_random_number(three):
    tester = three(
        """
        const log = add("log", [0, 1, -2]).userData;
        log.ids = new Set([add("a", [0, 9, 0]), add("b", [0, 9, 0])].map((m) => m.uuid)).size;
        onPick([add("go", [1, 1, -2]), add("grow", [-1, 1, -2])], ({ name }) => {
          if (name === "grow") return add("plant", [0, 5, 0]);
          log.roll = Math.random();
          const [start, delays] = [performance.now(), []];
          const nest = () => delays.push(performance.now() - start) < 8 && setTimeout(nest);
          setTimeout(nest);
          setTimeout(() => (log.delays = delays.map(Math.round).join()), 50);
          setTimeout(function () { log.overflows = this === window; }, 2 ** 32);
          requestIdleCallback((deadline) => {
            for (log.chores = 0; deadline.timeRemaining() > 0; ) log.chores++;
          });
        });
        """
    )
    assert tester.use("go")
    tester.wait(1)
    log = tester.truth["log"].properties
    assert (log["delays"], log["overflows"], log["ids"]) == ("0,0,0,0,0,0,4,8", True, 2)
    assert log["chores"] > 0
    tester.world.reset(0)
    assert tester.use("grow")
    assert tester.use("go")
    assert tester.value("log", "roll") == log["roll"]


def test_walls_that_a_ray_runs_into_are_no_interactables(command, tmp_path):
    script = """
        const room = [wall("north", [0, 1.5, -3], [3, 3, 0.1]), add("lamp", [0, 1, -2])];
        onPick([...room, wall("floor", [0, -0.05, 0], [4, 0.1, 4])]);
        add("statue", [1, 1, 1]);
        """
    command("test", three_page(tmp_path, script), "--out=out", "--set=offline=true", "--steps=40")
    assert result_in(tmp_path / "out")["coverage"]["interactables"]["total"] == 1
