"""Tells falling out and getting stuck from what a game does on purpose."""

import math
import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from scipy.spatial import KDTree

from playprobe.core.action import Key
from playprobe.core.entity import Entity
from playprobe.core.geometry import Point, along, flat_distance, offset
from playprobe.core.graphs import flood
from playprobe.core.incident import Effect, Fault, Kind
from playprobe.core.world import Traits
from playprobe.worlds.godot.atlas import Atlas
from playprobe.worlds.godot.controls import THEN, Controls
from playprobe.worlds.godot.engine import Engine, GameOverError, Push
from playprobe.worlds.godot.floor import FLUSH
from playprobe.worlds.godot.paint import Paint

_SECONDS_AT_A_WALL = 1.5
_SECONDS_OF_WARNING = 1.0
_SECONDS_OF_MASHING = 10
_SECONDS_IN_A_PIT = 60
_STEPS_PER_HOP = 6
_DIGITS = re.compile(r"\d+")
_LIVES = "health", "hp", "lives", "hit_points"
_DEATHS = "dead", "is_dead"


class Hazards:
    """Of one episode."""

    def __init__(self, engine: Engine, atlas: Atlas, traits: Traits, controls: Controls) -> None:
        self._engine = engine
        self._atlas = atlas
        self._traits = traits
        self._controls = controls
        self._scene: tuple[Entity, ...] = ()
        self._screen: list[tuple[str, str]] | None = None
        self._told_at = -math.inf
        self._last_use = "", -math.inf
        self.watch()

    def watch(self) -> None:
        """Note when words last appeared on the screen, which is how games say that it is over."""
        now = self._engine.now
        if now.used:
            self._last_use = now.used[-1], now.seconds
        if (scene := self._engine.entities) is not self._scene:
            self._scene = scene
            screen = [
                (each.id, _DIGITS.sub("", str(each.properties.get("text"))))
                for each in scene
                if each.kind in ("label", "button") and each.properties.get("visible")
                if each.kind == "button" or each.properties.get("text")
            ]
            if self._screen is not None and set(screen).difference(self._screen):
                self._told_at = now.seconds
            self._screen = screen

    def false_floor(self, start: Point, after: Point) -> Fault | None:
        """If the player, falling from the level of `start`, has sunk through what looks solid."""
        traits, level = self._traits, start[1]
        spot = after[0], level, after[2]
        drift = flat_distance(start, spot)
        # Paint may overhang its collider a little, so it must go on beyond the player.
        way = offset(start, spot)
        beyond = along(spot, way, traits.radius / 2 / drift) if drift else spot
        paint = Paint(self._engine, [level], FLUSH * traits.height)
        if not (name := paint.at(spot)) or not paint.at(beyond) or self._is_heeded(spot):
            return None
        message = f"The player falls through {name} {_near(spot)}, which has no collider there."
        return Fault(Kind.FELL_OUT, name, message)

    def fall_out(self, start: Point, since: float) -> NoReturn:
        engine, scene = self._engine, self._engine.status().scene
        depth = engine.now.position[1]
        if self._struggle(
            [*self._keys(), *self._mash()], lambda: engine.now.position[1] > depth + 1
        ):
            self._end(Effect("The player fell off the level, and an input brought it back."))
        self._unless_game_over(since)
        message = f"The player can fall off the level {_near(start)}, and nothing brings it back."
        key = "edge {:.0f},{:.0f},{:.0f} of ".format(*self._edge_at(start)) + scene
        self._end(Fault(Kind.FELL_OUT, key, message, former_keys=("edge",)))

    def get_out_of_pit(self, name: Point) -> None:
        """The survey knows only plain jumps, so all else is tried before it counts."""
        engine, floor, since = self._engine, self._atlas.floor, self._engine.now.seconds
        landing = engine.now.position

        def is_out() -> bool:
            place = engine.now.place and floor.place_at(engine.now.position)
            return engine.now.place is not None and floor.pits.get(place or landing) != name

        if not self._struggle(
            [*self._scramble(landing), *self._keys(), *self._mash(_SECONDS_IN_A_PIT)], is_out
        ):
            self._unless_game_over(since)
            places = [place for place, pit in floor.pits.items() if pit == name]
            gaps = (
                flat_distance(p, box.nearest(p)) for box in engine.status().lifts for p in places
            )
            if min(gaps, default=math.inf) < self._traits.height:
                self._end(Effect(f"The way out of the pit {_near(name)} may be a moving platform."))
            if self._may_be_left_at_a_run(places):
                self._end(Effect(f"The way out of the pit {_near(name)} may be a running jump."))
            message = f"The player can drop into a pit {_near(landing)} and never get out."
            self._end(Fault(Kind.STUCK, "pit {:.0f},{:.0f},{:.0f}".format(*name), message))

    def get_going(self, since: float) -> None:
        """The player has not moved since that time, though it tried."""
        engine, controls, spot = self._engine, self._controls, self._engine.now.position
        inputs = [*controls.moves, *([controls.jump.input] if controls.jump else [])]
        wiggle: list[Push | Key] = [Push([name]) for name in inputs for _ in range(2)]
        waiting = wiggle * math.ceil(engine.steps_in(engine.grace) / len(wiggle))
        pressing = [each for key in self._keys() for each in (key, *wiggle)]

        def is_free() -> bool:
            return flat_distance(spot, engine.now.position) > self._traits.radius / 10

        if not self._struggle([*wiggle, *pressing, *waiting, *pressing, *self._mash()], is_free):
            self._unless_game_over(since)
            name, used_at = self._last_use
            if used_at >= since - _SECONDS_OF_WARNING:
                message = f"After {name}, no input moves the player any more."
                self._end(Fault(Kind.STUCK, name, message, (name,)))
            message = f"The player gets stuck {_near(spot)}, where no input moves it."
            key = ",".join(str(round(part / self._traits.height)) for part in spot)
            self._end(Fault(Kind.STUCK, key, message))

    def _struggle(self, actions: Sequence[Push | Key], has_worked: Callable[[], bool]) -> bool:
        for action in actions:
            self._engine.step(action)
            self.watch()
            if has_worked():
                return True
        return False

    def _scramble(self, middle: Point) -> Iterator[Push]:
        """At each wall, hopping all the time, which also makes for double jumps."""
        jump = [self._controls.jump.input] if self._controls.jump else []
        for eighth in range(8):
            angle = eighth * math.pi / 4
            far = along(middle, (math.cos(angle), 0, math.sin(angle)), 100 * self._traits.height)
            for step in range(self._engine.steps_in(_SECONDS_AT_A_WALL + self._controls.patience)):
                yield Push(jump if step % _STEPS_PER_HOP else [], far)

    def _may_be_left_at_a_run(self, pit: list[Point]) -> bool:
        """The survey jumps from a standstill, which gets some players nowhere."""
        floor, jump, speed = self._atlas.floor, self._controls.jump, self._traits.speed
        if jump is None or jump.speed > speed / 2:
            return False
        places = list(floor.places)
        tree = KDTree([(x, z) for x, _, z in places])
        reach = speed * (jump.rise_seconds + jump.fall_seconds)

        def ledges(place: Point) -> Iterator[Point]:
            near = (places[index] for index in tree.query_ball_point(place[::2], reach))
            return (ledge for ledge in near if 0.1 < (ledge[1] - place[1]) / jump.height < 1)

        return not flood(pit, ledges) <= floor.pits.keys()

    def _edge_at(self, start: Point) -> Point:
        """One place that stands for a whole open edge, wherever along it the player fell."""
        brink = {at: place for at, place in self._atlas.floor.places.items() if place.ledges}
        if not brink:
            return start
        nearest = min(brink, key=lambda at: math.dist(at, start))
        return min(flood([nearest], lambda at: brink.keys() & brink[at].exits))

    def _mash(self, seconds: float = _SECONDS_OF_MASHING) -> Iterator[Push]:
        """Inputs at random, but alike in each replay: a running jump, a dash, a reset."""
        controls, rng = self._controls, random.Random(0)
        others = [key.key for key in self._keys() if not key.key.startswith("button:")]
        others += [controls.jump.input] * 3 if controls.jump else []
        moves = [*controls.moves, *filter(None, (controls.turn_left, controls.turn_right))]
        for _ in range(round(seconds)):
            way = rng.sample(moves, min(len(moves), rng.randint(1, 2)))
            for step in range(self._engine.steps_in(1)):
                if step % _STEPS_PER_HOP == 0:
                    extra = [rng.choice(others)] if others and rng.random() < 0.5 else []
                yield Push(way + extra * (step % _STEPS_PER_HOP < _STEPS_PER_HOP - 1))

    def _keys(self) -> list[Key]:
        controls = self._controls
        plain = (key for key in controls.keys if THEN not in key and key not in controls.menus)
        names = *controls.use, *plain, *self._engine.status().buttons
        return [Key(name) for name in dict.fromkeys(names)]

    def _is_heeded(self, spot: Point) -> bool:
        """An area just under the surface makes it lava or water, not a floor."""
        under = along(spot, (0, -self._traits.height / 2, 0))
        areas = (each.box for each in self._engine.entities if each.kind in ("area", "zone"))
        return any(box.contains(under) or box.crosses(spot, under) for box in areas)

    def _unless_game_over(self, since: float) -> None:
        status, own = self._engine.status(), self._engine.now.properties
        lives = [value for name in _LIVES if isinstance(value := own.get(name), int | float)]
        is_dead = min(lives, default=1) <= 0 or any(own.get(name) is True for name in _DEATHS)
        is_hidden = (body := self._engine.body()) is not None and not body.is_visible
        shown_at = self._engine.now.seconds - status.steps_since_shown * self._engine.step_seconds
        is_told = max(self._told_at, shown_at) >= since - _SECONDS_OF_WARNING
        if is_dead or is_hidden or status.paused or is_told:
            self._end(Effect("The game took the controls away, as when it is won or lost."))

    def _end(self, why: Fault | Effect) -> NoReturn:
        self._engine.incidents.append(why)
        raise GameOverError


def _near(point: Point) -> str:
    return f"near x={point[0]:.1f}, z={point[2]:.1f}"
