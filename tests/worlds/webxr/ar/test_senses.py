import math

import pytest

from playprobe.core.action import Press
from playprobe.core.errors import TargetError
from playprobe.core.headset import Limb
from tests.worlds.webxr.ar.phones import ar_page, placed


def test_an_app_senses_the_room_from_where_it_started(launch, tmp_path):
    page = ar_page(
        tmp_path,
        """
        onFrame((frame, space, ahead) => {
          const viewer = frame.getViewerPose(space);
          const depth = frame.getDepthInformation(viewer.views[0]);
          const labels = (found) => [...found].map((each) => each.semanticLabel).sort().join();
          const floor = [...frame.detectedPlanes].find((each) => each.semanticLabel === "floor");
          Object.assign(facts, {
            inputs: frame.session.inputSources.length,
            meshes: labels(frame.detectedMeshes),
            floor: frame.getPose(floor.planeSpace, space).transform.position.y,
            depth: depth.getDepthInMeters(0.5, 0.5),
            pixel: new Float32Array(depth.data)[(depth.height + 1) * depth.width / 2],
            x: ahead.x, y: ahead.y, z: ahead.z,
          });
        });
        onTap((point) => (facts.tapped = point.y));
        setTimeout(() => box("buy", 1).position.set(0, -1, -1.2), 2500);
        start({
          requiredFeatures: ["plane-detection", "mesh-detection", "depth-sensing", "dom-overlay"],
          depthSensing: { usagePreference: ["cpu-optimized"], dataFormatPreference: ["float32"] },
        });
        """,
    )
    tester = launch(page, room="office_small", path="still", avoid="buy")
    tester.step(Press("table"))
    facts = tester.truth["facts"].properties

    assert facts["meshes"] == "global mesh,plant,screen,table"
    assert facts["floor"] == pytest.approx(-1.4, abs=0.01)
    assert facts["tapped"] == pytest.approx(facts["y"])
    assert (facts["x"], facts["y"]) == pytest.approx((0, -0.7), abs=0.01)
    assert facts["depth"] == pytest.approx(math.hypot(facts["y"], facts["z"]), abs=0.001)
    assert facts["pixel"] == pytest.approx(facts["depth"], abs=0.05)
    assert facts["inputs"] == 0
    assert not tester.world.doubts()
    assert not tester.faults

    tester.wait(25)
    tester.step(Press("table"))
    assert not tester.now.used


def test_a_vr_app_is_not_passed_for_ignoring_taps(three):
    with pytest.raises(TargetError, match=r"cannot be played in a room|never started an XR"):
        three("", room="office_small")


def test_only_what_is_solid_and_comes_to_rest_after_a_tap_is_placed(launch, tmp_path):
    page = ar_page(
        tmp_path,
        """
        const [preview, board] = [box("preview"), new THREE.Group()];
        scene.add(board);
        let bullet, vase;
        onFrame((frame, space, ahead) => {
          preview.position.copy(ahead);
          bullet?.translateX(0.01);
          vase?.scale.setScalar(Math.min(1, vase.scale.x + 0.05));
        });
        onTap((point) => {
          const flat = new THREE.PlaneGeometry().rotateX(-Math.PI / 2);
          const [shadow, panel] = [new THREE.ShadowMaterial(), undefined].map(
            (material) => new THREE.Mesh(flat, material));
          vase = new THREE.Group().add(box("body"), shadow);
          vase.name = "vase";
          vase.scale.setScalar(0.01);
          board.add(vase, panel);
          camera.add(box("badge"));
          const smoke = box("smoke", 0.3, { transparent: true, opacity: 0.4 });
          bullet = box("bullet");
          for (const each of [vase, panel, smoke, bullet]) each.position.copy(point);
        });
        setTimeout(() => box("timed"), 4000);
        start();
        """,
    )
    tester = launch(page, room="meeting_room", path="circle")
    tester.wait(3)
    tester.step(Press("floor"))
    tester.wait(45)

    assert "timed" in tester.truth
    assert [(each["name"], each["gap"]) for each in placed(tester.world)] == [("vase", 0)]


