import math

import pytest

from playprobe.core.action import Move, Press, Wait
from playprobe.core.entity import Affordance
from playprobe.core.incident import Kind
from tests.levels import drawn, world_of

HALL = drawn("\n".join([*["." * 17] * 8, "@".center(17, "."), *["." * 17] * 8]))
TWO_ROOMS = """
    #########
    #...#...#
    #1@.A...#
    #...#...#
    #########
"""
STEPS = """\
|w,w,w,w,w,w
w,f:a^p,f:r>e,w,f,w
w,f,f,w,f,w
w,w,w,w,w,w
|w,w,w,w,w,w
w,,,,,w
w,,,,,w
w,w,w,w,w,w
|w,w,w,w,w,w
w,,,,,w
w,,,,,w
w,w,w,w,w,w
"""


def act(game, action, times=1):
    for _ in range(times):
        assert not game.step({"p": action})
    return game.observe("p")


def entities(now):
    return {entity.id: entity for entity in now.entities}


def exits(now):
    return {place.position: set(place.exits) for place in now.places}


def test_entities_are_those_of_the_simulator(enter):
    cells = {"R": "f:cb#FF8000^red", "S": "f:cs^screen", "T": "f:t", "Q": "f:a^q"}
    cells |= {"N": "f:d>n^north", "E": "f:d>e^east", "U": "f:d>s^south", "o": "f:b^b1"}
    picture = """
        ###########
        #..S..N...#
        #.........#
        #A..R@1..E#
        #.....o...#
        #!*.U..T.Q#
        ###########
    """
    text = drawn(picture, "red,screen", **cells)
    real, simulator = act(enter(text), Press("red")), world_of(text)
    simulator.step({"p": Press("red")})
    simulated = simulator.observe("p")
    assert len(real.entities) == 12
    assert (real.used, real.properties) == (simulated.used, simulated.properties)
    assert entities(real).keys() == entities(simulated).keys()
    for name, entity in entities(real).items():
        twin = entities(simulated)[name]
        assert (entity.kind, entity.properties) == (twin.kind, twin.properties)
        assert entity.affordances - {Affordance.GUESSED} == twin.affordances
        assert sum(entity.box, ()) == pytest.approx(sum(twin.box, ()))
    assert entities(real)["screen"].properties == {"colour": "#ff8000"}


@pytest.mark.parametrize("text", [drawn(TWO_ROOMS), STEPS], ids=["rooms", "ramp and drop"])
def test_places_are_those_of_the_simulator(enter, text):
    ground, floorplan = enter(text)._ground, world_of(text)._layout.floorplan
    ground.place_at((1, 0, 1))
    assert ground.places.keys() == floorplan.places.keys()
    for point, place in ground.places.items():
        assert set(place.exits) == set(floorplan.places[point].exits), point


def test_the_middle_of_a_hall_is_seen_although_no_vertex_is(enter, server):
    now = enter(HALL, view_distance=4).observe("p")
    assert not server.game.observation("p")["navMeshIndices"]
    assert exits(now) == exits(world_of(HALL, view_distance=4).observe("p"))


def test_a_shut_door_hides_the_mesh_that_runs_through_it(enter):
    game = enter(drawn(TWO_ROOMS, "b1,dA"))
    assert max(x for x, _, _ in exits(game.observe("p"))) == 3
    assert max(x for x, _, _ in exits(act(game, Press("b1")))) == 7


def test_a_door_keeps_its_box_and_paths_go_round_its_leaf(enter):
    game = enter(drawn(TWO_ROOMS, "b1,dA"))
    shut = game.observe("p")
    act(game, Press("b1"))
    opened = act(game, Wait(), times=12)
    assert entities(opened)["dA"].box == entities(shut)["dA"].box
    assert entities(opened)["dA"].affordances == {Affordance.OPENS}
    assert (3, 0, 3) in exits(shut)[3, 0, 2]
    assert (3, 0, 3) not in exits(opened)[3, 0, 2]


def test_a_walk_waits_for_a_swinging_door(enter):
    game = enter(drawn(TWO_ROOMS, "b1,dA"))
    act(game, Press("b1"))
    now = act(game, Move((7, 0, 2)), times=4)
    assert now.position == pytest.approx((2 + 4 * 0.65, 0, 2), abs=0.2)
    assert 1.3 < now.seconds < 2


def test_a_door_whose_leaf_hides_in_a_wall_is_open(enter, server):
    game = enter(drawn("#######\n#1@.A.#\n#######", "b1,dA"))
    act(game, Press("b1"))
    now = act(game, Wait(), times=16)
    assert "dA" not in [thing["name"] for thing in server.game.observation("p")["objects"]]
    assert entities(now)["dA"].properties == {"open": True}
    act(game, Press("b1"))
    for _ in range(16):
        door = entities(act(game, Wait())).get("dA")
        assert door is None or door.properties == {"open": False}
    assert door


def test_a_refused_press_is_no_use(enter, server):
    game = enter(drawn(TWO_ROOMS))
    assert game.observe("p").ready == ("b1",)
    server.game.presses["b1"] = server.game.ticks  # Its cooldown starts behind the client's back.
    assert act(game, Press("b1")).used == ()
    assert server.requests[-2]["arg"]["cmd"] == "INTERACT"
    assert act(game, Wait()).ready == ()
    act(game, Wait(), times=5)
    now = act(game, Press("b1"))
    assert (now.used, now.ready) == (("b1",), ())


def test_a_late_step_goes_no_farther_and_its_time_counts(enter, clock):
    game = enter(HALL)
    act(game, Move((15, 0, 8)))
    clock.now += 5
    now = act(game, Wait())
    assert now.position == pytest.approx((8.65, 0, 8))
    assert now.seconds == pytest.approx(5.2)


def test_a_barred_walk_does_not_go_on_when_the_door_opens(enter):
    game = enter(drawn("#######\n#.#1###\n#.@.A.#\n#######", "b1,dA"))
    barred = act(game, Move((5, 0, 2)), times=4).position
    act(game, Press("b1"))
    assert act(game, Wait(), times=15).position[0] <= barred[0]


def test_team_mates_act_in_the_same_step(enter):
    game = enter(drawn(TWO_ROOMS.replace("A...", "A.Q."), Q="f:a^q"), player="q")
    assert game.traits.agents == ("q", "p")
    game.step({"p": Press("b1"), "q": Move((7, 0, 2))})
    assert (game.observe("p").used, game.observe("q").used) == (("b1",), ())
    assert math.dist(game.observe("q").position, (6.65, 0, 2)) < 0.01


def test_a_fall_out_of_the_world_is_one_fault(enter):
    game = enter("f:a^p,f,,,")
    faults = [fault for _ in range(40) for fault in game.step({"p": Move((3, 0, 0))})]
    assert [fault.kind for fault in faults] == [Kind.FELL_OUT]
    assert not game.observe("p").alive
