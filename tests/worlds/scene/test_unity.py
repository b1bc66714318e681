import json
import math

import pytest

from playprobe import replay
from playprobe.core.action import Move
from playprobe.core.entity import Affordance
from playprobe.core.incident import Fault, Kind, Note
from playprobe.navigation.paths import cheapest_path
from playprobe.worlds.scene import UNITY, SceneOptions
from tests.formats.unity.writing import (
    CUBE,
    PLANE,
    RENDERER,
    File,
    about,
    box,
    button,
    grabbable,
    mesh,
    save_asset,
    script,
    to,
    trigger,
)

SMALL = 0.3, 0.3, 0.3
CAMERA = "Camera", {"m_Enabled": 1}


class Opened:
    def __init__(self, path, **options):
        self.world = UNITY.open(str(path), SceneOptions(**options))
        self.first = self.world.observe("camera")
        incidents = self.world.step({})
        self.faults = {each.key: each for each in incidents if isinstance(each, Fault)}
        self.notes = "\n".join(each.message for each in incidents if isinstance(each, Note))
        self.usable = [e for e in self.first.listing if Affordance.SELECTABLE in e.affordances]
        self.is_clean = not self.faults and "Not reached" not in self.notes

    def walk_to(self, goal):
        costs = {
            p.position: {e: math.dist(e, p.position) for e in p.exits} for p in self.first.places
        }
        for place in cheapest_path(costs, self.first.place, {goal}):
            for _ in range(8):
                self.world.step({"camera": Move(place)})
        return self.world.observe("camera")


@pytest.fixture
def yard(tmp_path):
    file = File(tmp_path)
    file.add("Main Camera", CAMERA, at=(0, 1.6, -5))
    file.add("Floor", mesh(PLANE, "MeshCollider"), size=(1.6, 1, 1.6))
    return file


def pen(file, *door_parts, gap=0.0, turn=(0, 0, 0, 1), at=(0, 0, 3)):
    """Four walls round the point `at`, with no roof. Returns the one that faces the camera."""
    root = file.add("Pen", at=at, turn=turn)
    file.add("North", box(), at=(0, 1.5, 2), size=(4.2, 3, 0.2), parent=root)
    file.add("East", box(), at=(2, 1.5, 0), size=(0.2, 3, 4.2), parent=root)
    file.add("West", box(), at=(-2, 1.5, 0), size=(0.2, 3, 4.2), parent=root)
    size = 3.8 - gap, 3, 0.2
    return file.add("Gate", box(), *door_parts, at=(-gap / 2, 1.5, -2), size=size, parent=root)


def coin(file, *parts, at=(0, 1, 3)):
    return file.add("Coin", box(), trigger(), *parts, at=at, size=SMALL)


@pytest.mark.parametrize(
    ("path", "usable", "remark"),
    [
        ("random-blocks/Assets/Scenes/RandomBlocks.unity", 10, "level ground at y = 0 is"),
        ("maze/Assets/Maze/Scenes/Maze.unity", 36 + 4, "shape is a guess: Crystal."),
        ("cave/Assets/Cave/Scenes/Main.unity", 7 + 1, "inactive or disabled: Help/Panel/Button"),
    ],
)
def test_real_scenes_raise_no_alarm(shared, path, usable, remark):
    scene = Opened(shared / "unity" / path)
    assert scene.faults == {}
    assert len(scene.usable) == usable
    assert "No script ran" in scene.notes
    assert remark in scene.notes


def test_walls_all_round_are_a_finding(yard):
    pen(yard)
    coin(yard, script())
    fault = Opened(yard.save()).faults["Coin"]
    assert fault.kind is Kind.OUT_OF_REACH
    assert "wherever the player can get, it is behind" in fault.message
    assert "Main.unity, line" in fault.detail


@pytest.mark.parametrize("degrees", [0, 20, 45, 110])
def test_a_narrow_door_is_walked_through_at_any_angle(yard, degrees):
    pen(yard, gap=0.8, turn=about("y", degrees), at=(0.13, 0, 3.21))
    coin(yard, at=(0.6, 0.2, 3.8))
    scene = Opened(yard.save())
    assert scene.is_clean
    assert scene.walk_to((0, 0, 3)).position == pytest.approx((0, 0, 3))


def test_a_turned_wall_is_listed_in_slices_that_leave_the_open_floor_free(yard):
    yard.add("Wall", box(), at=(0, 1.5, 0), size=(8, 3, 0.2), turn=about("y", 45))
    slices = [e.box for e in Opened(yard.save()).first.listing if e.id.startswith("Wall")]
    assert any(box.contains((2, 1, -2)) for box in slices)
    assert not any(box.contains((0.5, 1, 0.5)) for box in slices)


