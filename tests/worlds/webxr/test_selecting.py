"""Finding what can be selected, aiming at it and pressing it, in each way that apps offer."""

import pytest

from playprobe.core.entity import Affordance
from playprobe.core.headset import Limb
from tests.worlds.webxr.apps import BUILD, aframe_page, three_page

TARGETS = """
<a-box id="ahead" counts class="clickable" position="-1 1.5 -4"></a-box>
<a-torus id="ring" counts class="clickable" position="3 2 3" radius="0.5" radius-tubular="0.03">
</a-torus>
<a-box id="scenery" position="2 1 -4"></a-box>
<a-sky color="grey"></a-sky>
"""
MOUSE = '<a-entity cursor="rayOrigin: mouse" raycaster="objects: a-box"></a-entity>'
CURSORS = {
    "gaze": "<a-camera><a-cursor></a-cursor></a-camera>",
    "fuse": '<a-camera><a-cursor fuse="true" fuse-timeout="2000"></a-cursor></a-camera>',
    "slow": '<a-camera><a-cursor raycaster="interval: 400"></a-cursor></a-camera>',
    "xrselect": '<a-entity cursor="rayOrigin: xrselect"></a-entity>',
    "laser": """<a-entity position="1 0 1" rotation="0 70 0"><a-camera></a-camera>
        <a-entity laser-controls="hand: left" raycaster="objects: .clickable"></a-entity>
        </a-entity>""",
    "gaze and lasers": """<a-camera><a-cursor></a-cursor></a-camera>
        <a-entity laser-controls="hand: left"></a-entity>
        <a-entity laser-controls="hand: right"></a-entity>""",
}


@pytest.mark.parametrize("cursor", CURSORS)
def test_each_aframe_cursor_clicks_once_for_each_press(aframe, cursor):
    tester = aframe(TARGETS + CURSORS[cursor])
    assert tester.selectable == {"ahead", "ring"}
    assert not tester.having(Affordance.GUESSED)
    assert [tester.use(name) for name in ("ahead", "ahead", "ring", "scenery")] == [1, 1, 1, 0]
    tester.wait(25)
    assert [tester.value(name, "clicks") for name in ("ahead", "ring")] == ["2", "1"]
    assert not tester.faults


def test_a_scene_for_the_mouse_alone_is_played_with_no_headset(aframe):
    tester = aframe(TARGETS + MOUSE)
    assert tester.screen.headset is None
    assert tester.use("ahead")
    assert tester.value("ahead", "clicks") == "1"
    assert "played with no headset" in tester.notes


def test_the_mouse_is_never_used_in_vr(aframe):
    only_for_the_mouse = '<a-box id="quit" counts position="1 1.5 -3"></a-box>'
    tester = aframe(TARGETS + MOUSE + CURSORS["laser"] + only_for_the_mouse)
    assert [tester.use("ahead"), tester.use("quit")] == [True, False]
    assert "quit" in tester.selectable - tester.having(Affordance.GUESSED)
    assert "mouse:left" not in tester.screen.controls
    tester.click("quit")
    tester.hold("right:trigger", limbs=(Limb("right", "quit", touches=True),))
    assert tester.now.used == ()
    tester.wait(1)
    assert tester.value("quit", "clicks") is None


def test_an_early_aframe_is_played_from_the_right_height_without_a_fault(launch, tmp_path):
    rig = f'<a-entity position="0 1 0">{CURSORS["fuse"]}</a-entity>'
    tester = launch(aframe_page(tmp_path, TARGETS + rig, version="1.0.4"))
    assert tester.now.position == (0, 1, 0)
    assert tester.use("ahead")
    assert not tester.faults


@pytest.mark.parametrize(("opacity", "is_used"), [(1, False), (0.2, True)])
def test_what_is_in_a_closed_box_cannot_be_used_from_within_it(aframe, opacity, is_used):
    tester = aframe(f"""<a-entity laser-controls="hand: right" raycaster="objects: .clickable">
        </a-entity>
        <a-sphere id="pearl" counts class="clickable" radius=".03" position="0 1.4 -.15"></a-sphere>
        <a-box opacity="{opacity}" position="0 1.4 0" scale="0.4 0.4 0.4"></a-box>""")
    assert tester.use("pearl") == is_used


