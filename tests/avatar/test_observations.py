import cmath
import random

from hypothesis import given
from hypothesis import strategies as st

from playprobe.avatar.observations import Observations
from playprobe.core.action import Hold
from playprobe.core.screen import Pose

WAYS = {"a": 1, "b": 1j, "c": -1, "d": -1j}
SPEED, WALL = 0.05, 6


def pose_at(spot, view):
    return Pose("body", (spot.real, 0, -spot.imag), 1, False, view=view, is_grounded=True)


@given(st.integers(0, 999), st.sampled_from([0, 0.7, 0.85]), st.sampled_from(["view", "world"]))
def test_the_ways_of_a_body_are_found_in_spite_of_walls_and_inertia(seed, inertia, frame):
    rng, seen = random.Random(seed), Observations()
    spot, velocity, view = 0j, 0j, 0.0
    before = pose_at(spot, view)
    for _ in range(150):
        held = tuple(rng.sample([*WAYS, "x", "y"], rng.choice((0, 1, 1, 2))))
        turn = rng.uniform(-3, 3) * (not held)
        for look in turn, 0:
            view += look
            want = SPEED * sum(WAYS.get(name, 0) for name in held)
            for _ in range(12):
                velocity += (want * cmath.rect(1, view * (frame == "view")) - velocity) * (
                    1 - inertia
                )
                spot += velocity
                spot = complex(*(max(-WALL, min(WALL, part)) for part in (spot.real, spot.imag)))
            after = pose_at(spot, view)
            seen.add(before, Hold(held, 12, look=(100 * look, 0)), after, is_steered=False)
            before = after
    found = seen.fit()
    assert (found.frame, found.movers.keys(), found.jump) == (frame, WAYS.keys(), "")
    assert all(abs(found.movers[name] / SPEED - way) < 0.25 for name, way in WAYS.items())
