"""A Doom map in ViZDoom, behind the world contract."""

import math
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

from playprobe.core.action import Action, Aim, Key, Move, Press, Turn
from playprobe.core.entity import Entity
from playprobe.core.geometry import Box
from playprobe.core.incident import Effect, Incident, Note
from playprobe.core.observation import Controls, Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.worlds.doom import DoomOptions
from playprobe.worlds.doom.chart import (
    EYE_HEIGHT,
    HEIGHT,
    METRE,
    RADIUS,
    STEP_UP,
    Chart,
    Line,
    box_over,
    to_point,
    to_spot,
)
from playprobe.worlds.doom.engine import Engine, EngineError
from playprobe.worlds.doom.grid import Grid
from playprobe.worlds.doom.ground import KEYS
from playprobe.worlds.doom.scene import Scene
from playprobe.worlds.doom.specials import Does
from playprobe.worlds.doom.steering import STRIDE, TICS, Buttons, steer
from playprobe.worlds.doom.tally import Tally
from playprobe.worlds.doom.wad import find_map

PLAYER = "player"

_STEP_SECONDS = TICS / 35
_TRAITS = Traits(
    (PLAYER,),
    _STEP_SECONDS,
    speed=STRIDE / METRE / _STEP_SECONDS,
    radius=RADIUS / METRE,
    height=HEIGHT / METRE,
    reach=4.0,
    latency=2 * _STEP_SECONDS,
    eye_height=EYE_HEIGHT / METRE,
    shifting=True,
)
_CONTROLS = Controls(keys=("fire",))
_STEPS_BETWEEN_SURVEYS = 5
_CLOSE_BY = 160
_WALL_PIECE = 16


class DoomWorld:
    traits = _TRAITS

    def __init__(self, name: str, options: DoomOptions) -> None:
        package = find_spec("vizdoom")
        assert package and package.origin
        source = find_map(name, options.iwad, Path(package.origin).parent)
        self._chart = chart = Chart(source, options.skill)
        grid = Grid(chart)
        self._scene = Scene(chart, grid, options.secrets)
        self._tally = Tally(chart, grid, self._scene)
        self._engine = Engine(source, options)
        self._has_monsters = options.monsters

    def reset(self, seed: int) -> None:
        self._steps = self._surveyed_at = 0
        self._used: tuple[str, ...] = ()
        self._report = report = self._engine.reset(seed)
        self._scene.restart(report.heights or self._scene.ground.heights, report.things)
        self._tally.restart()
        self._tally.note(report, report.body.spot)
        self._aims = self._scene.aims(report.body.spot)

    def observe(self, agent: str) -> Observation:
        report, ground, body = self._report, self._scene.ground, self._report.body
        view = self._scene.view(body.spot, body.z)
        own = view.own
        is_up = own is not None and not body.on_ground and body.z - ground.feet[own] > STEP_UP
        angle = math.radians(body.degrees)
        return Observation(
            seconds=self._steps * _STEP_SECONDS,
            position=to_point(body.x, body.y, body.z),
            place=None if own is None or is_up else ground.positions[own],
            entities=view.entities,
            places=view.places,
            ready=tuple(self._aims),
            used=self._used,
            properties={
                **report.counts,
                **{f"{colour}_key": colour in self._scene.things.keys for colour in KEYS},
                "finished": report.over and not report.dead,
            },
            alive=not report.over,
            facing=(math.cos(angle), 0.0, -math.sin(angle)),
            controls=_CONTROLS,
            over=report.over,
        )

    def step(self, actions: Mapping[str, Action]) -> list[Incident]:
        action, before = actions.get(PLAYER), self._report
        self._steps, self._used = self._steps + 1, ()
        if before.over:
            return []
        buttons, effects = self._buttons(action), list[Incident]()
        if isinstance(action, Press) and buttons.use:
            self._used, (line, _) = (action.entity,), self._aims[action.entity]
            effects.append(self._outcome(action.entity, line))
        try:
            report = self._engine.step(buttons, buttons.use or self._is_survey_due())
        except EngineError as error:
            return [error.fault]
        if report.heights:
            self._scene.update(report.heights, report.things)
            self._surveyed_at = self._steps
        self._tally.note(report, before.body.spot)
        self._report, self._aims = report, {} if report.over else self._scene.aims(report.body.spot)
        return effects

    def truth(self) -> tuple[Entity, ...]:
        return self._scene.truth

    def blueprint(self) -> Blueprint:
        states = {"door": "open", "lift": "lowered"}
        return Blueprint(
            places=self._scene.ground.first_positions,
            walls=[box for line in self._chart.lines if line.blocking for box in self._wall(line)],
            states=frozenset(
                (each.id, states[each.kind], value)
                for each in self._scene.fixtures
                if each.kind in states
                for value in (False, True)
            ),
        )

    def code_coverage(self) -> dict[str, dict[str, bool]]:
        return self._tally.measures()

    def doubts(self) -> list[str]:
        return self._tally.doubts()

    def screenshot(self, agent: str) -> bytes:
        return self._engine.screenshot()

    def close(self) -> None:
        self._engine.close()

    def _buttons(self, action: Action | None) -> Buttons:
        body = self._report.body
        match action:
            case Move() if math.isfinite(sum(action.towards)):
                goal = to_spot(action.towards)
                return steer(body, goal, to_spot(action.watching) if action.watching else goal)
            case Turn() if math.isfinite(sum(action.towards)):
                return steer(body, facing=to_spot(action.towards))
            case Aim() | Press() if action.entity in self._aims:
                _, aim = self._aims[action.entity]
                return steer(body, facing=aim)._replace(use=isinstance(action, Press))
            case Key("fire"):
                return steer(body)._replace(fire=True)
        return steer(body)

    def _outcome(self, name: str, line: Line) -> Effect | Note:
        """Light, sound and scripts cannot be seen here, so the map must vouch for them."""
        assert line.special
        if line.special.does in (Does.EXIT, Does.OTHER) or self._chart.targets(line):
            return Effect("a mechanism was set off")
        return Note(f"{name} acts on no sector. Check the tag of line {line.number}.")

    def _is_survey_due(self) -> bool:
        """Asking for the sectors and things costs several steps, so it is done where it matters."""
        body, scene = self._report.body, self._scene
        near = self._chart.lines_near(body.spot, body.spot, _CLOSE_BY) if scene.moving else ()
        return (
            self._has_monsters
            or self._steps - self._surveyed_at >= _STEPS_BETWEEN_SURVEYS
            or any(line.front in scene.moving or line.back in scene.moving for line in near)
            or any(item.kind == "key" for item in scene.things.touched(body.spot, body.z, STRIDE))
        )

    def _wall(self, line: Line) -> Iterator[Box]:
        is_square = line.start[0] == line.end[0] or line.start[1] == line.end[1]
        count = 1 if is_square else math.ceil(line.length / _WALL_PIECE)
        floor = self._chart.sectors[line.front].floor
        for first, last in pairwise(np.linspace(0, 1, count + 1).tolist()):
            corners = [line.at(share, ahead) for share in (first, last) for ahead in (0, -4)]
            yield box_over(corners, floor, floor + HEIGHT)