def test_a_raycast_on_a_fine_mesh_hits_what_three_js_alone_hits(three):
    tester = three("""
        const { raycast } = THREE.Mesh.prototype;
        const knot = add("knot", [0, 1, -3], new THREE.TorusKnotGeometry(1, 0.4, 64, 8));
        knot.material.side = THREE.DoubleSide;
        knot.scale.set(1, -2, 0.5);
        knot.geometry.setDrawRange(0, 2502);
        const tell = (hits) => String(hits.map((hit) => [hit.faceIndex, hit.distance]));
        Object.assign(knot.userData, { hits: 0, differences: 0 });
        onFrame((time) => {
          knot.rotation.y = time;
          const way = new THREE.Vector3(Math.sin(time) / 4, Math.cos(3 * time) / 2, -1).normalize();
          const ray = new THREE.Raycaster(new THREE.Vector3(0, 1, 1), way);
          const [ours, theirs] = [[], []];
          knot.raycast(ray, ours);
          raycast.call(knot, ray, theirs);
          knot.userData.hits += ours.length;
          knot.userData.differences += tell(ours) !== tell(theirs);
        });""")
    tester.wait(20)
    assert tester.value("knot", "hits") > 50
    assert tester.value("knot", "differences") == 0


def test_a_controllers_model_comes_a_moment_after_the_player_can_press(aframe):
    tester = aframe(
        TARGETS + '<a-entity laser-controls="hand: right" raycaster="objects: .clickable">',
        'addEventListener("controllermodelready", () => console.log("ready"));',
    )
    assert "ready" not in tester.hold("right:trigger")
    assert "ready" in tester.hold(ticks=40) + tester.hold()
    tester.hold("right:trigger", "right:grip", "right:a", "right:stick_up", at="ahead")
    assert tester.use("ring")
    assert not tester.faults


def test_a_vr_button_with_only_an_icon_is_known_by_its_handler(launch, tmp_path):
    script = """
        icon.onclick = async () =>
          renderer.xr.setSession(await navigator.xr.requestSession("immersive-vr"));
        renderer.xr.setReferenceSpaceType("local");"""
    html = '<button id="icon"><i class="goggles"></i></button>'
    assert launch(three_page(tmp_path, script, html, "start({ button: false });")).screen.headset


def test_a_repeated_raycast_gives_fresh_hits_and_follows_the_mesh(three):
    tester = three("""
        const globe = add("globe", [0, 5, -3], new THREE.SphereGeometry(1, 64, 32));
        const gauge = add("gauge", [2, 1, -3]);
        const plumb = new THREE.Raycaster(new THREE.Vector3(0, 9, -3), new THREE.Vector3(0, -1, 0));
        onPick([gauge], () => (globe.position.y -= 1));
        onFrame(() => {
          const [hit] = plumb.intersectObject(globe);
          gauge.userData.top = Math.round(hit.point.y++);
        });""")
    tester.wait(2)
    assert tester.value("gauge", "top") == 6
    assert tester.use("gauge")
    tester.wait(2)
    assert tester.value("gauge", "top") == 5


def test_aframe_children_states_and_delegation(aframe):
    tester = aframe(
        """
        <a-box id="chest" opens position="0 1 -3"><a-sphere id="knob" radius="0.2"
          position="0 0 0.5"></a-sphere></a-box>
        <a-entity counts><a-box id="one" position="2 1 -3"></a-box>
          <a-box id="two" position="4 1 -3"></a-box></a-entity>
        <a-camera><a-cursor></a-cursor></a-camera>
        """,
        """AFRAME.registerComponent("opens", {
          events: { click() { this.el[this.el.is("open") ? "removeState" : "addState"]("open"); } },
        });""",
    )
    assert tester.selectable == {"chest", "one", "two"}
    assert tester.having(Affordance.GUESSED) == {"one", "two"}
    assert tester.use("chest")
    assert tester.value("chest", "open") is True
    assert tester.use("chest")
    assert tester.value("chest", "open") is False


