"""A head and two hands as raw controls, and what can befall a session."""

import pytest

from playprobe.core import headset
from playprobe.core.action import Detail
from playprobe.core.headset import Limb
from playprobe.skills.plan import HoldControls, describe
from tests.worlds.webxr.apps import three_page

SIDES = """
    for (const hand of controllers)
      hand.addEventListener("connected", ({ data }) => (hand.side = data.handedness));
    const on = (type, handler) =>
      controllers.forEach((hand) => hand.addEventListener(type, () => handler(hand)));
    """


def test_a_pose_reads_plainly_and_is_stored_without_its_defaults():
    limbs = Limb("left", "key", touches=True), Limb("right", turn=(0, 0, 90), glides=True)
    call = HoldControls(controls=("left:grip",), ticks=30, limbs=limbs)
    assert describe(call) == (
        "touch(left, key), swing(right, turned 0, 0, 90), hold(left:grip, 0.5 s)"
    )
    assert call.model_dump()["limbs"][0] == {"name": "left", "at": "key", "touches": True}
    assert HoldControls.model_validate_json(call.model_dump_json()) == call


def test_either_hand_shoots_at_what_is_in_sight(three):
    tester = three(f"""{SIDES}
        const ring = add("ring", [2, 1, -6], new THREE.TorusGeometry(0.5, 0.03));
        const targets = [ring, add("duck", [-1, 2, -3]), add("duck", [0, 2, -3])];
        targets.push(add("hidden", [0, 1, 5], new THREE.BoxGeometry(3, 3, 0.1)));
        wall("wall", [0, 1, 4], [4, 4, 0.1]);
        on("select", (hand) => {{
          const [hit] = raycaster.setFromXRController(hand).intersectObjects(targets);
          if (hit) console.log(`${{hand.side}} ${{hit.object.name}} ${{hit.object.position.x}}`);
        }});""")
    assert [thing.id for thing in tester.screen.things] == ["duck#2", "duck", "ring"]
    assert tester.screen.controls == ("right:trigger", "right:grip", "left:trigger", "left:grip")
    assert tester.hold("right:trigger", at="ring") == ["right ring 2"]
    assert tester.now.used == ("ring",)
    both = Limb("left", "duck#2"), Limb("right", "duck")
    said = tester.hold("left:trigger", "right:trigger", limbs=both, detail=Detail.NONE)
    assert sorted(said) == ["left duck 0", "right duck -1"]
    assert len(tester.hold("left:trigger", ticks=20, limbs=(Limb("left", "duck", taps=5),))) == 5
    assert tester.hold("right:trigger", at="wall") == ["right hidden 0"]
    assert tester.now.used == ()
    tester.hold(at="hidden")
    assert tester.screen.missed
    assert tester.use("ring")


def test_a_thing_is_walked_up_to_twisted_and_thrown_but_not_through_a_wall(three):
    tester = three(f"""{SIDES}
        const [ball, jewel] = [add("ball", [0, 1, -4]), add("jewel", [6, 1, -3])];
        const glass = wall("glass", [3, 1, 0], [0.1, 4, 20]);
        Object.assign(glass.material, {{ transparent: true, opacity: 0.1 }});
        let [before, speed] = [new THREE.Vector3(), 0];
        onFrame(() => {{
          const now = ball.getWorldPosition(new THREE.Vector3());
          [before, speed] = [now, 60 * now.distanceTo(before)];
        }});
        on("squeezestart", (hand) => {{
          const near = [ball, jewel].find((o) => o.position.distanceTo(hand.position) < 0.05);
          if (near) console.log(hand.attach(near).side);
        }});
        on("squeezeend", (hand) => {{
          if (ball.parent !== hand) return;
          scene.attach(ball);
          const angle = THREE.MathUtils.radToDeg(ball.quaternion.angleTo(new THREE.Quaternion()));
          console.log(`${{Math.round(angle)}} degrees, ${{Math.round(speed)}} m/s`);
        }});""")
    grip, swing = "left:grip", (Limb("left", offset=(0, 0.3, 0), glides=True),)
    assert tester.hold(grip, rest=0, limbs=(Limb("left", "ball", touches=True),)) == ["left"]
    assert tester.now.seconds > 3 / 2.5
    tester.hold(grip, ticks=10, rest=0, limbs=(Limb("left", turn=(0, 0, 90), glides=True),))
    tester.hold(grip, ticks=6, rest=0, limbs=swing)
    assert tester.hold(ticks=6, limbs=swing) == ["90 degrees, 3 m/s"]
    assert tester.hold(grip, limbs=(Limb("left", "jewel", touches=True),)) == []
    assert not tester.screen.missed


