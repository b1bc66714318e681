"""The site behind the world contract. Reaching the target unseen is the fault."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from playprobe.core.action import Action, Input, Move
from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.errors import InputError
from playprobe.core.geometry import Box
from playprobe.core.incident import Fault, Incident, Kind
from playprobe.core.observation import Axis, Controls, Observation
from playprobe.core.world import Blueprint, Outline, Traits
from playprobe.formats.site import Pair, read_site
from playprobe.worlds.site.ground import RADIUS, Ground
from playprobe.worlds.site.watch import Sentry, Watch

INTRUDER = "intruder"
_HEIGHT = 1.8
_CONTROLS = Controls(axes=(Axis("x", -1, 1), Axis("y", -1, 1)))
_FOR_THE_WAY, _FOR_ARRIVING, _FOR_BEING_SEEN = 10.0, 10.0, -2.0
_STEPS_KEPT = 2048
_CORNERS_OF_A_CIRCLE = 24


class _State(NamedTuple):
    at: Pair
    step: int = 0
    seen_by: str = ""
    arrived: bool = False
    reward: float = 0.0
    is_over: bool = False


class SiteWorld:
    """The intruder is taken to know where everyone is, which is the worst case for the site."""

    def __init__(self, path: Path) -> None:
        self._site = site = read_site(path)
        self._ground, self._watch = Ground(site), Watch(site)
        start, target = site.intruder.start, site.target
        if not self._ground.is_free(start):
            raise InputError(f"{path}: the intruder starts within {RADIUS} m of a wall. Move it.")
        if sentry := self._watch.at_first_sight(start):
            raise InputError(f"{path}: {sentry} sees the intruder's start. Move it out of sight.")
        self.traits = Traits((INTRUDER,), site.step, site.intruder.speed, RADIUS, _HEIGHT, reach=0)
        self._stride = site.step * site.intruder.speed
        self._last_step = math.ceil(site.seconds / site.step - 1e-9)
        self._reward_a_metre = _FOR_THE_WAY / math.dist(start, target.at)
        goal = Entity(target.name, "target", _upright(target.at, target.radius))
        self._fixtures = goal, *(_entity(camera, "camera", 0) for camera in self._watch.cameras)
        self._scene = lru_cache(_STEPS_KEPT)(self._new_scene)
        self._state = _State(start)

    def reset(self, seed: int) -> None:
        self._state = _State(self._site.intruder.start)

    def snapshot(self) -> object:
        return self._state

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, _State)
        self._state = snapshot

    def observe(self, agent: str) -> Observation:
        (x, y), step, seen_by, arrived, reward, is_over = self._state
        (width, depth), (entities, signals) = self._site.size, self._scene(step)
        places = self._ground.around((x, 0.0, y))
        return Observation(
            seconds=step * self._site.step,
            position=(x, 0.0, y),
            place=places[0].position if places else None,
            entities=entities,
            places=places,
            properties={
                "seen_by": seen_by,
                "arrived": arrived,
                "reward": reward,
                "terminated": arrived or bool(seen_by),
                "obs_0": 2 * x / width - 1,
                "obs_1": 2 * y / depth - 1,
                **signals,
            },
            alive=not is_over,
            controls=_CONTROLS,
            over=is_over,
        )

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        before, target = self._state, self._site.target
        start, step = before.at, before.step + 1
        if before.is_over:
            self._state = before._replace(step=step, reward=0.0)
            return ()
        end = self._ground.slide(start, *self._push(actions.get(INTRUDER)))
        seen_by = self._watch.spotter(start, end, step * self._site.step)
        left = math.dist(end, target.at)
        arrived = left <= target.radius and not seen_by and self._ground.joins(end, target.at)
        reward = (math.dist(start, target.at) - left) * self._reward_a_metre
        reward += _FOR_ARRIVING * arrived + _FOR_BEING_SEEN * bool(seen_by)
        is_over = arrived or bool(seen_by) or step >= self._last_step
        self._state = _State(end, step, seen_by, arrived, reward, is_over)
        if not arrived:
            return ()
        message = f"An intruder reaches {target.name} unseen."
        return [Fault(Kind.INTRUSION, target.name, message, (target.name,))]

    def truth(self) -> tuple[Entity, ...]:
        return self._scene(self._state.step)[0]

    def blueprint(self) -> Blueprint:
        rectangles = (wall.rectangle for wall in self._site.walls)
        return Blueprint(
            places=self._ground.all_places(),
            walls=[Box((x0, 0, y0), (x1, _HEIGHT, y1)) for x0, y0, x1, y1 in rectangles],
        )

    def outlines(self) -> Sequence[Outline]:
        watch, target = self._watch, self._site.target
        angles = (math.tau * n / _CORNERS_OF_A_CIRCLE for n in range(_CORNERS_OF_A_CIRCLE))
        (x, y), radius = target.at, target.radius
        circle = [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]
        return [
            *(Outline(each.name, "view", each.field()) for each in (*watch.cameras, *watch.guards)),
            *(Outline(guard.name, "patrol", guard.beat) for guard in watch.guards),
            Outline(target.name, "target", circle),
        ]

    def doubts(self) -> Sequence[str]:
        return ["This agent does not look for ways in. Use --agent diverse."]

    def close(self) -> None:
        pass

    def _push(self, action: Action | None) -> Pair:
        if isinstance(action, Move):
            (x, y), (to_x, _, to_y) = self._state.at, action.towards
            dx, dy = to_x - x, to_y - y
        elif isinstance(action, Input) and len(action.values) == len(_CONTROLS.axes):
            dx, dy = (min(max(value, -1), 1) * self._stride for value in action.values)
        else:
            return 0.0, 0.0
        if not 0 < (length := math.hypot(dx, dy)) < math.inf:
            return 0.0, 0.0
        share = min(1.0, self._stride / length)
        return dx * share, dy * share

    def _new_scene(self, step: int) -> tuple[tuple[Entity, ...], dict[str, Value]]:
        """The entities, and for a learner the time and the guards as numbers from -1 to 1."""
        seconds, (width, depth) = step * self._site.step, self._site.size
        numbers = [2 * min(step / self._last_step, 1) - 1]
        for guard in self._watch.guards:
            x, y, dx, dy = guard.pose(seconds)
            numbers += [2 * x / width - 1, 2 * y / depth - 1, dx, dy]
        guards = (_entity(guard, "guard", seconds) for guard in self._watch.guards)
        return (*self._fixtures, *guards), {f"obs_{n}": v for n, v in enumerate(numbers, 2)}


def _upright(at: Pair, radius: float) -> Box:
    return Box.around((at[0], _HEIGHT / 2, at[1]), (2 * radius, _HEIGHT, 2 * radius))


def _entity(sentry: Sentry, kind: str, seconds: float) -> Entity:
    x, y, dx, dy = sentry.pose(seconds)
    affordances = frozenset([Affordance.MOVES] if sentry.speed else [])
    facing = round(math.degrees(math.atan2(dy, dx)) % 360, 3)
    properties = {"facing": facing, "view": sentry.view, "range": sentry.range}
    return Entity(sentry.name, kind, _upright((x, y), RADIUS), affordances, properties)