def test_a_tilted_ray_is_brought_onto_rings_and_moving_targets(three):
    tester = three(
        """
        const ring = add("ring", [2, 1, -6], new THREE.TorusGeometry(0.5, 0.03));
        const bee = add("bee", [0, 2, -4]);
        add("scenery", [-2, 1, -2]);
        let hovered;
        onFrame((time) => {
          bee.position.x = Math.sin(time / 1000) * 2;
          raycaster.setFromXRController(controllers[1]);
          raycaster.ray.direction.set(0.2, -0.6, -1).transformDirection(controllers[1].matrixWorld);
          hovered = raycaster.intersectObjects([ring, bee])[0]?.object;
        });
        controllers[1].addEventListener("select", () => hovered && count(hovered));
        """
    )
    assert tester.selectable == {"ring", "bee"}
    assert [tester.use(name) for name in ("ring", "bee", "bee")] == [True] * 3
    assert [tester.value(name, "presses") for name in ("ring", "bee")] == [1, 2]


def test_a_press_is_not_reported_unless_the_apps_ray_reaches(three):
    tester = three(
        """
        raycaster.far = 2;
        onPick([add("near", [0, 1.3, -1]), add("far", [1, 1.3, -5])], count, "squeeze");
        add("scenery", [-2, 1, -2]);
        """
    )
    assert tester.use("near")
    assert not tester.use("far")
    assert tester.value("far", "presses") is None
    tester.walk((1, 0, -4))
    assert tester.use("far")
    assert tester.value("far", "presses") == 1


def test_what_an_app_tests_wholesale_is_only_guessed(three):
    tester = three(
        """
        add("cube", [0, 1, -2]);
        wall("floor", [0, -0.1, 0], [20, 0.1, 20]);
        onPick(scene.children);
        """
    )
    assert tester.selectable == tester.having(Affordance.GUESSED) == {"cube"}
    assert tester.use("cube")


def test_an_app_without_rays_is_touched(three):
    tester = three(
        """
        const cube = add("cube", [0, 1.2, -3]);
        for (const hand of controllers) {
          const isTouching = () => hand.position.distanceTo(cube.position) < 0.3;
          hand.addEventListener("selectstart", () => isTouching() && count(cube));
        }
        """
    )
    assert tester.having(Affordance.GUESSED) == {"cube"}
    assert not tester.use("cube")
    tester.walk((0, 0, -2))
    assert tester.use("cube")
    assert tester.value("cube", "presses") == 1


def test_select_comes_on_release_as_on_a_real_headset(three):
    tester = three(
        """
        const cube = add("cube", [0, 1, -2]);
        cube.userData.order = "";
        for (const type of ["select", "selectstart", "selectend"]) {
          onPick([cube], () => (cube.userData.order += `${type} `), type);
        }
        """
    )
    assert tester.use("cube")
    assert tester.value("cube", "order").split() == ["selectstart", "select", "selectend"]


def test_react_three_fiber_in_a_vite_bundle(launch):
    tester = launch(BUILD / "r3f")
    assert tester.selectable == {"switch", "counter"}
    assert not tester.having(Affordance.GUESSED)
    assert tester.use("switch")
    assert tester.value("switch", "colour") == "#00ff00"
    assert tester.use("prize")
    assert [fault.message for fault in tester.faults] == ["Error: The prize has no shelf"]
    functions = tester.world.code_coverage()["functions"]
    assert {name.partition(":")[0] for name in functions} == {"r3f/main.jsx"}
    assert sum(not has_run for has_run in functions.values()) == 1