def test_sticks_and_face_buttons_are_offered_once_the_app_reads_them(three):
    tester = three("""
        add("cube", [0, 1, -2]);
        onFrame(() => {
          for (const { gamepad, handedness } of renderer.xr.getSession()?.inputSources ?? []) {
            if (gamepad.buttons[5].pressed) console.log(handedness);
            if (gamepad.axes[0] !== 0) console.log("a touchpad");
            rig.position.z += gamepad.axes[3] / 10;
          }
        });""")
    offered = set(tester.screen.controls)
    assert {"right:b", "left:y", "left:stick_up"} <= offered
    assert "right:a" not in offered
    assert tester.hold("left:y", ticks=1) == ["left"]
    tester.hold("right:stick_up", ticks=10, rest=2)
    assert tester.screen.pose.position == pytest.approx((0, 0, -1), abs=1e-6)


def test_each_event_reaches_the_app_and_a_press_that_is_cut_off_selects_nothing(launch, tmp_path):
    script = f"""{SIDES}
        import {{ VRButton }} from "three/addons/webxr/VRButton.js";
        add("cube", [0, 1, -2]);
        for (const type of ["select", "selectend", "disconnected"])
          on(type, ({{ side }}) => console.log(`${{type}} ${{side}}`));
        renderer.xr.addEventListener("sessionstart", () => {{
          const session = renderer.xr.getSession();
          console.log("start");
          session.onvisibilitychange = () => console.log(session.visibilityState);
          session.oninputsourceschange = ({{ added }}) => added[0]?.hand && console.log("hands");
          renderer.xr.getReferenceSpace().onreset = () => console.log("reset");
        }});
        onclick = ({{ target }}) => console.log(target.localName);
        const features = {{ optionalFeatures: ["hand-tracking"] }};
        document.body.append(VRButton.createButton(renderer, features));
        """
    tester = launch(three_page(tmp_path, script, start="start({ button: false });"))
    tester.hold("left:trigger", rest=0)
    assert tester.hold("left:trigger", headset.LEFT_OFF) == ["selectend left", "disconnected left"]
    assert tester.hold("left:trigger") == ["select left", "selectend left"]
    said = tester.hold(headset.SYSTEM_MENU)
    assert (said[0], said[-1]) == ("visible-blurred", "visible")
    assert tester.hold(headset.RECENTRE) == ["reset"]
    assert "hands" in tester.hold(headset.USE_HANDS)
    assert tester.screen.controls == ("right:trigger", "left:trigger")
    assert tester.hold("right:trigger") == ["select right", "selectend right"]
    assert tester.hold("mouse:left", pointer=(0.1, 0.1)) == []
    tester.hold(headset.EXIT)
    assert tester.screen.headset == headset.Headset(is_worn=False, events=(headset.ENTER,))
    assert tester.click("canvas") == ["canvas"]
    assert "start" in tester.hold(headset.ENTER)
    assert tester.screen.headset.is_worn
    assert not tester.faults


def test_no_pose_and_no_sweep_reaches_what_is_avoided(three):
    tester = three(
        f"""{SIDES}
        const targets = [add("play", [1, 1.35, -2]), wall("buy", [0, 1.35, -2], [0.6, 0.6, 0.1])];
        for (const type of ["selectstart", "select"]) onPick(targets, count, type);
        """,
        avoid="buy",
    )
    assert [thing.id for thing in tester.screen.things] == ["play"]
    tester.hold("right:trigger", limbs=(Limb("right"),))
    tester.hold("right:trigger", limbs=(Limb("right", "buy", touches=True),))
    tester.hold(limbs=(Limb("right", turn=(60, 0, 0)),))
    for turn in (-120, -120, -120):
        sweep = Limb("right", turn=(turn, 0, 0), glides=True, taps=40)
        tester.hold("right:trigger", ticks=120, limbs=(sweep,), detail=Detail.ENTITIES)
    assert tester.value("play", "presses") > 0
    assert tester.value("buy", "presses") is None