def test_what_goes_or_slips_unseen_is_told_from_what_a_tap_moves(launch, tmp_path):
    page = ar_page(
        tmp_path,
        """
        const things = {};
        onTap((point) => {
          if (things.moved) return things.moved.translateY(0.2);
          for (const name of ["moved", "slips", "goes", "decoy"])
            (things[name] = box(name)).position.copy(point);
          setTimeout(() => (things.slips.translateX(0.1), things.goes.removeFromParent()), 3500);
        });
        start();
        """,
    )
    tester = launch(page, room="office_small", placed="moved|slips|goes")
    revisits = {}
    for step in range(70):
        tester.step(Press({0: "table", 20: "floor"}.get(step, "")))
        revisits |= {each["name"]: each for each in placed(tester.world) if each["revisited"]}

    assert {name: (each["drift"], each["tracked"]) for name, each in revisits.items()} == {
        "moved": (0, True),
        "slips": (0.1, True),
        "goes": (0, False),
    }


def test_the_buttons_of_an_overlay_are_pressed_but_not_the_way_out(launch, tmp_path):
    page = ar_page(
        tmp_path,
        """
        const buttons = ["Place", "Buy", "Exit"].map((words) => `<button>${words}</button>`);
        document.body.insertAdjacentHTML("beforeend", `${buttons}<button hidden>Undo</button>`);
        let spot;
        onFrame((frame, space, ahead) => (spot = ahead));
        document.querySelector("button").onclick = () => box("lamp").position.copy(spot);
        start({ optionalFeatures: ["dom-overlay"], domOverlay: { root: document.body } });
        """,
    )
    tester = launch(page, room="office_small", path="still", avoid="buy")
    assert [entity.id for entity in tester.now.entities if entity.kind == "button"] == [
        "button_place"
    ]
    assert tester.use("button_place")
    tester.wait(6)
    assert [(each["name"], each["gap"]) for each in placed(tester.world)] == [("lamp", 0)]


def test_an_app_that_no_tap_reaches_is_no_pass(launch, tmp_path):
    deaf = """
        import { ARButton } from "three/addons/webxr/ARButton.js";
        renderer.xr.enabled = true;
        document.body.append(ARButton.createButton(renderer, { requiredFeatures: ["hit-test"] }));
        renderer.setAnimationLoop(() => renderer.render(scene, camera));
        """
    (doubt,) = launch(ar_page(tmp_path, deaf), room="office_small").world.doubts()
    assert "taps tested nothing" in doubt

    (tmp_path / "index.html").write_text(
        """<button onclick="start()">AR</button><script>async function start() {
        const session = await navigator.xr.requestSession("immersive-ar", {
          requiredFeatures: ["hit-test"] });
        const gl = document.createElement("canvas").getContext("webgl2");
        session.updateRenderState({ baseLayer: new XRWebGLLayer(session, gl) });
        (function draw() { gl.clear(gl.COLOR_BUFFER_BIT); session.requestAnimationFrame(draw); })();
        }</script>"""
    )
    assert "--set room=none" in launch(tmp_path).world.doubts()[0]


def test_with_no_scene_a_hit_test_meets_the_floor_and_a_new_anchor_is_news(launch, tmp_path):
    (tmp_path / "index.html").write_text(
        """<button onclick="start()">AR</button><script>async function start() {
        const session = await navigator.xr.requestSession("immersive-ar", {
          requiredFeatures: ["hit-test", "anchors", "local-floor"] });
        const gl = document.createElement("canvas").getContext("webgl2");
        session.updateRenderState({ baseLayer: new XRWebGLLayer(session, gl) });
        const floor = await session.requestReferenceSpace("local-floor");
        const space = await session.requestReferenceSpace("viewer");
        const source = await session.requestHitTestSource({ space });
        let hit, known = new Set();
        session.addEventListener("select", () => hit?.createAnchor());
        session.requestAnimationFrame(function draw(_, frame) {
          [hit] = frame.getHitTestResults(source);
          for (const { anchorSpace } of frame.trackedAnchors.difference(known))
            console.log(frame.getPose(anchorSpace, floor).transform.position.z.toFixed(1));
          known = frame.trackedAnchors;
          gl.clear(gl.COLOR_BUFFER_BIT);
          session.requestAnimationFrame(draw);
        });
        }</script>"""
    )
    tester = launch(tmp_path)
    assert tester.hold("right:trigger", rest=4) == []
    looking_down = (Limb("head", turn=(0, -45, 0)),)
    assert tester.hold("right:trigger", limbs=looking_down, rest=4) == ["-1.6"]
