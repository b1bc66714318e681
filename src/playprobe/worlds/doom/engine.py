"""Starts ViZDoom behind `driver`, and gives up on it when it dies or freezes."""

import base64
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import orjson

from playprobe.core.errors import TargetError
from playprobe.core.incident import Fault, Kind
from playprobe.worlds.child import Child
from playprobe.worlds.doom import DoomOptions
from playprobe.worlds.doom.grid import Heights
from playprobe.worlds.doom.steering import Body, Buttons
from playprobe.worlds.doom.things import Thing
from playprobe.worlds.doom.wad import Source

_LEAST_SECONDS_TO_LOAD = 60.0
_CRASH = Kind.CRASH, "engine ended", "The engine crashed or was killed."
_HANG = Kind.HANG, "no reply", "The engine stopped answering."


class EngineError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Report(NamedTuple):
    body: Body
    counts: dict[str, int]
    damage: int
    """That the player has done."""
    dead: bool
    over: bool
    heights: Heights | None
    """Missing, as are the things, unless a survey was asked for and the game goes on."""
    things: list[Thing]


class Engine:
    def __init__(self, source: Source, options: DoomOptions) -> None:
        self._source = source
        self._options = options
        self._child: Child | None = None
        self._cleanup = ExitStack()

    def reset(self, seed: int) -> Report:
        patience = max(self._options.timeout, _LEAST_SECONDS_TO_LOAD)
        if self._child:
            with suppress(EngineError):
                return _report(self._ask(patience, "reset", seed % 2**32))
        try:
            self._start(patience)
            return _report(self._ask(patience, "reset", seed % 2**32))
        except EngineError as error:
            cause = " ".join(error.fault.detail.split())
            raise TargetError(
                f"{self._source.origin}: ViZDoom would not run it. {cause}"
            ) from error

    def step(self, first: Buttons, then: Buttons, tics: int, surveys: bool) -> Report:
        return _report(self._ask(self._options.timeout, "step", [*first], [*then], tics, surveys))

    def screenshot(self) -> bytes:
        with suppress(EngineError):
            return base64.b64decode(self._ask(self._options.timeout, "screenshot"))
        return b""

    def close(self) -> None:
        self._child = None
        self._cleanup.close()

    def _start(self, patience: float) -> None:
        source, options = self._source, self._options
        folder = self._cleanup.enter_context(TemporaryDirectory(prefix="playprobe-doom-"))
        command = sys.executable, "-P", str(Path(__file__).with_name("driver.py"))
        self._child = Child(command, cwd=Path(folder), pipes=True)
        self._cleanup.callback(self._child.stop)
        files = (str(path.resolve()) if path else "" for path in (source.game, source.addition))
        self._ask(patience, "start", *files, source.map, options.skill, options.monsters)

    def _ask(self, seconds: float, *request: object) -> Any:
        if (child := self._child) is None:
            raise EngineError(Fault(*_CRASH))
        try:
            try:
                line = child.ask(orjson.dumps(request), seconds)
            except TimeoutError:
                raise EngineError(Fault(*_HANG, detail=f"No reply in {seconds:g} s.")) from None
            if not line:
                raise EngineError(Fault(*_CRASH, detail=child.tail()))
            if "error" in (reply := orjson.loads(line)):
                raise EngineError(Fault(*_CRASH, detail=f"{reply['error']}\n{child.tail()}"))
        except BaseException:
            # Also after Ctrl-C, since the reply would be taken for the next one.
            self.close()
            raise
        return reply["result"]


def _report(data: dict[str, Any]) -> Report:
    things = [Thing(*each) for each in data.get("objects", ())]
    heights = Heights.of(*zip(*data["heights"], strict=True)) if "heights" in data else None
    state = (data[name] for name in ("counts", "damage", "dead", "over"))
    return Report._make((Body(*data["body"]), *state, heights, things))
