"""The simulator against the rules of the game."""

import pytest

from playprobe.core.action import Move, Press, Wait
from playprobe.core.errors import InputError
from playprobe.core.incident import Kind
from tests.levels import drawn, world_of

HALL = """
    #########
    #@.1.A.!#
    #########
"""


def act(world, action, steps=1, agent="p"):
    incidents = [each for _ in range(steps) for each in world.step({agent: action})]
    return world.observe(agent), incidents


def walk(world, x, z=1, steps=30, agent="p"):
    return act(world, Move((x, 0, z)), steps, agent)[0]


def truth(world, name):
    return next(entity for entity in world.truth() if entity.id == name)


def seen(world, agent="p"):
    return {entity.id for entity in world.observe(agent).entities}


def test_an_agent_walks_at_six_and_a_half_metres_a_second():
    now = walk(world_of(drawn("#@.........#")), 10, 0, steps=10)
    assert (now.seconds, now.position) == (1.0, pytest.approx((7.5, 0, 0)))


def test_an_agent_slides_along_a_wall():
    x, _, z = walk(world_of(drawn(HALL)), 4, -3).position
    assert (x, z) == (pytest.approx(4, abs=0.1), pytest.approx(0.82))


def test_a_door_bars_the_way_until_its_button_is_pressed():
    world = world_of(drawn(HALL, "b1,dA"))
    assert walk(world, 7).position[0] == pytest.approx(4.08)
    assert act(world, Press("b1"))[0].used == ("b1",)
    now = walk(world, 7)
    assert now.properties == {"health": 100, "score": 511, "gameover": True}


def test_a_press_needs_reach_and_a_pause():
    world = world_of(drawn(HALL, "b1,dA"))
    assert act(world, Press("b1"))[0].used == ()
    walk(world, 2)
    worked = [bool(act(world, Press("b1"))[0].used) for _ in range(7)]
    assert worked == [True, False, False, False, False, False, True]
    assert truth(world, "dA").properties == {"open": False}


def test_a_link_that_is_listed_twice_cancels_out():
    world = world_of(drawn(HALL, "b1,dA", "b1,dA"))
    walk(world, 3)
    act(world, Press("b1"))
    assert truth(world, "dA").properties == {"open": False}
    assert world.blueprint().links == frozenset()


def test_a_screen_mixes_the_colours_of_its_buttons():
    cells = {"r": "f:cb#FF0000^red", "g": "f:cb#00FF00^green", "s": "f:cs^screen"}
    world = world_of(drawn("r@g..s", "red,screen", "green,screen", **cells))
    colours = []
    for button in ("red", "green", "red"):
        act(world, Press(button), 6)
        colours.append(truth(world, "screen").properties["colour"].lower())
    assert colours == ["#ff0000", "#ffff00", "#00ff00"]


def test_sight_ends_at_the_view_distance_at_walls_and_at_shut_doors():
    far = drawn("@.1.....2")
    assert seen(world_of(far)) == {"b1", "b2"}
    assert seen(world_of(far, view_distance=4)) == {"b1"}
    assert seen(world_of(drawn("@.#.1"))) == set()
    assert seen(world_of(drawn(HALL))) == {"b1", "dA"}
    assert seen(world_of(drawn(HALL, A="f:od>w^dA"))) == {"b1", "dA", "Finish"}


def test_a_door_is_seen_over_a_wall_of_one_layer():
    assert seen(world_of(drawn("@.#.A", walls=1))) == {"dA"}


def test_fire_costs_five_for_each_entry():
    world = world_of(drawn("@.*.."))
    walk(world, 2, 0)
    assert act(world, Wait(), 20)[0].properties["health"] == 95
    walk(world, 4, 0)
    assert walk(world, 0, 0).properties["health"] == 90


def test_a_ramp_leads_up_and_a_drop_does_no_harm():
    world = world_of("|f:a^p,f,r>e,w,f,f\n")
    assert walk(world, 3, 0).position[1] == 1
    now = walk(world, 5, 0)
    assert (now.position[1], now.properties["health"]) == (0, 100)
    assert walk(world, 0, 0).position[0] > 3.5


def test_walking_into_the_void_is_a_fault():
    world = world_of(drawn("@.  ."))
    assert (2.0, 0.0, 0.0) in {p for place in world.observe("p").places for p in place.ledges}
    now, (fault,) = act(world, Move((2.5, 0, 0)), 40)
    assert (fault.kind, now.alive, now.place) == (Kind.FELL_OUT, False, None)


def test_a_monster_chases_and_bites_once_it_is_woken():
    world = world_of(drawn("1@..m", "b1,imp", m="f:m^imp"))
    assert act(world, Wait(), 40)[0].properties["health"] == 100
    act(world, Press("b1"))
    assert act(world, Wait(), 25)[0].properties["health"] == 90


def test_an_npc_patrols_its_waypoints():
    world = world_of(drawn("@.n...x", "guard,post", n="f:npc^guard", x="f:ng^post"))
    act(world, Wait(), 20)
    assert truth(world, "guard").box.centre[0] > 5


def test_agents_have_their_own_view_and_collide():
    world = world_of(drawn("#######\n#@..q.#\n#######", q="f:a^q"))
    assert (world.traits.agents, seen(world), seen(world, "q")) == (("p", "q"), {"q"}, {"p"})
    assert walk(world, 5).position[0] < 3.5
    assert walk(world, 5, agent="q").position[0] > 4.5


def test_a_snapshot_can_be_restored_again_and_again():
    world = world_of(drawn(HALL, "b1,dA"))
    walk(world, 3)
    snapshot, futures = world.snapshot(), []
    for _ in range(3):
        act(world, Press("b1"))
        futures.append((walk(world, 7), world.truth()))
        world.restore(snapshot)
    assert futures[0] == futures[1] == futures[2]
    assert truth(world, "dA").properties == {"open": False}


def test_an_agent_without_a_floor_or_by_another_name_is_refused():
    with pytest.raises(InputError, match="row 1: nothing to play"):
        world_of("|a^p,f\n")
    with pytest.raises(InputError, match="no agent 'pp'"):
        world_of(drawn(HALL), player="pp")