def test_what_is_avoided_is_not_even_hit_through_something_else(three):
    tester = three(
        """
        const targets = [add("play", [0, 1.35, -2]), add("ok", [2, 1.35, -2])];
        targets.push(wall("BuyNow", [0, 1.35, -4], [2, 2, 0.1]), add("log-out", [0, 3, 0]));
        for (const hand of controllers) {
          hand.addEventListener("select", () => {
            const hits = raycaster.setFromXRController(hand).intersectObjects(targets);
            hits.forEach(({ object }) => count(object));
          });
        }
        """,
        avoid=("buy*", "Log out"),
    )
    assert tester.selectable == {"play", "ok"}
    assert [tester.use(name) for name in ("BuyNow", "play", "ok")] == [False, False, True]
    tester.walk((2, 0, -2.5))
    assert tester.use("play")
    assert tester.value("BuyNow", "presses") is tester.value("log-out", "presses") is None
    assert "BuyNow is never used" in tester.notes


def test_a_fuse_never_burns_on_what_is_avoided(aframe):
    tester = aframe(
        """
        <a-box id="a" counts position="0 1.6 -3"><a-text value="Buy gems"></a-text></a-box>
        <a-box id="b" counts position="2 1.6 -3" depth="0.1"></a-box>
        <a-text value="Buy more" position="2 1.6 -2.9"></a-text>
        <a-box id="c" counts position="-2 1.6 -3"></a-box>
        <a-camera><a-cursor fuse="true" fuse-timeout="300"></a-cursor></a-camera>
        """,
        avoid="buy",
    )
    assert tester.selectable == {"c"}
    tester.walk((0, 0, -1))
    tester.wait(10)
    assert tester.use("c")
    assert [tester.value(name, "clicks") for name in "abc"] == [None, None, "1"]


def test_the_labels_of_a_canvas_menu_are_pressed_one_by_one(three):
    tester = three(
        """
        const pen = Object.assign(document.createElement("canvas"), { width: 200, height: 300 })
          .getContext("2d");
        const rows = ["New game", "Options", "Quit"];
        rows.forEach((row, i) => pen.fillText(row, 20, 50 + 100 * i));
        const menu = add("menu", [0, 1.5, -2], new THREE.PlaneGeometry(1, 1.5));
        menu.material.map = new THREE.CanvasTexture(pen.canvas);
        onPick([menu], () => {
          const [{ uv }] = raycaster.intersectObject(menu);
          menu.userData.chosen = uv.x < 0.4 ? rows[Math.floor(3 * (1 - uv.y))] : "nothing";
        });
        """
    )
    for name, row in {"menu_quit": "Quit", "menu_new_game": "New game", "menu": "nothing"}.items():
        assert tester.use(name)
        assert tester.value("menu", "chosen") == row
    assert tester.having(Affordance.GUESSED) == tester.selectable


def test_a_polled_trigger_is_found_and_what_lies_far_off_is_never_blamed(three):
    tester = three(
        """
        const chests = [add("near", [0, 1, -2]), add("far", [9, 1, -40]), add("up", [2, 6, -2])];
        add("scenery", [0, 1, 3]);
        let wasDown = false;
        onFrame(() => {
          const sources = [...(renderer.xr.getSession()?.inputSources ?? [])];
          const hand = sources.findIndex(({ gamepad }) => gamepad.buttons[0].pressed);
          if (hand >= 0 && !wasDown) {
            const [hit] = raycaster.setFromXRController(controllers[hand]).intersectObjects(chests);
            if (hit) count(hit.object);
          }
          wasDown = hand >= 0;
        });
        """
    )
    assert tester.selectable == {"near", "far", "up"}
    assert tester.having(Affordance.GUESSED) == {"far", "up"}
    assert all(tester.use(name) and tester.value(name, "presses") == 1 for name in ("near", "far"))


def test_the_stand_in_for_aframes_hands_makes_every_gesture(launch, tmp_path):
    entities = '<a-box position="0 1.2 -1" counts></a-box><a-entity hand-controls="hand: right">'
    tester = launch(aframe_page(tmp_path, entities, version="1.4.1"))
    tester.use("white_box")
    tester.wait(3)
    assert tester.selectable == {"white_box"}
    assert not tester.faults
