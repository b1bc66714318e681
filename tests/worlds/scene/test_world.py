import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.action import Aim, Move, Press, Turn, Wait
from playprobe.core.entity import Affordance
from playprobe.core.errors import InputError
from playprobe.core.geometry import Box
from playprobe.core.incident import Effect
from playprobe.navigation.blocks import Block, Blocks
from playprobe.worlds.scene import GENERATED, SceneOptions
from playprobe.worlds.scene.camera import in_view
from playprobe.worlds.scene.generator import generate
from playprobe.worlds.scene.layout import Layout, Patrol, Thing
from playprobe.worlds.scene.world import SceneWorld

USABLE, SOLID = frozenset({Affordance.SELECTABLE}), frozenset({Affordance.BLOCKS})
WALL = Thing("wall", "wall", Block((0, 1.5, 2), (4, 3, 0.2)), SOLID)


def target(centre, **more):
    return Thing("coin", "coin", Block(centre, (0.4, 0.4, 0.4)), USABLE, **more)


def world_of(*things, **options):
    layout = Layout(things, Box((-6, 0, -6), (6, 0, 6)), start=(0, 0, 0), facing=(0, 0, 1))
    return SceneWorld(layout, SceneOptions(**options))


def play(world, action, steps=1):
    for _ in range(steps):
        world.step({"camera": action})
    return world.observe("camera")


def degrees(facing):
    return math.degrees(math.acos(facing[2]))


def test_it_walks_and_turns_at_once_at_the_papers_speeds():
    now = play(world_of(), Move((5, 0, 0), watching=(0, 90, -40)), 20)
    assert now.seconds == 2
    assert now.position == pytest.approx((2, 0, 0))
    assert degrees(now.facing) == pytest.approx(20, abs=0.1)


def test_it_stops_on_the_point_and_on_the_direction():
    world = world_of()
    now = play(world, Move((0.25, 0, 0)), 5)
    assert (now.position, now.facing) == (pytest.approx((0.25, 0, 0)), (0, 0, 1))
    assert degrees(play(world, Turn((0.25, 1.6, -3)), 179).facing) == pytest.approx(179)
    assert play(world, Turn((0.25, 1.6, -3)), 2).facing == pytest.approx((0, 0, -1))


def test_it_slides_along_a_wall_and_stays_on_its_side():
    now = play(world_of(WALL), Move((1, 0, 4)), 80)
    assert now.position == pytest.approx((1, 0, 1.8), abs=0.1)
    assert now.place == (1, 0, 1.5)


def test_only_what_the_gaze_hits_first_can_be_pressed():
    world = world_of(WALL, target((0, 1.6, 4)))
    now = play(world, Press("coin"))
    assert (now.used, [entity.id for entity in now.entities]) == ((), ["wall"])
    assert len(now.listing) == 2
    now = play(world, Move((5, 0, 1)), 60)
    assert ([entity.id for entity in now.entities], now.ready) == (["wall", "coin"], ())
    assert play(world, Aim("coin"), 60).ready == ("coin",)
    assert world.step({"camera": Press("coin")}) == [Effect("coin was clicked")]
    assert world.observe("camera").used == ("coin",)


def test_reach_is_measured_from_the_feet():
    ready = [world_of(target((0, 1.6, 4)), reach=r).observe("camera").ready for r in (4.2, 4.4)]
    assert ready == [(), ("coin",)]


def test_things_patrol_appear_and_vanish_alike_after_each_reset():
    world = world_of(target((0, 1, 4), patrol=Patrol((2, 0, 0), 1), appears=1, vanishes=4))
    for _ in range(2):
        xs = [
            [round(e.box.centre[0], 6) for e in play(world, Wait(), 10).listing] for _ in range(4)
        ]
        assert xs == [[1], [2], [1], []]
        world.reset(0)
        assert world.observe("camera").listing == ()


def test_a_moving_solid_bars_the_way():
    screen = Thing("screen", "screen", WALL.block, SOLID, Patrol((1, 0, 0), 0.2))
    assert play(world_of(screen), Move((0, 0, 4)), 40).position[2] < 1.9


def test_a_far_target_behind_many_near_ones_is_seen_once_it_shows():
    crowd = [replace(target((n / 10 - 1.5, 3, -1)), id=f"coin{n}") for n in range(30)]
    world = world_of(WALL, *crowd, target((0, 1.6, 5.8)))
    assert "coin" not in [entity.id for entity in world.observe("camera").entities]
    assert "coin" in [entity.id for entity in play(world, Move((4.5, 0, 0)), 45).entities]


def test_a_crowd_is_culled_without_changing_what_shows():
    random = np.random.default_rng(0)
    centres, halves = random.uniform(-9, 9, (300, 3)), random.uniform(0.05, 0.9, (300, 3))
    blocks = Blocks(centres, halves, np.tile(np.eye(3), (300, 1, 1)))
    one_by_one = [seen for i in range(300) for seen in in_view(blocks, np.array([i]), (0, 0, 0))]
    assert in_view(blocks, np.arange(300), (0, 0, 0)) == one_by_one
    assert 20 < len(one_by_one) < 280


POINTS = st.tuples(*[st.integers(-30, 30).map(lambda tenths: tenths / 10 + 0.013)] * 3)


@given(POINTS, POINTS, st.floats(0, math.tau))
def test_a_ray_hits_a_turned_block_as_the_ray_turned_back_hits_an_upright_one(start, end, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    axes, upright = ((cos, 0, sin), (0, 1, 0), (-sin, 0, cos)), Box.around((0, 0, 0), (4, 3, 1))
    hit = Blocks.of([Block((0, 0, 0), (4, 3, 1), axes)]).hits(start, np.subtract(end, start))
    near, far = (tuple(np.dot(axes, point)) for point in (start, end))
    assert (hit.item() < 1) == (upright.crosses(near, far) and not upright.contains(near))


@pytest.mark.parametrize("seed", range(8))
def test_each_still_target_of_a_generated_scene_shows_from_a_reachable_place(seed):
    now = GENERATED.open(f"scene:{seed}", SceneOptions(reach=4)).observe("camera")
    targets = [entity for entity in now.listing if entity.affordances == USABLE]
    assert len(targets) >= 8 > len({entity.kind for entity in targets})
    for entity in targets:
        centre, others = entity.box.centre, [e.box for e in now.listing if e is not entity]
        near = (p.position for p in now.places if math.dist(p.position, centre) <= 4)
        assert any(not any(b.crosses((x, y + 1.6, z), centre) for b in others) for x, y, z in near)


def test_a_seed_gives_one_scene_and_its_moving_variant_adds_to_it():
    still, moving = generate(3), generate(3, moving=True)
    assert still == generate(3) != generate(4)
    assert moving.things[: len(still.things)] == still.things
    added = {(t.is_solid, bool(t.patrol), t.vanishes < math.inf) for t in moving.things}
    assert added >= {(True, True, False), (False, True, False), (False, False, True)}


def test_a_misspelt_scene_is_refused():
    with pytest.raises(InputError, match="like scene:7 or scene:7/moving"):
        GENERATED.open("scene:seven", SceneOptions())
