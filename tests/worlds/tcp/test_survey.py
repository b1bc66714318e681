import math

from playprobe.core.world import Traits
from playprobe.navigation.blocks import Block
from playprobe.worlds.tcp.survey import Survey


def test_a_ramp_leads_up_and_is_no_wall_on_the_map():
    cos, sin = math.cos(0.3), math.sin(0.3)
    ramp = Block((5, 0.8, 0), (6.4, 0.2, 3), ((cos, sin, 0), (-sin, cos, 0), (0, 0, 1)))
    wall = Block((-2, 1.5, 0), (0.2, 3, 4))
    traits = Traits(("player",), step_seconds=0.1, speed=2, radius=0.3, height=1.7, reach=2)
    survey = Survey([Block((0, -0.5, 0), (4, 1, 4)), ramp, wall], traits, 0.3, [])

    places = survey.places_from(survey.place_at((0, 0, 0)))

    assert max(place.position[1] for place in places) > 1.5
    assert survey.blueprint().walls == [wall.bounds]
