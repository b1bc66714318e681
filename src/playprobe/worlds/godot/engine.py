"""One engine at a time, behind the probe."""

import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import cast

from pydantic import BaseModel

from playprobe.core.action import Action, Key, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Effect, Fault, Incident
from playprobe.core.observation import Observation
from playprobe.core.world import HasTruth
from playprobe.worlds.child import free_port
from playprobe.worlds.connection import TIMEOUTS_TO_LOAD, LostError, Reply
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.controls import WAIT, Approach, leaf
from playprobe.worlds.godot.log import remarks_in
from playprobe.worlds.godot.options import Frame, GodotOptions
from playprobe.worlds.tcp.link import Link
from playprobe.worlds.tcp.world import ProbeWorld, is_fatal

_SECONDS_FOR_A_SCREEN = 10.0
_SECONDS_FOR_A_BUTTON = 3.0
_SECONDS_TO_SETTLE = 3.0
_SECONDS_AFTER_THE_END = 3.0
_QUIT = Effect("The game quit.")
_STEPS_BETWEEN_GLANCES = 5
_MOST_REMARKS = 1000
_AT_REST = 0.005


@dataclass(frozen=True)
class Push:
    """The probe's own action: hold inputs for a step, and perhaps steer meanwhile."""

    inputs: Sequence[str] = ()
    towards: Point | None = None
    mouse: tuple[float, float] = (0, 0)
    """Pixels in each frame."""
    spin: float = 0.0
    """Radians to turn the body by, with no input."""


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
    is_3d: bool
    actions: dict[str, str]
    """With the key that each is bound to."""
    buttons: dict[str, str]
    """Those on the screen, as inputs, with their texts."""
    players: list[str]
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

    def __init__(self, build: Build, options: GodotOptions) -> None:
        self.incidents: list[Incident] = []
        """Gathered until someone takes them."""
        self.remarks: deque[str] = deque(maxlen=_MOST_REMARKS)
        self.used: dict[str, None] = {}
        self.loose: set[str] = set()
        """Walls that have turned out to be doors."""
        self.step_seconds = 0.0
        self.grace = options.grace
        self.deadline = math.inf
        """For learning the game. No start is made after this monotonic time."""
        self._build = build
        self._options = options
        self._world: ProbeWorld | None = None

    @property
    def entities(self) -> tuple[Entity, ...]:
        return cast("HasTruth", self._world).truth()

    def start(self, approach: Approach, seed: int, *, afresh: bool = True) -> None:
        """Go through the menu to where the player stands. Unless `afresh`, autoloads live on."""
        if time.monotonic() > self.deadline:
            raise TargetError(
                "The time ran out before the controls of a walking player were known."
            )
        if afresh or self._world is None or not self._world.link.is_open:
            self._launch(seed)
        assert self._world
        self.configure(Approach() if approach.menu else approach)
        self._world.reset(seed)
        self.now = self._world.observe("player")
        for choice in approach.menu:
            self.choose(choice)
        if approach.menu:
            self.configure(approach)
        self._settle(bool(approach.player))
        self.used.clear()

    def configure(self, approach: Approach) -> None:
        settings = {
            "player": approach.player,
            "controls": asdict(approach.controls),
            "loose": sorted(self.loose),
            "interactables": self._options.interactables,
            "avoid": self._options.avoided,
        }
        self.ask({"type": "godot.configure", "settings": settings}, _Done)

    def choose(self, choice: str) -> None:
        """Press something in a menu, and wait for the next scene."""
        scene = self.status().scene
        self.step(Wait() if choice == WAIT else Key(choice))
        seconds = _SECONDS_FOR_A_SCREEN if choice == WAIT else _SECONDS_FOR_A_BUTTON
        for _ in range(self.steps_in(seconds) // _STEPS_BETWEEN_GLANCES):
            for _ in range(_STEPS_BETWEEN_GLANCES):
                self.step(Wait())
            if self.status().scene != scene:
                break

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
        if self._world and self._world.link.is_open:
            with suppress(LostError):
                reply = self._world.link.ask({"type": "godot.counters"}, _Counters)
                self._build.coverage.read(reply.counters)

    def stop(self) -> None:
        if self._world:
            self._world.close()

    def _launch(self, seed: int) -> None:
        self.count_code()
        self.stop()
        port = free_port()
        link = Link(
            ("127.0.0.1", port),
            self._options.timeout,
            lambda: self._build.launch("walker.gd", port, seed),
        )
        try:
            self._world = ProbeWorld(link)
        except TargetError as error:
            if link.child and (reasons := self._build.log.complaints(link.child.output())):
                raise TargetError(f"The game does not start:\n{reasons}") from error
            raise
        self.step_seconds = self._world.traits.step_seconds

    def _settle(self, has_player: bool) -> None:
        for _ in range(self.steps_in(_SECONDS_TO_SETTLE) if has_player else 1):
            before = self.now.position
            if self.step(Wait()).place and math.dist(before, self.now.position) < _AT_REST:
                break

    def _read_log(self) -> None:
        child = self._world and self._world.link.child
        if child and (output := child.output()):
            self.incidents += self._build.log.faults(output)
            self.remarks += remarks_in(output)