def test_stairs_and_ramps_lead_to_other_floors(yard):
    for step in range(1, 11):
        yard.add("Step", box(), at=(-3, step / 10, step * 0.3 - 3.15), size=(2, step / 5, 0.3))
    yard.add("Landing", box(), at=(-3, 1.9, 1), size=(2, 0.2, 2))
    yard.add("Ramp", box(), at=(0, 2.5, 1), size=(17**0.5, 0.02, 2), turn=about("z", 14))
    yard.add("Loft", box(), at=(4, 2.9, 1), size=(4, 0.2, 4))
    coin(yard, at=(4, 3.2, 1))
    scene = Opened(yard.save())
    assert {(5, 0, 1), (5, 3, 1)} <= {place.position for place in scene.first.places}
    assert scene.walk_to((5, 3, 1)).position == pytest.approx((5, 3, 1))


def test_a_ramp_of_45_degrees_is_climbed(yard):
    yard.add("Ramp", box(), at=(0, 1, 0), size=(8**0.5, 0.02, 2), turn=about("z", 45))
    yard.add("Deck", box(), at=(2, 1, 0), size=(2, 2, 2))
    assert Opened(yard.save()).walk_to((2.5, 2, 0)).position == pytest.approx((2.5, 2, 0))


def test_the_camera_starts_on_the_floor_beneath_it_and_stays_on_it(tmp_path):
    file = File(tmp_path)
    body = ("Rigidbody", {}), ("CapsuleCollider", {"m_Radius": 0.5, "m_Height": 2})
    rig = file.add("Player", *body, at=(1, 21, 1), turn=about("y", 90))
    file.add("Eye", CAMERA, parent=rig, m_TagString="MainCamera")
    file.add("Wrist", box(), trigger(), parent=rig)
    file.add("Minimap", CAMERA, at=(0, 90, 0))
    for x in (0, 2):
        file.add("Tile", box(), at=(x, 19.5, 1), size=(2, 1, 4))
    scene = Opened(file.save())
    assert scene.first.position == (1, 20, 1)
    assert scene.first.facing == pytest.approx((1, 0, 0))
    assert "carried by the player: Wrist." in scene.notes
    for _ in range(50):
        scene.world.step({"camera": Move((9, 20, 1))})
    assert scene.world.observe("camera").position == pytest.approx((3, 20, 1), abs=0.1)


def behind_a_scripted_gate(file):
    pen(file, script("Door.cs"))


def behind_an_animated_gate(file):
    pen(file, ("Animator", {}))


def behind_a_gate_that_a_handler_removes(file):
    file.add("Lever", box(), trigger((pen(file), "SetActive")), at=(4, 1, -3), size=SMALL)


def where_a_teleport_may_lead(file):
    pen(file)
    file.add("Pad", box(), grabbable(m_TeleportTrigger=0), at=(4, 0, -3), size=SMALL)


def where_a_script_has_a_marker(file):
    pen(file)
    file.add("Game", script(destination=to(file.add("Inside", at=(1, 0, 4)))))


def beside_a_model_that_may_be_stairs(file):
    pen(file)
    file.instance("Stairs.fbx")


def beside_a_lift(file):
    pen(file)
    file.add("Lift", box(), script(), at=(3.2, 0, 3), size=(2, 0.1, 2))


def beside_a_pad_to_click_on(file):
    pen(file)
    file.add("Pad", box(), trigger(), at=(3.2, 0, 3), size=(2, 0.1, 2))


def behind_a_wall_that_rays_ignore(file):
    file.documents[pen(file)][1]["m_Layer"] = 2


def beside_crates_to_jump_on(file):
    pen(file)
    for step in (1, 2, 3):
        file.add("Crate", box(), at=(5.6 - step, 0.45 * step, 3), size=(1, 0.9 * step, 1))


def in_a_case_that_may_be_glass(file):
    file.add("Case", mesh(CUBE), RENDERER, at=(0, 1, 3))


@pytest.mark.parametrize(
    "build",
    [
        behind_a_scripted_gate,
        behind_an_animated_gate,
        behind_a_gate_that_a_handler_removes,
        where_a_teleport_may_lead,
        where_a_script_has_a_marker,
        beside_a_model_that_may_be_stairs,
        beside_a_lift,
        beside_a_pad_to_click_on,
        behind_a_wall_that_rays_ignore,
        beside_crates_to_jump_on,
        in_a_case_that_may_be_glass,
    ],
)
def test_what_a_running_scene_might_bring_into_reach_is_not_blamed(yard, build):
    build(yard)
    coin(yard)
    scene = Opened(yard.save())
    assert scene.faults == {}
    assert any(
        n.startswith("Not reached") and n.endswith(": Coin.") for n in scene.notes.split("\n")
    )


