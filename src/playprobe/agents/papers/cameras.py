"""VRTest's VRMonkey and VRGreed, and VRGuide: a step of the camera at a time."""

import math
from collections import Counter
from collections.abc import Callable

from playprobe.agents.agent import Request, Script
from playprobe.agents.camera.rig import FAR, CameraAgent, direction_of
from playprobe.core.action import Move, Turn, Wait
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box, Point, along, flat_distance
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.navigation.cuts import cuts
from playprobe.skills.plan import GoTo
from playprobe.skills.walking import Skill

_HEADINGS: tuple[Point, ...] = (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)
_FOOTING = 0.75
_WAIST = 0.6

Cell = tuple[int, int]


class Stepper(CameraAgent):
    """Algorithm 1 of VRGuide's paper, with the choice of a neighbour left open."""

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits, seed, options)
        self._visits: Counter[Cell] = Counter()
        self._missed: set[tuple[str, Cell]] = set()

    def play(self) -> Script:
        while True:
            if not self.memory.now.alive:
                yield Request.RESET
            if name := self._under_the_pointer():
                yield from self._trigger(name)
            elif self.targets():
                steps = self.memory.steps
                yield from self.testing_step()
                if steps == self.memory.steps:
                    yield Wait()
            elif not (yield from self.await_news()):
                return

    def testing_step(self) -> Skill:
        if reachable := list(filter(self.is_reachable, self.targets())):
            return (yield from self._rotate(min(reachable, key=self.degrees_to)))
        return (yield from self.seek())

    def seek(self) -> Skill:
        distance = self.distance_function()

        # The paper has no way out of a local minimum, so the less visited neighbours go first.
        def rank(place: Point) -> tuple[int, float]:
            return self._visits[self._cell(place)], distance(self._eye_at(place))

        return (yield from self.move(min(self.neighbours(), key=rank, default=None)))

    def distance_function(self) -> Callable[[Point], float]:
        """How far an eye is from its next success."""
        centres = [self.memory.entities[name].box.centre for name in self.targets()]
        return lambda eye: min(math.dist(eye, centre) for centre in centres)

    def neighbours(self) -> list[Point]:
        memory, here = self.memory, self.memory.now.position
        solids = [box for _, box in self.boxes(Affordance.BLOCKS)]
        waist = (0, _WAIST, 0)
        return [
            end
            for end in (along(here, heading, self.settings.move_step) for heading in _HEADINGS)
            if memory.terrain.near(end, _FOOTING)
            and not any(box.crosses(along(here, waist), along(end, waist)) for box in solids)
        ]

    def boxes(self, *having: Affordance) -> list[tuple[str, Box]]:
        memory = self.memory
        return [
            (name, entity.box)
            for name, entity in memory.entities.items()
            if name not in memory.absent and entity.affordances.issuperset(having)
        ]

    def move(self, end: Point | None, direction: Point | None = None) -> Skill:
        if end is None:
            return False
        self._visits.update({self._cell(self.memory.now.position), self._cell(end)})
        return (yield from self.player.perform(GoTo(position=end), self._stride(end, direction)))

    def _stride(self, end: Point, direction: Point | None) -> Skill:
        memory, traits = self.memory, self.memory.traits
        for _ in range(self._steps_for(flat_distance(memory.now.position, end), traits.speed)):
            yield Move(end, direction and along(memory.eye, direction, FAR))
            if self._under_the_pointer():
                break
        return True

    def _rotate(self, name: str) -> Skill:
        memory, traits = self.memory, self.memory.traits
        for _ in range(self._steps_for(self.settings.turn_step, traits.turn_speed)):
            if name in memory.absent or self._under_the_pointer():
                break
            if self.degrees_to(name) <= traits.turn_speed * traits.step_seconds:
                return (yield from self._trigger(name))
            yield Turn(memory.entities[name].box.centre)
        return True

    def _trigger(self, name: str) -> Skill:
        if done := (yield from self.player.use_from_here(name)):
            self._visits.clear()
        else:
            self._missed.add((name, self._cell(self.memory.now.position)))
        return done

    def _under_the_pointer(self) -> str | None:
        memory = self.memory
        end = along(memory.eye, self.facing, memory.traits.reach)
        hit = (n for n in self.targets() if memory.entities[n].box.crosses(memory.eye, end))
        return next((n for n in hit if n in memory.now.ready or self.is_reachable(n)), None)

    def is_reachable(self, name: str) -> bool:
        memory, here = self.memory, self.memory.now.position
        centre = memory.entities[name].box.centre
        return (
            memory.sees(name)
            and math.dist(here, centre) <= memory.traits.reach
            and (name, self._cell(here)) not in self._missed
            and self.may_face(centre)
        )

    def _steps_for(self, amount: float, speed: float) -> int:
        return math.ceil(amount / speed / self.memory.traits.step_seconds - 1e-6)

    def _eye_at(self, feet: Point) -> Point:
        return along(feet, (0, self.memory.traits.eye_height, 0))

    def _cell(self, point: Point) -> Cell:
        step = self.settings.move_step
        return math.floor(point[0] / step + 0.25), math.floor(point[2] / step + 0.25)


class VRGreed(Stepper):
    """Moves towards the nearest interactable."""


class VRGuide(Stepper):
    """Moves towards the nearest dynamic cut, worked out anew before each move."""

    def distance_function(self) -> Callable[[Point], float]:
        memory, boxes = self.memory, self.boxes()
        found = [
            cut
            for name in self.targets()
            for cut in cuts(
                memory.entities[name].box.centre, memory.eye, (b for n, b in boxes if n != name)
            )
            if cut.meets(memory.eye[1])
        ]
        if not found:
            return super().distance_function()
        return lambda eye: min(cut.distance(eye) for cut in found)


class VRMonkey(Stepper):
    """Moves and turns at random, and clicks what comes under the pointer."""

    def testing_step(self) -> Skill:
        step, (x, y, z) = self.settings.turn_step, self.facing
        across, up = self.rng.choice([(step, 0), (-step, 0), (0, step), (0, -step)])
        pitch = math.degrees(math.atan2(y, math.hypot(x, z))) + up
        direction = direction_of(math.degrees(math.atan2(x, z)) + across, max(-90, min(90, pitch)))
        return self.move(self.rng.choice(self.neighbours() or [None]), direction)
