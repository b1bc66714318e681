"""The plant, its controller and a worker, put together from a seed."""

from collections.abc import Iterator
from random import Random

from controller import Controller, Stage
from faults import Fault
from plant import Plant
from worker import Worker, routine

_LONGEST_CYCLE_SECONDS = 30.0


class Cell:
    def __init__(self, seed: int, fault: Fault) -> None:
        random = Random(seed)
        self.plant = Plant(random, fault)
        self.controller = Controller(self.plant, fault)
        self.worker = Worker(self.plant, random)
        self._routine = routine(self.worker, self.controller, random, fault)
        self.tick()

    def tick(self) -> None:
        self.worker.pose()
        self.controller.tick()
        self.plant.advance()

    def cycle(self) -> Iterator[Plant]:
        """One refrigerator, with the worker keeping to the routine. Pauses after each tick."""
        plant = self.plant
        while self.controller.stage is not Stage.DONE and plant.seconds < _LONGEST_CYCLE_SECONDS:
            next(self._routine, None)
            self.tick()
            yield plant
