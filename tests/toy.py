"""A corridor with three switches, and bugs to order."""

import itertools
import math
import os
import random
import signal
from dataclasses import replace

from playprobe.core.action import Move, Press
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box
from playprobe.core.incident import Fault, Kind
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Traits

SWITCHES = {"red": 1, "green": 4, "blue": 7}
POINTS = [(float(x), 0.0, 0.0) for x in range(10)]
PLACES = tuple(Place(p, tuple(q for q in POINTS if math.dist(p, q) == 1)) for p in POINTS)


def thing(name, x, **properties):
    affordances = frozenset({Affordance.SELECTABLE} if name != "press" else ())
    return Entity(name, "switch", Box.around((x, 1, 1), (0.2, 0.2, 0.2)), affordances, properties)


class Corridor:
    traits = Traits(("player",), 0.1, speed=2, radius=0.2, height=1.7, reach=2, latency=0.2)

    def __init__(self, bug="", without=""):
        self.bug, self.without = bug, without
        self.luck = random.Random(1)
        self.all_steps = itertools.count()

    def reset(self, seed):
        self.x, self.steps, self.used, self.history = 0.0, 0, (), []
        self.stroke = 0
        self.things = {n: thing(n, x, uses=0) for n, x in SWITCHES.items() if n != self.without}

    def observe(self, agent):
        position, things = (self.x, 0.0, 0.0), tuple(self.things.values())
        return Observation(
            seconds=self.steps / 10,
            position=position,
            place=POINTS[round(self.x)],
            entities=things,
            places=PLACES,
            listing=tuple(replace(entity, properties={}) for entity in things),
            ready=tuple(e.id for e in things if math.dist(e.box.centre, position) <= 2),
            used=self.used,
        )

    def step(self, actions):
        self.steps, self.used = self.steps + 1, ()
        if self.bug == "interrupt" and next(self.all_steps) == 60:
            os.kill(os.getpid(), signal.SIGINT)
        if self.bug in ("fleeting", "fixed"):
            self.things.pop("spark", None)
            if 30 <= self.steps % 100 < 45:
                self.things["spark"] = thing("spark", 9)
        if self.bug == "press":
            # It comes down for a moment every 8 s, wherever the player stands.
            height = 0.1 if self.steps % 80 < 5 else 2.0
            self.things["press"] = thing("press", 9, gap=height + max(0, 8.7 - self.x))
        if self.bug == "stroke":
            # It rises, and comes down just once, some seconds after red is first used.
            self.stroke += "red" in self.history
            height = 0.1 if 60 <= self.stroke < 65 else 2.0 + min(self.stroke, 60) / 100
            self.things["press"] = thing("press", 9, gap=height + max(0, 8.7 - self.x))
        match actions["player"]:
            case Move(towards=(x, _, _)):
                self.x = min(9.0, max(0.0, self.x + min(0.2, max(-0.2, x - self.x))))
            case Press(entity=name) if name in self.observe("player").ready:
                return self.use(name)
        return []

    def close(self):
        pass

    def use(self, name):
        self.used = (name,)
        self.history.append(name)
        if name in SWITCHES and (self.bug, name) != ("dead", "green"):
            self.things[name] = thing(name, SWITCHES[name], uses=self.history.count(name))
        if (self.bug, name) == ("nan", "blue"):
            self.things[name] = thing(name, math.nan)
        if (self.bug, name) == ("crash", "green"):
            raise KeyError("no such level")
        if (self.bug, name) == ("hang", "green"):
            return [Fault(Kind.HANG, "hang", "It stopped answering.")]
        throws = {
            "order": self.history[-2:] == ["blue", "red"],
            "repeat": self.history[-3:] == ["green"] * 3,
            "unprepared": name == "blue" and "red" not in self.history,
            "flaky": name == "green" and self.luck.random() < 0.5,
            "fleeting": name == "spark",
            "interrupt": name == "red",
        }
        throws["renamed"] = throws["order"]
        if self.bug == "reworded" and throws["order"]:
            return [Fault(Kind.EXCEPTION, self.bug, "Bang")]
        return [Fault(Kind.EXCEPTION, self.bug, "Boom <b> \ud83d")] if throws.get(self.bug) else []
