"""A Doom map in ViZDoom, behind the world contract."""

import cmath
import math
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

from playprobe.core.action import (
    TICKS_PER_SECOND,
    Action,
    Aim,
    Detail,
    Hold,
    Key,
    Move,
    Press,
    Turn,
)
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
from playprobe.worlds.doom.controls import TICS_PER_SECOND, strokes
from playprobe.worlds.doom.engine import Engine, EngineError
from playprobe.worlds.doom.grid import Grid
from playprobe.worlds.doom.ground import KEYS, USE_RANGE
from playprobe.worlds.doom.scene import Scene
from playprobe.worlds.doom.screens import Screens
from playprobe.worlds.doom.specials import Does
from playprobe.worlds.doom.steering import STRIDE, TICS, Buttons, steer
from playprobe.worlds.doom.tally import Tally
from playprobe.worlds.doom.wad import find_map

PLAYER = "player"

_STEP_SECONDS = TICS / TICS_PER_SECOND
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
_MOST_TICS_UNWATCHED = 350
_WALKING = Hold(detail=Detail.ENTITIES)
"""Stands for any step that is no hold."""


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
        self._name, self._has_monsters = source.map, options.monsters

    def reset(self, seed: int) -> None:
        self._steps = self._ticks = 0
        """The steps that were no holds, and the ticks of those that were."""
        self._surveyed_at = 0
        self._used: tuple[str, ...] = ()
        self._buttons = Buttons(0, 0, 0)
        self._report = report = self._engine.reset(seed)
        self._scene.restart(report.heights or self._scene.ground.heights, report.things)
        self._tally.restart()
        self._screens = Screens(self._name, self._scene)
        self._reached = self._tally.note(report, report.body.spot)
        self._look(_WALKING)

    def observe(self, agent: str) -> Observation:
        return self._now

    def step(self, actions: Mapping[str, Action]) -> list[Incident]:
        action = actions.get(PLAYER)
        hold = action if isinstance(action, Hold) and self._has_monsters else None
        self._used, self._reached = (), []
        try:
            effects = self._hold(hold) if hold else self._walk(action)
        except EngineError as error:
            return [error.fault]
        self._look(hold or _WALKING)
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

    def _walk(self, action: Action | None) -> list[Incident]:
        self._steps += 1
        buttons, effects = self._steer(action), list[Incident]()
        if isinstance(action, Press) and buttons.use:
            effects.append(self._use(action.entity, self._aims[action.entity][0]))
        surveys = buttons.use or self._is_survey_due()
        self._play(buttons, Buttons(buttons.forward, buttons.right, 0), TICS, surveys=surveys)
        return effects

    def _hold(self, hold: Hold) -> list[Incident]:
        """The way is followed closely unless it is only played again."""
        longest = TICS if hold.detail else _MOST_TICS_UNWATCHED
        parts, effects = list(strokes(hold, self._ticks, longest)), list[Incident]()
        self._ticks += hold.ticks + hold.rest
        looks = hold.detail >= Detail.SCREEN or (hold.detail and hold.watching)
        for count, (buttons, tics) in enumerate(parts, 1):
            if hold.detail and buttons.use and not self._buttons.use:
                effects += [self._use(*each) for each in self._faced(buttons.turn_right)]
            surveys = bool(looks and count == len(parts))
            self._play(buttons, buttons._replace(turn_right=0), tics, surveys=surveys)
        return effects

    def _play(self, first: Buttons, then: Buttons, tics: int, *, surveys: bool) -> None:
        if (before := self._report).over:
            return
        self._report = report = self._engine.step(first, then, tics, surveys)
        self._buttons = then
        if report.heights:
            self._scene.update(report.heights, report.things)
            self._surveyed_at = self._steps
        self._reached += self._tally.note(report, (before if tics <= TICS else report).body.spot)

    def _look(self, hold: Hold) -> None:
        report, scene, body = self._report, self._scene, self._report.body
        angle = math.radians(body.degrees)
        self._now = now = Observation(
            seconds=self._steps * _STEP_SECONDS + self._ticks / TICKS_PER_SECOND,
            position=to_point(body.x, body.y, body.z),
            place=None,
            entities=(),
            places=(),
            used=self._used,
            properties={
                **report.counts,
                **{f"{colour}_key": colour in scene.things.keys for colour in KEYS},
                "finished": report.over and not report.dead,
            },
            alive=not report.over,
            facing=(math.cos(angle), 0.0, -math.sin(angle)),
            controls=_CONTROLS,
            over=report.over,
        )
        if self._has_monsters:
            now.screen = self._screens.screen(report, hold, self._reached)
            now.screen.blocks_left = self._tally.sectors_left
        self._aims = {} if report.over or hold is not _WALKING else scene.aims(body.spot)
        now.ready = tuple(self._aims)
        if hold.detail >= Detail.SCREEN:
            view = scene.view(body.spot, body.z)
            now.entities, now.places, own = view.entities, view.places, view.own
            if own is not None and (body.on_ground or body.z - scene.ground.feet[own] <= STEP_UP):
                now.place = scene.ground.positions[own]

    def _faced(self, turn_right: float) -> Iterator[tuple[str, Line]]:
        """What the use button hits, after a turn by so many degrees."""
        body = self._report.body
        ahead = cmath.rect(USE_RANGE, math.radians(body.degrees - turn_right))
        for name, (line, _) in () if self._report.over else self._scene.aims(body.spot).items():
            if line.is_crossed(body.spot, (body.x + ahead.real, body.y + ahead.imag)):
                yield name, line

    def _steer(self, action: Action | None) -> Buttons:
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

    def _use(self, name: str, line: Line) -> Effect | Note:
        """Light, sound and scripts cannot be seen here, so the map must vouch for them."""
        assert line.special
        self._used += (name,)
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
