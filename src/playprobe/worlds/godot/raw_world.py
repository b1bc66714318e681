"""A Godot game with raw controls. It needs no floor and no player."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import orjson

from playprobe.avatar.start import Start
from playprobe.core.action import TICKS_PER_SECOND, Action, Detail, Hold
from playprobe.core.entity import Entity
from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Incident
from playprobe.core.observation import Observation
from playprobe.core.screen import POINTER_BUTTONS, Screen
from playprobe.core.world import Traits, World
from playprobe.worlds.child import free_port
from playprobe.worlds.connection import TIMEOUTS_TO_LOAD, Connection, LostError
from playprobe.worlds.godot import openxr
from playprobe.worlds.godot.build import Build
from playprobe.worlds.godot.forks import Fork, Frozen, freeze
from playprobe.worlds.godot.log import cause_of_crash, remarks_in
from playprobe.worlds.godot.menu import choose
from playprobe.worlds.godot.options import GodotOptions
from playprobe.worlds.godot.reports import Reader
from playprobe.worlds.godot.room_world import RoomWorld
from playprobe.worlds.godot.world import GodotWorld
from playprobe.worlds.tcp.link import Link

PLAYER = "player"

_WAIT = Hold(ticks=15, detail=Detail.POSE)
_SLOWEST_TICKS_A_SECOND = 30
_MOST_REMARKS = 1000
_FORK_FAILED = (
    "A snapshot of the game crashed or hung, and a new engine did not on the same inputs. "
    "Test with --set snapshots=false to see whether the game does so by itself."
)


class _Snapshot(NamedTuple):
    engine: Frozen
    files: dict[Path, bytes | None]
    seed: int
    holds: list[Hold]
    reader: Reader
    incidents: list[Incident]
    now: Observation


class RawGodotWorld:
    traits = Traits(
        (PLAYER,), _WAIT.ticks / TICKS_PER_SECOND, speed=0, radius=0, height=0, reach=0, latency=1
    )

    def __init__(self, target: Path, options: GodotOptions) -> None:
        self._options = options
        self._build = Build(target, options)
        self._has_a_headset = openxr.is_on(self._build.target, options)
        self._cleanup = ExitStack()
        self._cleanup.callback(self._build.close)
        self._cleanup.callback(self._drop_snapshots)
        self._cleanup.callback(self._stop)
        self._connection: Connection | None = None
        self._walkers: dict[Start, GodotWorld] = {}
        self._reader = Reader(self._build.coverage, options)
        self._incidents: list[Incident] = []
        self._remarks: deque[str] = deque(maxlen=_MOST_REMARKS)
        self._frozen: WeakSet[Frozen] = WeakSet()
        self._seed, self._holds = 0, list[Hold]()
        self._real_losses: set[str] = set()
        self._distrusts_forks = False
        self._lost_between_steps: LostError | None = None
        self._ticks, self._scene = 0, ""
        self._now = self._observation(Screen(), (), is_over=True)

    def reset(self, seed: int) -> None:
        """In a new engine, since autoloads and resources would keep their state."""
        self._stop()
        build, port = self._build, free_port()
        self._connection = connection = Connection(
            ("127.0.0.1", port), self._options.timeout, lambda: build.launch(port, seed)
        )
        self._reader = Reader(build.coverage, self._options)
        self._incidents, self._ticks, self._scene = [], 0, ""
        self._seed, self._holds = seed, []
        try:
            connection.open()
        except TargetError as error:
            if connection.child and (reasons := build.log.complaints(connection.child.output())):
                raise TargetError(f"The game does not start:\n{reasons}") from error
            raise
        settings = {
            "controls": [*self._options.inputs, *sorted(build.scripts.controls, reverse=True)],
            "player": self._options.player,
            "avoid": self._options.avoided,
            "pid": connection.child and connection.child.pid,
        }
        self._exchange(settings, Hold(), self._options.timeout * TIMEOUTS_TO_LOAD)
        if not self._has_a_headset:
            self._go_through_the_menu()

    def observe(self, agent: str) -> Observation:
        return self._now

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        hold = action if isinstance(action := actions.get(PLAYER), Hold) else _WAIT
        self._play(hold)
        incidents, self._incidents = self._incidents, []
        return incidents

    def snapshot(self) -> object:
        """The engine stays as it is, and play goes on in a fork of it."""
        if not (self._connection and self._now.alive) or self._distrusts_forks:
            return None
        try:
            engine, self._connection = freeze(self._connection)
        except LostError as error:
            engine, self._lost_between_steps = None, error
        if engine is None:
            return None
        self._frozen.add(engine)
        now = replace(self._now, used=(), novelty=0)
        state = self._holds[:], self._reader.copy(), self._incidents[:], now
        return _Snapshot(engine, self._build.saved_files(), self._seed, *state)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, _Snapshot)
        self._stop()
        with suppress(TargetError, ProcessLookupError):
            self._connection = None if self._distrusts_forks else snapshot.engine.fork()
        if self._connection is None:
            return self._play_afresh(snapshot.seed, snapshot.holds)
        self._build.restore(snapshot.files)
        snapshot.engine.process.clear_output()
        self._seed, self._holds, self._now = snapshot.seed, snapshot.holds[:], snapshot.now
        self._reader, self._incidents = snapshot.reader.copy(), snapshot.incidents[:]
        self._ticks = round(self._now.seconds * TICKS_PER_SECOND)
        self._scene = self._now.screen.scene if self._now.screen else ""
        return None

    def ask(self, question: Mapping[str, object]) -> Any:
        """One that the probe answers with no time passing."""
        assert self._connection
        timeout = self._options.timeout * TIMEOUTS_TO_LOAD
        return orjson.loads(self._connection.exchange(question, timeout))

    def walker(self, start: Start, deadline: float) -> World:
        if start not in self._walkers:
            self._walkers[start] = GodotWorld(self, self._build, start, self._options, deadline)
        return self._walkers[start]

    def first_walker(self) -> World | None:
        if self._has_a_headset:
            return RoomWorld(self, self._options.menu)
        return next((each for start, each in self._walkers.items() if not start.level), None)

    @property
    def walked_levels(self) -> set[str]:
        return {walker.scene for walker in self._walkers.values()}

    def lend(self) -> Link:
        """The walker's probe takes over the engine, until the next reset or restore."""
        assert self._connection
        self._connection = link = Link.sharing(self._connection)
        self._now = self._observation(Screen(), (), is_over=True)
        return link

    def has_lent(self, link: Link) -> bool:
        return self._connection is link and link.is_open

    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        return self._build.coverage.measures()

    def doubts(self) -> Sequence[str]:
        return [*self._build.log.doubts, *[_FORK_FAILED] * self._distrusts_forks]

    def logged(self) -> Sequence[str]:
        lines = [line for output in self._remarks for line in remarks_in(output)]
        self._remarks.clear()
        return lines

    def close(self) -> None:
        self._cleanup.close()

    def _stop(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = self._lost_between_steps = None

    def _go_through_the_menu(self) -> None:
        for choice in self._options.menu:
            for hold in choose(choice, lambda: self._now.screen or Screen(), self._reader.actions):
                self._play(hold)
        self._holds, self._ticks, self._now.seconds, self._now.used = [], 0, 0.0, ()

    def _drop_snapshots(self) -> None:
        for engine in list(self._frozen):
            engine.close()

    def _play(self, hold: Hold) -> None:
        self._ticks += (ticks := hold.ticks + hold.rest)
        if self._now.over:
            self._now = self._observation(Screen(), (), is_over=True)
        else:
            self._holds.append(hold)
            ticks += openxr.most_extra_ticks(hold, self._now.screen)
            request = {name: getattr(hold, name) for name in Hold.__slots__}
            self._exchange(request, hold, self._options.timeout + ticks / _SLOWEST_TICKS_A_SECOND)

    def _play_afresh(self, seed: int, holds: list[Hold]) -> None:
        self.reset(seed)
        for hold in holds:
            self._play(hold)

    def _check_loss(self, key: str) -> None:
        """The fork itself may have been the cause, so a new engine gets the same inputs."""
        self._play_afresh(self._seed, self._holds)
        if any(isinstance(each, Fault) and each.fatal for each in self._incidents):
            self._real_losses.add(key)
        else:
            self._distrusts_forks = True

    def _exchange(self, request: Mapping[str, object], hold: Hold, timeout: float) -> None:
        connection, lost = self._connection, None
        assert connection and connection.child
        report: dict[str, Any] = {"over": True}
        try:
            reply = connection.exchange(request, timeout)
            report = orjson.loads(reply.decode(errors="replace"))
        except LostError as error:
            lost = self._lost_between_steps or error
        except orjson.JSONDecodeError as error:
            problem = f"What answers at {connection.name} is not the probe: {reply[:80]!r}."
            raise TargetError(problem) from error
        if output := connection.child.output():
            self._remarks.append(output)
            self._incidents += self._build.log.faults(output) if "ERROR" in output else ()
        if lost:
            key = f"{self._scene}\n{cause_of_crash(output) or hold.at}"
            if isinstance(connection.child, Fork) and key not in self._real_losses:
                return self._check_loss(key)
            self._incidents.append(Fault(lost.kind, key, str(lost), detail=connection.tail()))
        screen = self._reader.screen(report)
        self._ticks += report.get("extra_ticks", 0)
        self._scene = report.get("scene", self._scene)
        clicked = hold.at and not screen.missed and any(c in POINTER_BUTTONS for c in hold.controls)
        entities = self._reader.entities(report)
        self._now = self._observation(screen, entities, is_over="over" in report)
        self._now.used = tuple(report.get("used", [hold.at] if clicked else ()))
        self._now.novelty = self._build.coverage.novelty if screen.ran else 0
        return None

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
