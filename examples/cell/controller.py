"""The program that runs the conveyor, the pistons and the arm, one tick for each `yield`."""

import math
from collections.abc import Callable, Iterator
from enum import StrEnum, auto

import numpy as np
from faults import Fault
from plant import FINGERS, PISTONS, TICK, Plant, Vector

Ticks = Iterator[None]

BODY_PARTS = ("hip", "left_hand", "right_hand")

_GUARD = 0.6
"""The arm gives way to a hip or a hand this near to the gripper, seen from above."""
_SAFE_HEIGHT = 1.6
_WORK_SPEED, _ESCAPE_SPEED = 0.5, 1.5
_APPROACH = np.array([0.0, 0.0, 0.15])
_PULL = np.array([0.23, -0.06, 0.0])
_PULL_SECONDS = 3.0


class Stage(StrEnum):
    """What the cell's lamp shows to the worker."""

    FEEDING = auto()
    OPEN_THE_DOOR = auto()
    SHUT_THE_DOOR = auto()
    LEAVING = auto()
    DONE = auto()


def wait(seconds: float) -> Ticks:
    yield from [None] * round(seconds / TICK)


def until(condition: Callable[[], bool]) -> Ticks:
    while not condition():
        yield


class Controller:
    def __init__(self, plant: Plant, fault: Fault) -> None:
        self.stage = Stage.FEEDING
        self._plant = plant
        self._camera_error = np.array([0.0, 0.0, 0.1 * (fault is Fault.MISSED_GASKET)])
        self._mirrored = fault in (Fault.WRONG_SIDE, Fault.TOO_CLOSE)
        self._guarded = fault not in (Fault.TOO_CLOSE, Fault.NO_GUARD)
        self._home = self._goal = plant.position("gripper")
        self._speed = _WORK_SPEED
        self._gripped = False
        self._program = self._cycle()

    def tick(self) -> None:
        next(self._program, None)
        self._plant.drive_gripper(self._goal, self._speed)

    def _cycle(self) -> Ticks:
        plant = self._plant
        plant.command(0.5, "belt")
        yield from until(self._sees_fridge)
        plant.command(0.0, "belt")
        plant.command(0.2, *PISTONS)
        yield from wait(1.0)
        self.stage = Stage.OPEN_THE_DOOR
        while not self._gripped:
            yield from until(lambda: plant.joint("door") > 3.13 and self._may_work())
            for _ in self._extract():
                if not self._may_work():
                    break
                yield
            yield from self._withdraw()
        self.stage = Stage.SHUT_THE_DOOR
        yield from until(lambda: plant.joint("door") < 0.02)
        self.stage = Stage.LEAVING
        plant.command(0.0, *PISTONS)
        yield from wait(0.5)
        plant.command(0.5, "belt")
        yield from until(lambda: not self._sees_fridge())
        yield from wait(0.5)
        plant.command(0.0, "belt")
        self.stage = Stage.DONE

    def _extract(self) -> Ticks:
        plant = self._plant
        gasket = plant.position("gasket") + self._camera_error
        yield from self._move(gasket + _APPROACH, _WORK_SPEED)
        yield from self._move(gasket, _WORK_SPEED)
        plant.command(0.04, *FINGERS)
        self._gripped = True
        yield from wait(0.4)
        for _ in wait(_PULL_SECONDS):
            worker_is_left = plant.position("hip")[0] < plant.position("gripper")[0]
            side = 1 if worker_is_left != self._mirrored else -1
            self._goal = self._goal + TICK * _PULL * (side, 1, 1)
            yield
        yield from self._let_go()

    def _let_go(self) -> Ticks:
        self._plant.command(0.0, *FINGERS)
        yield from wait(0.3)

    def _withdraw(self) -> Ticks:
        x, y, _ = self._plant.position("gripper")
        yield from self._move(np.array([x, y, _SAFE_HEIGHT]), _ESCAPE_SPEED)
        yield from self._let_go()
        yield from self._move(self._home, _WORK_SPEED)

    def _move(self, goal: Vector, speed: float) -> Ticks:
        self._goal, self._speed = goal, speed
        yield from until(lambda: math.dist(goal, self._plant.position("gripper")) < 0.005)

    def _sees_fridge(self) -> bool:
        return self._plant.laser < 0.5

    def _may_work(self) -> bool:
        gripper = self._plant.position("gripper")[:2]
        gap = min(math.dist(gripper, self._plant.position(part)[:2]) for part in BODY_PARTS)
        return self._plant.joint("door") > 3.0 and (gap > _GUARD or not self._guarded)
