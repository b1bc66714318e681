"""Takes off the code that an error has skipped, where the app caught it and told nobody.

Only the debugger knows where such an error came from, and it slows a page down by half. So it is
called in once a `catch` has run, until that happens again or a whole episode has gone by.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from playprobe.worlds.webxr.counts import Counts
from playprobe.worlds.webxr.script import Script
from playprobe.worlds.webxr.spots import Spot

Json = Mapping[str, Any]
Catch = tuple[Script, int]

_MOST_PAUSES = 200
_EPISODES_OF_A_STUDY = 3


class CaughtErrors:
    def __init__(self) -> None:
        self._silent: Counter[Catch] = Counter()
        """How often each has run for an error whose way is yet to be taken off."""
        self._ways: dict[Catch, list[Spot]] = {}
        """From where the error was thrown."""
        self._episodes_left: dict[Catch, int] = {}
        self.start()

    def start(self) -> None:
        """In a new tab."""
        self._is_debugging, self._pauses = False, 0
        self._stacks: list[list[Json]] = []

    def restart(self) -> None:
        self._episodes_left = {each: left - 1 for each, left in self._episodes_left.items()}

    @property
    def has_spoilt_the_tab(self) -> bool:
        """A debugger that leaves wipes the counters of blocks, so it goes with its tab."""
        return self._is_debugging and not self._is_curious

    def count(self, script: Script, reading: Counts) -> None:
        for offset, times in script.catches_in(reading):
            self._silent[script, offset] += times

    def was_logged(self, spot: Spot, times: int) -> None:
        if spot.catch is not None:
            self._silent[spot.script, spot.catch] -= times

    async def settle(self, session: CDPSession, scripts: Mapping[str, Script | None]) -> None:
        """After a reading has been added to the scripts' counts."""
        stacks, self._stacks = self._stacks, []
        for stack in stacks:
            self._learn(_spots_of(stack, scripts))
        self._silent = +self._silent
        for catch in [*self._silent]:
            self._episodes_left.setdefault(catch, _EPISODES_OF_A_STUDY)
            times = self._silent.pop(catch) if catch in self._ways else 0
            for spot in self._ways.get(catch, ()):
                if spot.rest:
                    spot.script.counts.discount(spot.offset, spot.rest, times)
        if self._is_curious and not self._is_debugging:
            await self._debug(session)

    @property
    def _is_curious(self) -> bool:
        return any(self._episodes_left.get(catch, 0) > 0 for catch in self._silent)

    def _learn(self, spots: Iterable[Spot]) -> None:
        way = []
        for spot in spots:
            way.append(spot)
            if spot.catch is not None:
                # Its `catch` has not run if a library dealt with the error.
                if self._silent[catch := (spot.script, spot.catch)] > 0:
                    self._ways.setdefault(catch, way)
                return

    async def _debug(self, session: CDPSession) -> None:
        async def on_pause(event: Json) -> None:
            self._pauses += 1
            with suppress(Error):
                if event["reason"] == "exception":
                    self._stacks.append([frame["location"] for frame in event["callFrames"]])
                if self._pauses == _MOST_PAUSES:
                    await session.send("Debugger.setSkipAllPauses", {"skip": True})
                await session.send("Debugger.resume")

        self._is_debugging = True
        session.on("Debugger.paused", on_pause)
        await session.send("Debugger.enable")
        await session.send("Debugger.setPauseOnExceptions", {"state": "all"})


def _spots_of(stack: list[Json], scripts: Mapping[str, Script | None]) -> Iterable[Spot]:
    for place in stack:
        if script := scripts.get(place["scriptId"]):
            offset = script.offset_of(place["lineNumber"], place["columnNumber"])
            if offset is not None and script.is_own(offset):
                yield Spot(script, offset)
