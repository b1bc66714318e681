"""The worker: a body that walks and turns, and the routine that it follows at work."""

import math
from random import Random

import numpy as np
from controller import Controller, Stage, Ticks, until, wait
from faults import Fault
from plant import TICK, Plant

Spot = tuple[float, float]

WALKING_SPEED = 1.0
_TURNING_SPEED = 3.0
_HANDS = {"left_hand": 0.2, "right_hand": -0.2}


class Worker:
    """The seed decides where the worker starts, how tall they are and how their hands move."""

    def __init__(self, plant: Plant, random: Random) -> None:
        self.spot: Spot = random.uniform(-1.0, 0.0), random.uniform(-2.0, -1.5)
        self.pulls_door_open = False
        self._plant = plant
        self._heading = math.pi / 2
        self._hip_height = random.uniform(0.9, 1.0)
        self._rhythm = {hand: random.uniform(1.5, 3.0) for hand in _HANDS}

    def walk(self, goal: Spot, speed: float = WALKING_SPEED) -> None:
        """For one tick."""
        if gap := math.dist(self.spot, goal):
            self.turn(goal)
            (x, y), share = self.spot, min(1.0, speed * TICK / gap)
            self.spot = x + share * (goal[0] - x), y + share * (goal[1] - y)

    def turn(self, towards: Spot) -> None:
        """For one tick."""
        bearing = math.atan2(towards[1] - self.spot[1], towards[0] - self.spot[0])
        angle, most = math.remainder(bearing - self._heading, math.tau), _TURNING_SPEED * TICK
        self._heading += max(-most, min(most, angle))

    def swing_door(self) -> None:
        self.pulls_door_open = not self.pulls_door_open
        self._plant.command(math.pi * self.pulls_door_open, "door")

    def pose(self) -> None:
        """Put the hip and the hands where they are now."""
        hip = np.array([*self.spot, self._hip_height])
        cos, sin = math.cos(self._heading), math.sin(self._heading)
        self._plant.place("hip", hip)
        for hand, left in _HANDS.items():
            ahead = 0.3 + 0.05 * math.sin(self._rhythm[hand] * self._plant.seconds)
            offset = np.array([ahead * cos - left * sin, ahead * sin + left * cos, 0.17])
            self._plant.place(hand, hip + offset)


def routine(worker: Worker, controller: Controller, random: Random, fault: Fault) -> Ticks:
    """Open the door, work to the left or the right of the arm until it has done, and shut it."""
    pace = random.uniform(0.8, 1.0) * WALKING_SPEED

    def go(x: float, y: float) -> Ticks:
        goal = x + random.uniform(-0.04, 0.04), y + random.uniform(-0.04, 0.04)
        while math.dist(worker.spot, goal) > 0.01:
            worker.walk(goal, pace)
            yield

    yield from go(-0.45, -0.95)
    yield from until(lambda: controller.stage is Stage.OPEN_THE_DOOR)
    yield from wait(random.uniform(0.2, 0.8))
    if fault is Fault.SHUT_DOOR:
        return
    worker.swing_door()
    if random.random() < 0.5:
        yield from wait(1.0)
        yield from go(-0.2, -0.9)
    else:
        yield from go(0.8, -1.3)
        yield from go(1.8, -0.9)
    while controller.stage is not Stage.SHUT_THE_DOOR:
        worker.turn((worker.spot[0], 0.0))
        yield
    yield from go(1.1, -0.95)
    worker.swing_door()
