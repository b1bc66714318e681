"""A Godot game with raw controls. It needs no floor and no player."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import orjson

from playprobe.core.action import TICKS_PER_SECOND, Action, Detail, Hold
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Incident
from playprobe.core.observation import Observation
from playprobe.core.screen import POINTER_BUTTONS, Screen
from playprobe.core.world import Traits, World
from playprobe.worlds.child import free_port
from playprobe.worlds.connection import TIMEOUTS_TO_LOAD, Connection, LostError
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.log import cause_of_crash, remarks_in
from playprobe.worlds.godot.options import GodotOptions
from playprobe.worlds.godot.reports import Reader
from playprobe.worlds.godot.world import GodotWorld

PLAYER = "player"

_WAIT = Hold(ticks=15, detail=Detail.POSE)
_SLOWEST_TICKS_A_SECOND = 30
_MOST_REMARKS = 1000


class RawGodotWorld:
    traits = Traits(
        (PLAYER,), _WAIT.ticks / TICKS_PER_SECOND, speed=0, radius=0, height=0, reach=0, latency=1
    )

    def __init__(self, target: Path, options: GodotOptions) -> None:
        self._options = options
        self._build = Build(target, options)
        self._cleanup = ExitStack()
        self._cleanup.callback(self._build.close)
        self._cleanup.callback(self._stop)
        self._connection: Connection | None = None
        self._walker: GodotWorld | None = None
        self._reader = Reader(self._build.coverage, options)
        self._incidents: list[Incident] = []
        self._remarks: deque[str] = deque(maxlen=_MOST_REMARKS)
        self._ticks, self._scene = 0, ""
        self._now = self._observation(Screen(), (), is_over=True)

    def reset(self, seed: int) -> None:
        """In a new engine, since autoloads and resources would keep their state."""
        self._stop()
        build, port = self._build, free_port()
        self._connection = connection = Connection(
            ("127.0.0.1", port), self._options.timeout, lambda: build.launch("raw.gd", port, seed)
        )
        self._reader = Reader(build.coverage, self._options)
        self._incidents, self._ticks, self._scene = [], 0, ""
        try:
            connection.open()
        except TargetError as error:
            if connection.child and (reasons := build.log.complaints(connection.child.output())):
                raise TargetError(f"The game does not start:\n{reasons}") from error
            raise
        settings = {
            "controls": sorted(build.scripts.controls, reverse=True),
            "avoid": self._options.avoided,
        }
        self._exchange(settings, Hold(), self._options.timeout * TIMEOUTS_TO_LOAD)

    def observe(self, agent: str) -> Observation:
        return self._now

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        hold = action if isinstance(action := actions.get(PLAYER), Hold) else _WAIT
        self._ticks += (ticks := hold.ticks + hold.rest)
        if self._now.over:
            self._now = self._observation(Screen(), (), is_over=True)
        else:
            request = {name: getattr(hold, name) for name in Hold.__slots__}
            self._exchange(request, hold, self._options.timeout + ticks / _SLOWEST_TICKS_A_SECOND)
        incidents, self._incidents = self._incidents, []
        return incidents

    def walker(self, deadline: float) -> World:
        self._stop()
        self._walker = self._walker or GodotWorld(self._build, self._options, deadline)
        return self._walker

    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        return self._build.coverage.measures()

    def doubts(self) -> Sequence[str]:
        return list(self._build.log.doubts)

    def logged(self) -> Sequence[str]:
        lines = [line for output in self._remarks for line in remarks_in(output)]
        self._remarks.clear()
        return lines

    def close(self) -> None:
        self._cleanup.close()

    def _stop(self) -> None:
        if self._connection:
            self._connection.close()
        if self._walker:
            self._walker.engine.stop()

    def _exchange(self, request: Mapping[str, object], hold: Hold, timeout: float) -> None:
        connection, lost = self._connection, None
        assert connection and connection.child
        report: dict[str, Any] = {"over": True}
        try:
            reply = connection.exchange(request, timeout)
            report = orjson.loads(reply.decode(errors="replace"))
        except LostError as error:
            lost = error
        except orjson.JSONDecodeError as error:
            problem = f"What answers at {connection.name} is not the probe: {reply[:80]!r}."
            raise TargetError(problem) from error
        if output := connection.child.output():
            self._remarks.append(output)
            self._incidents += self._build.log.faults(output) if "ERROR" in output else ()
        if lost:
            key = f"{self._scene}\n{cause_of_crash(output) or hold.at}"
            self._incidents.append(Fault(lost.kind, key, str(lost), detail=connection.tail()))
        screen = self._reader.screen(report)
        self._ticks += report.get("extra_ticks", 0)
        self._scene = report.get("scene", self._scene)
        clicked = hold.at and not screen.missed and any(c in POINTER_BUTTONS for c in hold.controls)
        entities = self._reader.entities(report)
        self._now = self._observation(screen, entities, is_over="over" in report)
        self._now.used = tuple(report.get("used", [hold.at] if clicked else ()))
        self._now.novelty = self._build.coverage.novelty if screen.ran else 0

    def _observation(
        self, screen: Screen, entities: tuple[Entity, ...], *, is_over: bool
    ) -> Observation:
        return Observation(
            seconds=self._ticks / TICKS_PER_SECOND,
            position=self._reader.position,
            place=None,
            entities=entities,
            places=(),
            properties=self._reader.properties,
            alive=not is_over,
            over=is_over,
            screen=screen,
        )
