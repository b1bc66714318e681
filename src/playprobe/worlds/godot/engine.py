"""The game behind the walker's probe, which takes over from the one for raw controls."""

import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, cast

from pydantic import BaseModel

from playprobe.core.action import Action, Hold, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Effect, Fault, Incident
from playprobe.core.observation import Observation
from playprobe.core.world import HasTruth
from playprobe.worlds.connection import TIMEOUTS_TO_LOAD, LostError, Reply
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.controls import Controls
from playprobe.worlds.godot.log import remarks_in
from playprobe.worlds.godot.menu import leaf
from playprobe.worlds.godot.options import Frame, GodotOptions
from playprobe.worlds.tcp.world import ProbeWorld, is_fatal

if TYPE_CHECKING:
    from playprobe.worlds.godot.raw_world import RawGodotWorld

_SECONDS_TO_SETTLE = 3.0
_SECONDS_AFTER_THE_END = 3.0
_QUIT = Effect("The game quit.")
_MOST_REMARKS = 1000
_AT_REST = 0.005
_STEPS_AT_REST = 3


@dataclass(frozen=True)
class Push:
    """The probe's own action: hold inputs for a step, and perhaps steer meanwhile."""

    inputs: Sequence[str] = ()
    towards: Point | None = None


class Body(BaseModel):
    radius: float
    height: float
    yaws: dict[Frame, float]
    pitch: float
    has_own_eyes: bool
    is_visible: bool


class Status(BaseModel):
    scene: str
    paused: bool
    player: str
    actions: list[str]
    buttons: dict[str, str]
    """Those on the screen, as inputs, with their texts."""
    version: str = ""
    """Of the level's shape."""
    loosened: list[str] = []
    lifts: list[Box] = []
    steps_since_shown: float = math.inf
    """Since something last appeared on the screen."""


class _Measured(BaseModel):
    body: Body | None


class _Counters(BaseModel):
    counters: str


class _Done(BaseModel):
    pass


class GameOverError(Exception):
    """The episode cannot go on. `Engine.incidents` has the reason."""


class Engine:
    now: Observation

    def __init__(
        self, raw: "RawGodotWorld", build: Build, way: Sequence[Hold], options: GodotOptions
    ) -> None:
        """`way` leads from a fresh start to where the player stands."""
        self.incidents: list[Incident] = []
        """Gathered until someone takes them."""
        self.remarks: deque[str] = deque(maxlen=_MOST_REMARKS)
        self.used: dict[str, None] = {}
        self.loose: set[str] = set()
        """Walls that have turned out to be doors."""
        self.step_seconds = 0.0
        self.controls: Sequence[str] = ()
        self.grace = options.grace
        self.deadline = math.inf
        """For calibration. No start is made after this monotonic time."""
        self._raw, self._build, self._way = raw, build, way
        self._arrival: object = None
        """A snapshot at the end of the way."""
        self._options = options
        self._world: ProbeWorld | None = None

    @property
    def entities(self) -> tuple[Entity, ...]:
        return cast("HasTruth", self._world).truth() if self._world else ()

    def start(self, controls: Controls, seed: int, *, afresh: bool = True) -> None:
        """Unless `afresh`, a snapshot will do."""
        if time.monotonic() > self.deadline:
            raise TargetError("The time ran out before the player's moves were measured.")
        self.count_code()
        self._world = None
        if self._arrival and not afresh:
            self._raw.restore(self._arrival)
        else:
            self._follow_the_way(seed)
            self._arrival = None if afresh else self._raw.snapshot()
        self._world = ProbeWorld(self._raw.lend())
        self.step_seconds = self._world.traits.step_seconds
        settings = {
            "controls": asdict(controls),
            "loose": sorted(self.loose),
            "interactables": self._options.interactables,
            "avoid": self._options.avoided,
        }
        self.ask({"type": "godot.configure", "settings": settings}, _Done)
        self._world.reset(seed)
        self.now = self._world.observe("player")
        self._settle()
        self.used.clear()

    def step(self, action: Action | Push) -> Observation:
        assert self._world
        incidents = self._world.step({"player": cast("Action", action)})
        self.now = self._world.observe("player")
        self.used.update(dict.fromkeys(self.now.used))
        self._read_log()
        self.incidents += incidents
        if is_fatal(incidents) or not (self.now.alive and math.isfinite(sum(self.now.position))):
            raise GameOverError
        return self.now

    def linger(self) -> None:
        """Scripts run on after the player's death and on a last screen, and often fail there."""
        known = len(self.incidents)
        for _ in range(self.steps_in(_SECONDS_AFTER_THE_END)):
            if self.now.alive or _QUIT in self.incidents or is_fatal(self.incidents):
                break
            with suppress(GameOverError):
                self.step(Wait())
        self.incidents[known:] = [e for e in self.incidents[known:] if isinstance(e, Fault)]

    def steps_in(self, seconds: float) -> int:
        return math.ceil(seconds / self.step_seconds)

    def body(self) -> Body | None:
        return self.ask({"type": "godot.body"}, _Measured).body

    def status(self) -> Status:
        status = self.ask({"type": "godot.status"}, Status)
        status.buttons = {
            name: text
            for name, text in status.buttons.items()
            if not (self._options.avoids(text) or self._options.avoids(leaf(name)))
        }
        return status

    def ask(self, request: Mapping[str, object], model: type[Reply]) -> Reply:
        assert self._world
        try:
            return self._world.link.ask(request, model, TIMEOUTS_TO_LOAD)
        except LostError as error:
            self.incidents.append(Fault(error.kind, "engine", str(error)))
            raise GameOverError from error
        finally:
            self._read_log()

    def take_incidents(self) -> list[Incident]:
        incidents, self.incidents = self.incidents, []
        return list(dict.fromkeys(incidents))

    def count_code(self) -> None:
        if self._world and self._raw.has_lent(self._world.link):
            with suppress(LostError):
                reply = self._world.link.ask({"type": "godot.counters"}, _Counters)
                self._build.coverage.read(reply.counters)

    def _follow_the_way(self, seed: int) -> None:
        raw = self._raw
        raw.reset(seed)
        for hold in (*self._way, Hold()):
            self.incidents += raw.step({"player": hold})
        self.remarks += raw.logged()
        now = raw.observe("player")
        if not (now.alive and now.screen):
            raise GameOverError
        self.controls = now.screen.controls

    def _settle(self) -> None:
        still = 0
        for _ in range(self.steps_in(_SECONDS_TO_SETTLE)):
            before = self.now.position
            is_still = self.step(Wait()).place and math.dist(before, self.now.position) < _AT_REST
            if (still := still + 1 if is_still else 0) == _STEPS_AT_REST:
                break

    def _read_log(self) -> None:
        child = self._world and self._world.link.child
        if child and (output := child.output()):
            self.incidents += self._build.log.faults(output)
            self.remarks += remarks_in(output)
