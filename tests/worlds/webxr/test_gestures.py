"""Each way to interact is worked out from the app alone, and made so that the app takes it."""

import pytest

from playprobe.core.action import Bring, Grab, Key, Move, Release, Steer, Teleport
from playprobe.core.entity import Affordance
from playprobe.core.errors import InputError, TargetError
from tests.worlds.webxr.apps import BUILD, three_page

SUPER_HANDS = BUILD / "pages/super-hands"
FLAT = "start({ button: false }); renderer.xr.enabled = false; camera.position.y = 1.6;"


def hold(tester, name, goal):
    """Take a thing and bring it to a point. Returns where it then is."""
    assert tester.use(name, Grab)
    assert tester.now.holding == name
    for _ in range(8):
        tester.step(Bring(goal))
    return tester.truth[name].box.centre


def test_a_gaze_dwells_where_the_app_heeds_no_button(three):
    tester = three(
        """
        const targets = [add("left", [-1, 1.5, -3]), add("right", [1, 1.5, -3])];
        let [gazed, since] = [null, 0];
        onFrame((time) => {
          raycaster.setFromCamera(new THREE.Vector2(), camera);
          const object = raycaster.intersectObjects(targets)[0]?.object;
          if (object !== gazed) [gazed, since] = [object, time];
          if (gazed && time - since > 2000) [since] = [Infinity, count(gazed)];
        });
        """
    )
    assert all(map(tester.use, ("left", "left", "right")))
    assert [tester.value(name, "presses") for name in ("left", "right")] == [2, 1]
    assert tester.now.seconds > 3 * 2
    assert tester.having(Affordance.GUESSED) == {"left", "right"}
    assert tester.world.gestures() == ["gaze and dwell"]


def test_tests_of_distance_tell_what_is_touched_and_what_is_walked_into(three):
    tester = three(
        """
        const [bell, coin] = [add("bell", [0, 1.2, -1]), add("coin", [2, 1, -2])];
        add("scenery", [0.5, 1.2, -1]);
        let wasNear = false;
        onFrame(() => {
          const isNear = controllers.some((hand) => hand.position.distanceTo(bell.position) < 0.05);
          if (isNear && !wasNear) count(bell);
          wasNear = isNear;
          if (coin.position.distanceTo(camera.position) < 1) coin.visible = false;
        });
        """
    )
    assert tester.selectable == tester.having(Affordance.CLOSE) == {"bell"}
    assert tester.having(Affordance.TRIGGER) == {"coin"}
    assert tester.use("bell")
    assert tester.use("bell")
    assert tester.value("bell", "presses") == 2
    assert tester.world.gestures() == ["touch"]


def test_a_ray_selects_with_one_button_and_carries_with_the_other(three):
    tester = three(
        """
        const [ball, bin] = [add("ball", [0, 1.2, -1]), add("tub", [1, 1, -3])];
        add("shredder", [0, 1, -4]);
        onPick([add("switch", [-2, 1.5, -2])]);
        for (const hand of controllers) {
          hand.addEventListener("squeezestart", () => {
            if (raycaster.setFromXRController(hand).intersectObject(ball).length) hand.attach(ball);
          });
          hand.addEventListener("squeezeend", () => {
            if (ball.parent !== hand) return;
            scene.attach(ball);
            bin.userData.full = ball.position.distanceTo(bin.position) < 0.05;
          });
        }
        """,
        avoid="shredder",
    )
    assert tester.having(Affordance.GRABBABLE) == {"ball"}
    assert tester.use("switch")
    assert hold(tester, "ball", (0.5, 1.5, -1)) == pytest.approx((0.5, 1.5, -1), abs=0.01)
    tester.walk((0.5, 0, -2.5))
    carried = tester.truth["ball"].box.centre
    assert carried == pytest.approx((1, 1.5, -3.5), abs=0.01)
    tester.step(Bring((0, 1, -4)))
    assert tester.truth["ball"].box.centre == carried
    for _ in range(4):
        tester.step(Bring((1, 1, -3)))
    tester.step(Release())
    assert (tester.now.used, tester.now.holding) == (("ball",), None)
    assert tester.value("tub", "full") is True
    assert tester.having(Affordance.SOCKET) == {"tub"}
    assert tester.world.gestures() == ["carry", "ray select", "squeeze"]


def test_the_super_hands_page_lets_its_box_be_lifted(launch):
    published = "https://rawgit.com/c-frame/aframe-super-hands-component/master/"
    tester = launch(SUPER_HANDS / "examples/super-basic", map=f"{published}={SUPER_HANDS}")
    assert tester.having(Affordance.GRABBABLE) == {"blue_box"}
    assert hold(tester, "blue_box", (0, 1, -1)) == pytest.approx((0, 1, -1), abs=0.05)
    assert tester.value("blue_box", "grabbed") is True
    tester.step(Release())
    assert tester.value("blue_box", "grabbed") is False
    assert not tester.faults


def test_a_polled_grip_takes_what_the_apps_own_arithmetic_finds(three):
    tester = three(
        """
        const fuse = add("fuse", [0, 1.2, -1]);
        onFrame(() => {
          [...(renderer.xr.getSession()?.inputSources ?? [])].forEach(({ gamepad }, i) => {
            const { x, y, z } = controllers[i].position;
            if (gamepad.buttons[1].value && Math.hypot(x, y - 1.2, z + 1) < 0.1)
              controllers[i].attach(fuse);
          });
        });
        """
    )
    assert hold(tester, "fuse", (0.5, 1.5, -1)) == pytest.approx((0.5, 1.5, -1), abs=0.01)


