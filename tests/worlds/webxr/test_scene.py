"""What the world makes of a scene: entities, sight, the floor and time."""

import io
import math

import pytest
from PIL import Image

from playprobe.core.action import Turn
from playprobe.core.entity import Affordance
from playprobe.core.world import HasCodeCoverage, HasScreenshots, HasTruth
from tests.worlds.webxr.apps import EXAMPLE


def seen(tester):
    return {entity.id for entity in tester.now.entities}


def test_the_example_can_be_played_by_hand(launch):
    tester = launch(EXAMPLE)
    world = tester.world
    assert all(isinstance(world, p) for p in (HasTruth, HasScreenshots, HasCodeCoverage))
    listed = {entity.id: entity for entity in tester.now.listing}
    assert {"safe", "key", "south_wall"} <= listed.keys()
    assert "firefly" not in listed
    assert not any(entity.properties for entity in listed.values())
    assert "south_wall" in seen(tester)
    assert not {"safe", "key"} & seen(tester)
    assert tester.value("door", "open") is False
    assert not any("open" in entity.properties for entity in tester.now.entities)
    assert not tester.having(Affordance.GUESSED)

    before = tester.now
    tester.wait(3)
    assert tester.now.listing is before.listing
    assert tester.now.entities is before.entities
    assert tester.now.places is before.places

    places = {place.position: place for place in before.places}
    assert (0, 0, -4) in places[0, 0, -3.5].exits
    assert (0, 0, -6) not in places
    assert tester.walk((0, 0, -7), steps=20)[2] > -4
    assert not tester.use("key")
    assert tester.use("lever")
    tester.wait(10)
    assert tester.walk((0, 0, -7)) == (0, 0, -7)
    assert "safe" in seen(tester)

    functions = world.code_coverage()["functions"]
    assert {name.partition(":")[0] for name in functions} == {"workshop.js", "buggy.js"}
    ran = {name.split()[-1]: has_run for name, has_run in functions.items()}
    assert (ran["lever"], ran["safe"]) == (True, False)

    world.reset(0)
    assert tester.now.position == (0, 0, 0)
    assert tester.now.listing == before.listing
    assert world.code_coverage()["functions"] == functions


def test_time_and_chance_follow_the_seed_and_nothing_else(three):
    tester = three(
        """
        const mesh = add("log", [0, 1, -2]);
        const log = Object.assign(mesh.userData, { ticks: 0, stored: localStorage.length });
        localStorage.setItem("visited", "yes");
        setInterval(() => log.ticks++, 250);
        onFrame(() => Object.assign(log, { roll: Math.random(), date: +new Date() }));
        onPick([mesh], () => {
          setTimeout(() => (log.late = true), 1000);
          fetch("kit.js").then((reply) => reply.text()).then(() => (log.fetchedAt = Date.now()));
          for (const start = performance.now(); performance.now() - start < 1; );
        });
        """
    )

    def history(seed, *, pictures=False):
        tester.world.reset(seed)
        assert tester.use("log")
        states = []
        for _ in range(12):
            if pictures:
                tester.world.screenshot("player")
            tester.wait(1)
            states.append(dict(tester.truth["log"].properties))
        return states

    first = history(1)
    assert history(1, pictures=True) == first
    assert history(2)[0]["roll"] != first[0]["roll"]
    assert first[10]["date"] - first[0]["date"] == pytest.approx(1000, abs=1)
    assert first[10]["ticks"] - first[0]["ticks"] == 4
    assert ["late" in state for state in first].index(True) == 9
    assert first[0]["stored"] == 0
    assert "fetchedAt" in first[0]


