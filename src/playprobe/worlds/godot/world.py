"""A Godot game as a world."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from playprobe.core import observation
from playprobe.core.action import Action, Wait
from playprobe.core.entity import Entity
from playprobe.core.incident import Effect, Fault, Incident, Kind, Note
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.worlds.godot.atlas import Atlas
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.controls import Approach
from playprobe.worlds.godot.engine import Engine, GameOverError
from playprobe.worlds.godot.entrance import Entrance
from playprobe.worlds.godot.options import GodotOptions
from playprobe.worlds.godot.pilot import Pilot
from playprobe.worlds.tcp.world import RESHAPED

_NEXT_LEVEL = re.compile(r"The game went on to the level (.*)\.")
_LATENCY = 1.0
_LEAST_REACH = 2.5
_NOWHERE = Observation(0.0, (0, 0, 0), None, (), (), alive=False, over=True)


class GodotWorld:
    def __init__(self, build: Build, options: GodotOptions, deadline: float = math.inf) -> None:
        """Closing it closes the build. Learning how the game is played must end by the deadline."""
        self._build, self._options = build, options
        self._doubts: list[str] = []
        self._levels: dict[str, None] = {}
        with ExitStack() as stack:
            self.engine = Engine(build, options)
            self.engine.deadline = deadline
            stack.callback(self.engine.stop)
            self.approach = self._find_the_way_in()
            self.traits = self._measure()
            self.engine.deadline = math.inf
            stack.pop_all()
        self.engine.remarks.clear()
        self._standing += map(Note, self._guesses())
        self._atlas = Atlas(self.engine, self.traits, self.approach.controls.jump, options.spacing)
        self._pilot: Pilot | None = None
        self._now, self._started = _NOWHERE, 0.0
        self._keys = observation.Controls()
        self._scene: tuple[Entity, ...] = ()

    def reset(self, seed: int) -> None:
        """In a new engine, since autoloads and resources would keep their state."""
        engine, self._pilot, self._now = self.engine, None, _NOWHERE
        engine.incidents = list(self._standing)
        if self.approach.player:
            with suppress(GameOverError):
                engine.start(self.approach, seed)
                self._started = engine.now.seconds
                self._pilot = Pilot(engine, self._atlas, self.traits, self.approach.controls)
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
        return engine.take_incidents()

    def truth(self) -> tuple[Entity, ...]:
        return self.engine.entities if self.approach.player else ()

    def blueprint(self) -> Blueprint:
        return Blueprint(places=self._atlas.places())

    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        self.engine.count_code()
        return self._build.coverage.measures()

    def doubts(self) -> Sequence[str]:
        doubts = [*self._doubts, *self._atlas.doubts]
        if self._levels and not (self._options.scene or self._options.menu):
            doubts.append(
                f"A run plays one level, and the game has more: {', '.join(self._levels)}. Test "
                "each, the first too, with --set scene=res://FILE.tscn or --set menu=BUTTON."
            )
        return doubts

    def logged(self) -> Sequence[str]:
        lines = list(self.engine.remarks)
        self.engine.remarks.clear()
        return lines

    def close(self) -> None:
        self.engine.stop()
        self._build.close()

    def _find_the_way_in(self) -> Approach:
        """If a script error may be why there is none, the run goes on to report that error."""
        entrance = Entrance(self.engine, self._options)
        approach, faults = entrance.find(), entrance.faults.values()
        # Each episode starts as if it had looked round the menus, so that their errors replay.
        self._standing: list[Incident] = [fault for fault in faults if not fault.fatal]
        self._doubts += [f"{_where(fault)} {fault.message}" for fault in faults if fault.fatal]
        self._levels |= dict.fromkeys(entrance.levels)
        if approach is None:
            if not any(fault.kind is Kind.EXCEPTION for fault in faults):
                raise entrance.refusal()
            self._doubts.append(str(entrance.refusal()))
        return approach or Approach()

    def _measure(self) -> Traits:
        radius, height, controls = 0.0, 0.0, self.approach.controls
        if self.approach.player:
            with suppress(GameOverError):
                self.engine.start(self.approach, 0, afresh=False)
                if body := self.engine.body():
                    radius, height = body.radius, body.height
        return Traits(
            ("player",),
            step_seconds=self.engine.step_seconds,
            speed=controls.speed or 1.0,
            radius=radius,
            height=height,
            reach=max(_LEAST_REACH, 1.2 * height + (controls.jump.height if controls.jump else 0)),
            latency=_LATENCY,
            eye_height=0.9 * height,
        )

    def _guesses(self) -> Iterator[str]:
        menu, player, controls = self.approach.menu, self.approach.player, self.approach.controls
        if menu:
            way = ", ".join(choice.removeprefix("button:") for choice in menu)
            yield f"The way into the game: {way}."
        if player:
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
        keys = *self.approach.controls.keys, *buttons
        if keys != self._keys.keys:
            self._keys = observation.Controls(keys=keys)


def _where(fault: Fault) -> str:
    return (
        fault.detail.partition("\n")[0] if fault.detail.startswith("In the menu") else "At start."
    )
