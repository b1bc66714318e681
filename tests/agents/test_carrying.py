"""`auto` carries things in any world that lets it, here a corridor with no engine behind it."""

import math

import pytest
from pydantic import TypeAdapter

from playprobe import goals
from playprobe.agents.agent import Request
from playprobe.agents.auto import Auto
from playprobe.agents.replayer import Replayer
from playprobe.core.action import Bring, Grab, Key, Move, Press, Release, Steer, Teleport
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box
from playprobe.core.observation import Observation, Place
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.report.regression import as_goal
from playprobe.skills.plan import (
    Call,
    Carry,
    Drag,
    PressKey,
    SteerTo,
    TeleportTo,
    Use,
    as_calls,
    interactions,
)

TRAITS = Traits(("player",), step_seconds=0.1, speed=5, radius=0.2, height=1.7, reach=2.0)
POINTS = [(x / 2, 0.0, 0.0) for x in range(21)]
PLACES = tuple(Place(p, tuple(q for q in POINTS if math.dist(p, q) == 0.5)) for p in POINTS)
DOOR = 7.25
LOOSE = frozenset({Affordance.SELECTABLE, Affordance.GRABBABLE})


class Corridor:
    """The key opens the door once it is let go of at the lock. The prize is behind the door."""

    def __init__(self, lock_shows, vases):
        self.lock = frozenset({Affordance.SOCKET} if lock_shows else ())
        self.vases = {f"vase{n}": (n / 20, 1, 1) for n in range(vases)}
        self.won = False
        self.reset()

    def reset(self):
        self.x, self.steps, self.key = 0.0, 0, (1.0, 1.0, 0.5)
        self.holding, self.used, self.is_open = None, (), False

    def observe(self):
        def thing(name, centre, affordances=frozenset()):
            return Entity(name, "thing", Box.around(centre, (0.1, 0.1, 0.1)), affordances)

        door = Box.around((DOOR, 1, 0), (0.1, 2, 2))
        things = (
            thing("key", self.key, LOOSE),
            thing("lock", (6, 1, 0.5), self.lock),
            thing("prize", (10, 1, 0.5), frozenset({Affordance.SELECTABLE})),
            *(thing(*vase) for vase in self.vases.items()),
            *[Entity("door", "door", door, frozenset({Affordance.BLOCKS}))] * (not self.is_open),
        )
        feet = self.x, 0.0, 0.0
        near = (e.id for e in things if e.affordances & LOOSE and abs(e.box.centre[0] - self.x) < 2)
        return Observation(
            self.steps / 10,
            feet,
            min(POINTS, key=lambda point: math.dist(point, feet)),
            things,
            PLACES,
            listing=things,
            ready=tuple(near),
            used=self.used,
            holding=self.holding,
        )

    def step(self, action):
        self.steps, self.used = self.steps + 1, ()
        match action:
            case Move(towards=(x, _, _)):
                x = min(max(x, self.x - 0.5), self.x + 0.5, 10 if self.is_open else DOOR - 0.25)
                self.key = (x, 1, 0) if self.holding else self.key
                self.x = x
            case Press(entity=name) | Grab(entity=name):
                self.used, self.won = (name,), self.won or name == "prize"
                self.holding = name if isinstance(action, Grab) else None
            case Bring(towards=point):
                self.key = point
            case Release():
                self.is_open |= math.dist(self.key, (6, 1, 0.5)) < 0.1
                self.holding, self.used = None, ("key",)


def drive(agent, world):
    """Returns every call that was made."""
    calls = []
    while (decision := agent.act(world.observe())) is not Request.STOP:
        world.reset() if decision is Request.RESET else world.step(decision)
        calls += [call for call in agent.plan[-1:] if not calls or call is not calls[-1]]
        assert len(calls) < 1000
    return calls


@pytest.mark.parametrize(
    ("lock_shows", "vases", "wins"), [(True, 60, True), (False, 5, True), (False, 60, False)]
)
def test_a_key_is_carried_to_likely_places_within_a_bound(lock_shows, vases, wins):
    world, agent = Corridor(lock_shows, vases), Auto(TRAITS, 0, Options())
    carries = [call.to for call in drive(agent, world) if isinstance(call, Carry)]
    assert world.won == wins
    assert (carries[0] == "lock") == lock_shows
    assert len(set(carries)) <= 24
    assert not agent.exhaustive


def test_a_carry_replays_with_nothing_known():
    world, plan = Corridor(False, 0), [Carry(entity="key", to="lock"), Use(entity="prize")]
    drive(replayer := Replayer(TRAITS, plan, 0, pursues=False), world)
    assert (replayer.done, world.won) == (2, True)


def test_a_carry_to_what_is_not_there_fails_with_empty_hands():
    world, plan = Corridor(False, 0), [Carry(entity="key", to="chest")]
    drive(replayer := Replayer(TRAITS, plan, 0, pursues=False), world)
    assert (replayer.done, world.holding) == (0, None)


def test_the_calls_and_actions_are_stored_and_exported_whole():
    point = 1.0, 2.0, 3.0
    actions = [Grab("key"), Bring(point), Release(), Steer(point), Teleport(point), Key("KeyR")]
    plan = [
        Drag(entity="dial", by=point),
        Carry(entity="key", to="lock", to_near=point),
        PressKey(key="KeyR"),
        SteerTo(position=point),
        TeleportTo(position=point),
        *as_calls(actions),
    ]
    stored = TypeAdapter(list[Call])
    assert stored.validate_json(stored.dump_json(plan)) == plan
    assert [call.primitive() for call in plan[5:]] == actions
    assert [eval(as_goal(call), vars(goals))._call for call in plan] == plan
    assert interactions(plan) == 5