@pytest.mark.parametrize(
    ("code", "is_blamed"),
    [("Instantiate(poof, transform.position);", True), ("transform.position += up;", False)],
)
def test_what_is_buried_is_blamed_even_among_models_unless_its_script_moves_it(
    yard, code, is_blamed
):
    yard.instance("Stairs.fbx")
    yard.add("Rock", box(), at=(0, 1, 3))
    coin(yard, script("Mole.cs"))
    save_asset(yard.path.with_name("Mole.cs"), code)
    messages = [fault.message for fault in Opened(yard.save()).faults.values()]
    assert messages == ["Coin cannot be seen or reached: it is shut in by Rock."] * is_blamed


def test_what_is_too_high_or_astray_or_has_no_collider_is_a_finding(yard):
    coin(yard, at=(0, 12, 3))
    yard.add("Stray", box(), trigger(), at=(900, 0, 0))
    yard.add("Ghost", mesh(CUBE), RENDERER, grabbable(), at=(3, 1, 0))
    yard.add("Apple", box(), grabbable(), ("Rigidbody", {}), at=(-7, 12, 0), size=SMALL)
    faults = Opened(yard.save(), reach=5).faults
    assert faults.keys() == {"Coin", "Stray", "Ghost"}
    assert "m, and the reach is 5 m" in faults["Coin"].message
    assert "m from anything to stand on" in faults["Stray"].message
    assert "no collider" in faults["Ghost"].message


def test_a_hand_reaches_into_the_rough_collider_of_a_shelf(yard):
    yard.add("Shelf", box(), at=(0, 1, 3))
    cup = yard.add("Cup", grabbable(), at=(0, 1, 3))
    yard.add("Hull", box(), size=SMALL, parent=cup)
    scene = Opened(yard.save())
    assert scene.faults == {}
    assert [entity.id for entity in scene.usable] == ["Cup"]


@pytest.mark.parametrize(("depth", "faults"), [(0, set()), (0.05, {"Play"})])
def test_a_button_may_lie_flat_on_a_turned_wall_but_not_in_it(yard, depth, faults):
    frame = yard.add("Frame", turn=about("y", 30))
    yard.add("Wall", box(), mesh(CUBE), RENDERER, at=(0, 1.5, 0.1), size=(4, 3, 0.2), parent=frame)
    rect = {"m_AnchoredPosition": (0, 1.5), "m_SizeDelta": (0.5, 0.2)}
    world_space = "Canvas", {"m_RenderMode": 2}
    yard.add("Play", world_space, button(), at=(0, 0, depth), rect=rect, parent=frame)
    yard.add("Pause", ("Canvas", {"m_RenderMode": 0}), button(), rect=rect)
    scene = Opened(yard.save())
    assert scene.faults.keys() == faults
    assert "Not reached" not in scene.notes
    assert "screen-space canvas: Pause." in scene.notes


def test_findings_fail_on_replay_until_the_scene_is_fixed(yard, playprobe, tmp_path):
    rock = yard.add("Rock", box(), at=(0, 1, 3))
    coin(yard)
    bell = yard.add("Bell", box(), trigger((0, "Ring")), at=(2, 1, 0), size=SMALL)
    done = playprobe("test", yard.save(), "--out", "out", "--steps", 400)
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert done.returncode == 1
    assert [(f["kind"], f["severity"], f["entities"]) for f in result["findings"]] == [
        ("dead_handler", "error", ["Bell"]),
        ("out_of_reach", "warning", ["Coin"]),
    ]
    assert result["coverage"]["interactables"]["covered"] == 1
    assert result["cost"]["interactions"] == 1, "nothing reacts, so no click is repeated"
    assert "No script ran" in (tmp_path / "out/report.html").read_text()
    assert "Only geometry and wiring were checked" in done.stdout.splitlines()[-2]
    files = [tmp_path / "out" / finding["replay"] for finding in result["findings"]]
    assert [replay(file).exit for file in files] == [1, 1]
    yard.documents[rock][1]["m_IsActive"] = 0
    yard.documents[bell + 3][1].update(trigger((bell, "SetActive"))[1])
    yard.save()
    assert [replay(file).exit for file in files] == [0, 0]
