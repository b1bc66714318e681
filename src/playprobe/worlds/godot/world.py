"""One level of a Godot game, as a world that takes `Move` and `Press`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from playprobe.avatar.handling import Handling
from playprobe.avatar.start import NoWalkerError, Start
from playprobe.core import observation
from playprobe.core.action import Action, Wait
from playprobe.core.entity import Entity
from playprobe.core.incident import Effect, Fault, Incident, Kind, Note
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.worlds.godot.atlas import Atlas
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.calibration import Calibration
from playprobe.worlds.godot.controls import Controls
from playprobe.worlds.godot.engine import Body, Engine, GameOverError
from playprobe.worlds.godot.options import GodotOptions
from playprobe.worlds.godot.pilot import Pilot
from playprobe.worlds.godot.trials import Trials
from playprobe.worlds.tcp.world import RESHAPED

if TYPE_CHECKING:
    from playprobe.worlds.godot.raw_world import RawGodotWorld

_NEXT_LEVEL = re.compile(r"The game went on to the level (.*)\.")
_OF_A_LEVEL = Kind.FELL_OUT, Kind.STUCK
_NO_WALKER = (
    "Where the search had moved the player, no input moves it from a standstill. Name the "
    "inputs with --set move=ACTION, or the level with --set scene=res://FILE.tscn."
)
_LATENCY = 1.0
_LEAST_REACH = 2.5
_NOWHERE = Observation(0.0, (0, 0, 0), None, (), (), alive=False, over=True)


class GodotWorld:
    def __init__(
        self,
        raw: "RawGodotWorld",
        build: Build,
        start: Start,
        options: GodotOptions,
        deadline: float,
    ) -> None:
        """Closing it closes `raw`. The player's moves must be measured by the deadline."""
        self._raw, self._build, self._options, self._level = raw, build, options, start.level
        self._levels: dict[str, None] = {}
        self.engine, self._controls = self._calibrate(start, deadline)
        try:
            self.engine.start(self._controls, 0, afresh=False)
            body, status = self.engine.body(), self.engine.status()
        except GameOverError:
            body = None
        if body is None:
            raise NoWalkerError(_NO_WALKER)
        if start.level and status.scene != start.level.partition(" > ")[0]:
            raise NoWalkerError(f"The way into {start.level} now leads to {status.scene}.")
        self.scene, self.traits = status.scene, self._traits_of(body)
        self.engine.deadline = math.inf
        self.engine.remarks.clear()
        self._notes = [Note(guess) for guess in self._guesses(status.player)]
        self._atlas = Atlas(self.engine, self.traits, self._controls.jump, options.spacing)
        self._pilot: Pilot | None = None
        self._now, self._started = _NOWHERE, 0.0
        self._keys = observation.Controls()
        self._scene: tuple[Entity, ...] = ()

    def reset(self, seed: int) -> None:
        """In a new engine, since autoloads and resources would keep their state."""
        engine, self._pilot, self._now = self.engine, None, _NOWHERE
        engine.incidents = list(self._notes)
        with suppress(GameOverError):
            engine.start(self._controls, seed)
            self._started = engine.now.seconds
            self._pilot = Pilot(engine, self._atlas, self.traits, self._controls)
            self._look(self._pilot)

    def observe(self, agent: str) -> Observation:
        return self._now

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        engine, pilot = self.engine, self._pilot
        engine.used.clear()
        seconds = round(self._now.seconds + self.traits.step_seconds, 6)
        if pilot is None:
            self._now = replace(self._now, seconds=seconds, used=())
            return engine.take_incidents()
        try:
            pilot.perform(actions.get("player", Wait()))
            self._look(pilot)
        except GameOverError:
            self._pilot = None
            self._now = replace(
                self._now,
                seconds=max(seconds, round(engine.now.seconds - self._started, 6)),
                position=engine.now.position,
                place=None,
                ready=(),
                used=tuple(engine.used),
                alive=False,
                over=True,
            )
            engine.linger()
            ends = [e for e in engine.incidents if isinstance(e, Effect) and e != RESHAPED]
            engine.incidents += [Note(f"An episode ended there: {end.what}") for end in ends]
            levels = (_NEXT_LEVEL.fullmatch(end.what) for end in ends)
            self._levels |= dict.fromkeys(level[1] for level in levels if level)
        return [self._placed(each) for each in engine.take_incidents()]

    def truth(self) -> tuple[Entity, ...]:
        return self.engine.entities

    def blueprint(self) -> Blueprint:
        return Blueprint(places=self._atlas.places())

    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        self.engine.count_code()
        return self._build.coverage.measures()

    def doubts(self) -> Sequence[str]:
        doubts, walked = list(self._atlas.doubts), self._raw.walked_levels
        others = ", ".join(level for level in self._levels if level not in walked)
        if others and not (self._options.scene or self._options.menu):
            doubts.append(
                f"The walker played one level, and the game has more: {others}. Test each, the "
                "first too, with --set scene=res://FILE.tscn or --set menu=BUTTON."
            )
        return doubts

    def logged(self) -> Sequence[str]:
        lines = list(self.engine.remarks)
        self.engine.remarks.clear()
        return lines

    def close(self) -> None:
        self._raw.close()

    def _calibrate(self, start: Start, deadline: float) -> tuple[Engine, Controls]:
        handling = Handling.of(start.steering)
        for way in dict.fromkeys(start.ways):
            holds = [call.primitive() for call in way]
            engine = Engine(self._raw, self._build, holds, self._options)
            engine.deadline = deadline
            if controls := Calibration(Trials(engine), handling, self._options).measure():
                return engine, controls
        raise NoWalkerError(_NO_WALKER)

    def _placed(self, incident: Incident) -> Incident:
        """Another level may have a floor of the same name, or a pit in the same place."""
        if not (self._level and isinstance(incident, Fault) and incident.kind in _OF_A_LEVEL):
            return incident
        key, message = f"{incident.key}\n{self._level}", f"In {self._level}: {incident.message}"
        return replace(incident, key=key, message=message)

    def _traits_of(self, body: Body) -> Traits:
        radius, height, controls = body.radius, body.height, self._controls
        return Traits(
            ("player",),
            step_seconds=self.engine.step_seconds,
            speed=controls.speed,
            radius=radius,
            height=height,
            reach=max(_LEAST_REACH, 1.2 * height + (controls.jump.height if controls.jump else 0)),
            latency=_LATENCY,
            eye_height=0.9 * height,
        )

    def _guesses(self, player: str) -> Iterator[str]:
        controls = self._controls
        guesses = "; ".join(controls.guesses())
        yield f"The player is {player}. It {guesses}. Options can overrule each guess."
        if controls.quits:
            yield f"Left alone, since they end the game: {', '.join(controls.quits)}."

    def _look(self, pilot: Pilot) -> None:
        now = self.engine.now
        if self.engine.entities is not self._scene:
            self._scene = self.engine.entities
            self._read_buttons()
        self._now = Observation(
            seconds=round(now.seconds - self._started, 6),
            position=now.position,
            place=pilot.place,
            entities=now.entities,
            places=self._atlas.floor.all_places,
            listing=now.listing,
            ready=pilot.ready,
            used=tuple(self.engine.used),
            properties=now.properties,
            controls=self._keys,
        )

    def _read_buttons(self) -> None:
        shown = any(e.kind == "button" and e.properties.get("visible") for e in self._scene)
        buttons = self.engine.status().buttons if shown else {}
        keys = *self._controls.keys, *buttons
        if keys != self._keys.keys:
            self._keys = observation.Controls(keys=keys)
