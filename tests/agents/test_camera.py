import math
from itertools import pairwise
from pathlib import Path

import pytest

import playprobe
from playprobe.agents.agent import Request
from playprobe.agents.auto import Auto
from playprobe.agents.camera.tour import Tour
from playprobe.agents.papers.cameras import VRGreed, VRGuide, VRMonkey
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box, degrees_between
from playprobe.navigation.blocks import Block
from playprobe.worlds.scene import SceneOptions
from playprobe.worlds.scene.generator import generate
from playprobe.worlds.scene.layout import Layout, Patrol, Thing
from playprobe.worlds.scene.world import SceneWorld

STRATEGIES = [VRMonkey, VRGreed, VRGuide, Tour]


def target(name, x, z, y=1.6, **life):
    offers = {Affordance.SELECTABLE, *[Affordance.MOVES] * ("patrol" in life)}
    return Thing(name, "target", Block((x, y, z), (0.4, 0.4, 0.4)), frozenset(offers), **life)


def wall(name, x, z, width, depth):
    return Thing(name, "wall", Block((x, 2, z), (width, 4, depth)), frozenset({Affordance.BLOCKS}))


def room(*things):
    """The camera starts in the middle and faces along z."""
    return Layout(things, Box((-12, 0, -12), (12, 0, 12)), (0.0, 0.0, 0.0), (0.0, 0.0, 1.0))


def play(strategy, layout, seconds=200, world_options=None, seed=0, **options):
    world = SceneWorld(layout, SceneOptions(**world_options or {}))
    agent = strategy(world.traits, seed, strategy.options(**options))
    seen = [world.observe("camera")]
    while len(seen) <= 10 * seconds and (action := agent.act(seen[-1])) is not Request.STOP:
        world.reset(0) if action is Request.RESET else world.step({"camera": action})
        seen.append(world.observe("camera"))
    return seen


def clicks(seen):
    firsts = {}
    for step, now in enumerate(seen):
        for name in now.used:
            firsts.setdefault(name, step / 10)
    return firsts


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_papers_speeds_hold_in_a_faster_world(strategy):
    seen = play(strategy, generate(3), 40, {"move_speed": 5, "turn_speed": 1800})
    strides = [math.dist(a.position, b.position) for a, b in pairwise(seen)]
    # The last aim, from a hidden centre to a part that shows, is the world's.
    turns = [degrees_between(a.facing, b.facing) for a, b in pairwise(seen) if not b.ready]
    assert max(strides) == pytest.approx(0.1)
    assert max(turns) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_camera_stays_in_its_scope(strategy):
    layout = room(target("behind", 0, -4), target("above", 0.5, 1, y=3.5), target("ahead", 1, 9))
    seen = play(strategy, layout, 80, yaw_limit=40, pitch_limit=20)
    assert max(abs(math.degrees(math.atan2(n.facing[0], n.facing[2]))) for n in seen) < 40.1
    assert max(abs(math.degrees(math.asin(n.facing[1]))) for n in seen) < 20.1
    assert strategy is not Tour or len(clicks(seen)) == 3


def test_vrguide_steps_to_the_edge_of_a_shadow_where_vrgreed_walks_up_to_the_wall():
    layout = room(wall("wall", 0, 8, 3, 0.3), target("hidden", 0, 11))
    greed, guide = (play(strategy, layout, patience=0) for strategy in (VRGreed, VRGuide))
    assert clicks(guide)["hidden"] < clicks(greed)["hidden"]
    assert guide[-1].position[2] < 5 < greed[-1].position[2]


@pytest.mark.parametrize(("seed", "moving"), [(1, False), (2, True)])
def test_tour_uses_everything_sooner_than_vrguide(seed, moving):
    layout = generate(seed, moving=moving)
    ours, theirs = (clicks(play(each, layout, patience=45)) for each in (Tour, VRGuide))
    assert ours.keys() == {t.id for t in layout.things if Affordance.SELECTABLE in t.affordances}
    assert sorted(ours.values())[len(theirs) - 1] < max(theirs.values())


def test_tour_takes_on_more_targets_than_it_plans_at_once():
    coins = [target(f"coin{x},{z}", x, z) for x in range(-7, 8, 2) for z in range(-6, 7, 2)]
    fast = {"move_speed": 5, "turn_speed": 360}
    assert len(clicks(play(Tour, room(*coins), 60, fast, patience=0, **fast))) == len(coins) > 48


def test_tour_turns_while_it_walks():
    layout = room(wall("wall", 0, -4, 8, 0.3), target("hidden", 0, -6))
    seen = play(Tour, layout, patience=0)
    walking = sum(math.dist(a.position, b.position) for a, b in pairwise(seen))
    turning = sum(degrees_between(a.facing, b.facing) for a, b in pairwise(seen)) / 10
    assert min(walking, turning) > 5
    assert clicks(seen)["hidden"] < max(walking, turning) + 1


def test_tour_takes_what_is_short_lived_first():
    lasting = [target(f"left{n}", -3 - n, 6 - 3 * n) for n in range(4)]
    layout = room(*lasting, target("brief", 8, 2, appears=1.0, vanishes=12.0))
    assert next(iter(clicks(play(Tour, layout, patience=0)))) == "brief"


def test_tour_intercepts_what_outruns_a_pursuit():
    layout = room(target("runner", 2, 4, patrol=Patrol((8.0, 0.0, -14.0), 1.2)))
    assert clicks(play(Tour, layout, 30, patience=0)).keys() == {"runner"}


def test_auto_starts_with_a_tour():
    layout = generate(4)
    auto, tour = clicks(play(Auto, layout, 100)), clicks(play(Tour, layout, patience=0))
    assert auto.keys() == tour.keys()
    assert max(auto.values()) < 1.25 * max(tour.values())


def test_one_seed_gives_one_run():
    layout = generate(5)

    def route(strategy, seed):
        return [(n.position, n.facing) for n in play(strategy, layout, 10, seed=seed)]

    assert route(Tour, 1) == route(Tour, 1)
    assert route(VRMonkey, 1) == route(VRMonkey, 1) != route(VRMonkey, 2)


def test_a_speed_reaches_both_the_agent_and_the_world(tmp_path):
    options = {"turn_speed": "90", "move_speed": "5"}
    result = playprobe.play("scene:1", out=tmp_path, agent="tour", options=options)
    used = result.coverage["interactables"]
    assert (result.exit, used.covered) == (0, used.total)
    assert result.progress[-1][0] < 15


def test_a_world_without_a_camera_is_refused(tmp_path):
    toy = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"
    with pytest.raises(playprobe.InputError, match="no camera"):
        playprobe.play(toy, out=tmp_path, agent="vrguide")