def test_ids_are_readable_and_a_respawned_object_gets_its_own_again(three):
    tester = three(
        """
        add("", [-1, 1, -2]);
        add("", [-2, 1, -2]);
        add("Big Door #1", [2, 1, -2]);
        const canvas = document.createElement("canvas");
        canvas.getContext("2d").fillText("Start game 2", 0, 20);
        add("", [3, 1, -2]).material.map = new THREE.CanvasTexture(canvas);
        const targets = [add("coin", [0, 1, -2])];
        onPick(targets, () => {
          scene.remove(targets.pop());
          setTimeout(() => targets.push(add("coin", [1, 1, -2])), 300);
          setTimeout(() => add("sparkle", [1, 2, -2]), 300);
        });
        """
    )
    assert list(tester.truth) == ["red_box", "red_box_2", "Big_Door_1", "start_game", "coin"]
    assert tester.value("start_game", "text") == "Start game 2"
    assert tester.use("coin")
    assert "coin" not in tester.truth
    tester.wait(5)
    assert tester.truth["coin"].box.centre == pytest.approx((1, 1, -2))
    assert tester.selectable == {"coin"}


def test_geometry_that_is_no_box_cuts_exits_and_hides_what_is_behind(three):
    tester = three(
        """
        const arc = new THREE.CylinderGeometry(3, 3, 3, 48, 1, true, 0.4, 2 * Math.PI - 0.8);
        const tower = add("tower", [0, 1.5, 0], arc);
        tower.material.side = THREE.DoubleSide;
        add("outside", [0, 1, -5]);
        onPick([add("button", [1, 1, -1])], () => scene.remove(tower));
        """
    )
    assert "tower" not in tester.having(Affordance.BLOCKS)
    assert "outside" not in seen(tester)
    places = {place.position: place for place in tester.now.places}
    assert (0, 0, 4) in places
    assert (0, 0, -4) not in places
    assert all(z > -3 for _, _, z in places[0, 0, -2.5].exits)
    assert tester.world.blueprint().walls
    assert math.hypot(*tester.walk((0, 0, -5), steps=20)) < 3
    tester.walk((0, 0, 0))
    assert tester.use("button")
    assert tester.walk((0, 0, -4)) == (0, 0, -4)


def test_an_open_scene_has_a_floor_round_its_content(three):
    tester = three(
        """
        add("cube", [4, 1, -6]);
        add("sky", [0, 0, 0], new THREE.SphereGeometry(500)).material.side = THREE.BackSide;
        wall("ground", [0, -0.5, 0], [1000, 1, 1000]);
        """
    )
    xs, _, zs = zip(*(place.position for place in tester.now.places), strict=True)
    assert (min(xs), max(xs), min(zs), max(zs)) == (-2, 6.5, -8.5, 2)
    assert "sky" not in tester.truth
    assert tester.walk((-50, 0, 0), steps=20)[0] >= -2.25


def test_the_player_follows_a_turned_rig_and_a_teleport(three):
    tester = three(
        """
        rig.position.set(10, 2, 0);
        rig.rotation.y = 1;
        onPick([add("pad", [10, 3, -3])], () => {
          const offset = new XRRigidTransform({ x: 0, y: 0, z: 2 });
          const { xr } = renderer;
          xr.setReferenceSpace(xr.getReferenceSpace().getOffsetReferenceSpace(offset));
        });
        """
    )
    assert tester.now.position == (10, 2, 0)
    assert tester.walk((11, 2, 1)) == pytest.approx((11, 2, 1), abs=0.01)
    assert tester.use("pad")
    moved = (11 - 2 * math.sin(1), 2, 1 - 2 * math.cos(1))
    assert tester.now.position == pytest.approx(moved, abs=0.01)
    assert tester.use("pad")


def test_a_screenshot_shows_what_the_player_faces(three):
    tester = three(
        """
        wall("red", [0, 1.5, -2], [9, 9, 0.1]);
        wall("blue", [0, 1.5, 2], [9, 9, 0.1]).material.color.set("blue");
        """
    )

    def colour():
        image = Image.open(io.BytesIO(tester.world.screenshot("player")))
        assert (image.format, image.size) == ("JPEG", (640, 400))
        return image.getpixel((320, 200))

    assert colour() == pytest.approx((255, 0, 0), abs=5)
    tester.step(Turn((0, 0, 2)))
    assert colour() == pytest.approx((0, 0, 255), abs=5)