def test_aframes_tracked_hands_pinch_and_poke(aframe):
    tester = aframe(
        """
        <a-box id="cup" grabbable position="-0.3 1.2 -0.6" scale="0.1 0.1 0.1"></a-box>
        <a-box id="bell" obb-collider rings position="0.4 1.2 -0.6" scale="0.1 0.1 0.1"></a-box>
        <a-box id="scenery" position="0 1 -2"></a-box>
        <a-entity hand-tracking-grab-controls="hand: right"></a-entity>
        """,
        """AFRAME.registerComponent("rings", {
          events: { obbcollisionstarted() { this.el.addState("rung"); } },
        });""",
    )
    assert tester.selectable == {"cup", "bell"}
    assert tester.use("bell")
    assert tester.value("bell", "rung") is True
    assert hold(tester, "cup", (0, 1.5, -0.5)) == pytest.approx((0, 1.5, -0.5), abs=0.05)
    assert not tester.faults


def test_a_teleport_on_one_stick_is_told_from_steering_on_the_other(three):
    tester = three(
        """
        const ground = wall("ground", [0, -0.05, 0], [10, 0.1, 10]);
        const horn = add("horn", [0, 2, -4]);
        let mark = null;
        onFrame(() => {
          const sources = [...(renderer.xr.getSession()?.inputSources ?? [])];
          for (const [i, { handedness, gamepad }] of sources.entries()) {
            const [, , x, y] = gamepad.axes;
            if (handedness === "right") {
              rig.position.add(new THREE.Vector3(x, 0, y).multiplyScalar(0.03));
              horn.userData.sounded ||= gamepad.buttons[4].pressed;
            } else if (y < -0.5) {
              mark = raycaster.setFromXRController(controllers[i]).intersectObject(ground)[0];
            } else if (mark) {
              [mark] = [null, rig.position.copy(mark.point)];
            }
          }
        });
        """
    )
    assert tester.now.controls.keys == ("a-button",)
    tester.step(Key("a-button"))
    assert tester.value("horn", "sounded") is True
    tester.step(Teleport((2, 0, 1)))
    assert tester.now.position == pytest.approx((2, 0, 1), abs=0.05)
    for _ in range(10):
        tester.step(Steer((1, 0, 1)))
    assert tester.now.position == pytest.approx((1, 0, 1), abs=0.1)
    assert tester.world.gestures() == ["teleport", "thumbstick"]


def test_a_flat_page_is_clicked_and_dragged_from_where_its_camera_stands(launch, tmp_path):
    script = """
        import { DragControls } from "three/addons/controls/DragControls.js";
        const pieces = [add("pawn", [0.5, 1.4, -3]), add("behind", [0, 1.4, 3])];
        const controls = new DragControls(pieces, camera, renderer.domElement);
        controls.addEventListener("dragstart", ({ object }) => count(object));
        addEventListener("keydown", ({ key }) => key === "r" && pieces[0].position.set(0, 1, -4));
        """
    tester = launch(three_page(tmp_path, script, start=FLAT))
    assert tester.selectable == tester.having(Affordance.GUESSED) == {"pawn", "behind"}
    assert [tester.use("pawn"), tester.use("behind")] == [True, False]
    assert tester.value("pawn", "presses") == 1
    assert hold(tester, "pawn", (-0.5, 2, -3)) == pytest.approx((-0.5, 2, -3), abs=0.05)
    tester.step(Release())
    tester.step(Move((0, 0, -2)))
    assert [place.position for place in tester.now.places] == [tester.now.position]
    assert tester.now.controls.keys == ("KeyR",)
    tester.step(Key("KeyR"))
    assert tester.truth["pawn"].box.centre == pytest.approx((0, 1, -4))
    assert tester.world.gestures() == ["drag", "mouse"]


def test_a_flat_page_with_no_perspective_is_left_to_raw_controls(launch, tmp_path):
    start = f"{FLAT} camera.isPerspectiveCamera = false;"
    tester = launch(three_page(tmp_path, "", start=start))
    assert (tester.now.place, tester.widgets) == (None, {"canvas": "area"})


@pytest.fixture
def login(tmp_path):
    """A page that leads to the app only with the right password, and a menu in front of that."""
    menu = """<div id="menu" hidden><span onclick="window.chosen = true">Level 2</span></div>"""
    script = """
        setTimeout(() => (menu.hidden = false), 500);
        const cube = add("cube", [0, 1, -2]);
        onFrame(() => (cube.userData.chosen = Boolean(window.chosen)));
        """
    app = three_page(tmp_path / "app", script, menu)
    (app / "login.html").write_text(
        """<form onsubmit="if (word.value === 'sesame') location = 'index.html'; return false">
        <input id="word" type="password"><button>Log in</button></form>"""
    )
    startup = tmp_path / "login.js"
    startup.write_text(
        'await fill("#word", env.WORD); await click("text=log in"); await click("text=Level 2");'
    )
    return app / "login.html", str(startup)


def test_a_startup_script_logs_in_across_pages_at_every_reset(launch, login, monkeypatch):
    page, startup = login
    monkeypatch.setenv("WORD", "sesame")
    tester = launch(page, startup=startup)
    assert tester.value("cube", "chosen") is True
    tester.world.reset(0)
    assert tester.value("cube", "chosen") is True


def test_a_startup_script_that_cannot_go_on_says_why(launch, login, monkeypatch):
    page, startup = login
    monkeypatch.delenv("WORD", raising=False)
    with pytest.raises(InputError, match=r"reads env\.WORD, which is not set"):
        launch(page, startup=startup)
    monkeypatch.setenv("WORD", "barley")
    with pytest.raises(TargetError, match="start-up script still waits for text=Level 2"):
        launch(page, startup=startup)
