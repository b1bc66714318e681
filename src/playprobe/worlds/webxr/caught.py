"""Takes off the code that an error has skipped, where a `catch` block got it and told nobody.

Only the debugger knows where such an error came from, and it slows a page down by up to half. So it
is called in once a `catch` has run that cannot be explained, and until then the reading is unsure.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from playwright.async_api import CDPSession, Error

from playprobe.worlds.webxr.catches import function_at
from playprobe.worlds.webxr.counts import Counts
from playprobe.worlds.webxr.script import Script
from playprobe.worlds.webxr.spots import Spot

Json = Mapping[str, Any]
Place = tuple[Script, int]
Stack = tuple[tuple[str, int, int], ...]
"""The id of a script, a line and a column for each frame."""
Way = tuple[Place, ...]
"""The places in the app's own code that an error cut short, from where it was thrown."""
Course = tuple[Script, int, tuple[int, ...]]
"""The start of a function of the app's that has run, and the edges of its blocks that have not."""

PROMISES: Place = Script("", "", 0, None), 0
"""Stands for the handlers of promises, as the `catch` block of what has no stack to go by."""

_MOST_PAUSES = 200
_EPISODES_OF_A_STUDY = 3


class Loaded(NamedTuple):
    script: Script
    is_library: bool


@dataclass
class Reading:
    counts: defaultdict[Script, Counts] = field(default_factory=lambda: defaultdict(Counts))
    caught: Counter[Place] = field(default_factory=Counter)
    """How often each `catch` block has run for an error that is yet to be taken off."""
    courses: set[Course] = field(default_factory=set)

    def add(self, other: "Reading") -> None:
        self.courses |= other.courses
        self.caught += other.caught
        for script, counts in other.counts.items():
            self.counts[script].add(counts)

    def count_at(self, script: Script, offset: int) -> int:
        return int(self.counts[script].at(np.array([offset]))[0])


class CaughtErrors:
    def __init__(self) -> None:
        self._ways: defaultdict[Place, set[Way]] = defaultdict(set)
        """By `catch` block. An empty one is for errors that skip nothing of the app's."""
        self._unsure: dict[frozenset[Place], Reading] = {}
        """By the blocks that are unexplained."""
        self._courses: set[Course] = set()
        """Those that are known to hide no error but in `_ways`."""
        self._spots: dict[Place, Spot] = {}
        self._episodes_left: dict[Place, int] = {}
        self.start()

    def start(self) -> None:
        """In a new tab."""
        self._is_debugging = self._is_listening = False
        self._stacks: list[Stack] = []

    def restart(self) -> None:
        left = self._episodes_left.items()
        self._episodes_left = {each: episodes - 1 for each, episodes in left if episodes > 1}

    @property
    def has_spoilt_the_tab(self) -> bool:
        """A debugger that leaves wipes the counters of blocks, so it goes with its tab."""
        return self._is_debugging and not self._episodes_left

    def unsure(self, script: Script) -> Iterator[Counts]:
        """They show that functions were called, but not how far these got."""
        return (reading.counts[script] for reading in self._unsure.values())

    async def settle(
        self,
        session: CDPSession,
        reading: Reading,
        loaded: Mapping[str, Loaded | None],
        functions: Mapping[str, Sequence[Json]],
    ) -> None:
        """Add a reading to its scripts' counts, once it is sure. The others go by a script's id."""
        reading.caught = +reading.caught if any(reading.counts.values()) else Counter()
        reading.courses = set(_courses(loaded, functions))
        if self._is_listening:
            self._learn(reading, loaded, functions)
        unexplained = self._unexplained(reading)
        if unexplained:
            self._unsure.setdefault(frozenset(unexplained), Reading()).add(reading)
            self._episodes_left |= dict.fromkeys(unexplained, _EPISODES_OF_A_STUDY)
        else:
            self._accept(reading)
        await self._listen(session)

    def _unexplained(self, reading: Reading) -> list[Place]:
        """A `catch` is harmless only beside code that it has been seen to be harmless with."""
        is_known = reading.courses <= self._courses
        return [
            each for each in self._surplus(reading) if not (is_known and () in self._ways[each])
        ]

    def _surplus(self, reading: Reading) -> list[Place]:
        """A library's `catch` may get the errors of many handlers, so the counts must add up."""
        return [
            catch
            for catch, times in reading.caught.items()
            if sum(reading.count_at(*at) for at in {w[0] for w in self._ways[catch] if w}) < times
        ]

    def _accept(self, reading: Reading) -> None:
        self._courses |= reading.courses
        for catch, times in reading.caught.items():
            for way in filter(None, self._ways[catch]):
                most = min(times, reading.count_at(*way[0]))
                for spot in map(self._spot, way):
                    if spot.rest and most:
                        reading.counts[spot.script].discount(spot.offset, spot.rest, most)
        for script, counts in reading.counts.items():
            script.counts.add(counts)

    def _learn(
        self,
        reading: Reading,
        loaded: Mapping[str, Loaded | None],
        functions: Mapping[str, Sequence[Json]],
    ) -> None:
        stacks, self._stacks = self._stacks, []
        rejections: set[Way] = set()
        for stack in dict.fromkeys(stacks):
            way, catch = self._follow(stack, reading, loaded, functions)
            if catch and catch in reading.caught:
                self._ways[catch].add(way)
            elif way and not catch and self._spot(way[-1]).is_async:
                rejections.add(way)
            elif way and not catch and PROMISES in reading.caught:
                self._ways[PROMISES].add(way)
        if len(stacks) < _MOST_PAUSES:
            # An `await` has handed these their errors, from a stack of their own.
            for catch in self._surplus(reading):
                self._ways[catch] |= rejections
            for catch in self._surplus(reading):
                self._ways[catch].add(())
            self._courses |= reading.courses
        for key, earlier in [*self._unsure.items()]:
            if not self._unexplained(earlier):
                self._accept(self._unsure.pop(key))
        for catch in set(reading.caught).difference(self._unexplained(reading), *self._unsure):
            self._episodes_left.pop(catch, None)

    def _follow(
        self,
        stack: Stack,
        reading: Reading,
        loaded: Mapping[str, Loaded | None],
        functions: Mapping[str, Sequence[Json]],
    ) -> tuple[Way, Place | None]:
        """Down to the `catch` block that gets the error, or to an async function."""
        way: Way = ()
        for name, line, column in stack:
            script, is_library = loaded.get(name) or (None, True)
            if not script or (offset := script.offset_of(line, column)) is None:
                continue
            if is_library or not script.is_own(offset):
                start, is_last = (
                    _catch_after(script, offset, reading, functions.get(name, ())),
                    False,
                )
            else:
                way += ((script, offset),)
                spot = self._spot(way[-1])
                start, is_last = spot.catch, spot.is_async
            if start is not None:
                return way, (script, start)
            if is_last:
                break
        return way, None

    def _spot(self, place: Place) -> Spot:
        return self._spots.setdefault(place, Spot(*place))

    async def _listen(self, session: CDPSession) -> None:
        """For as long as there is something to explain."""

        async def on_pause(event: Json) -> None:
            with suppress(Error):
                if event["reason"] in ("exception", "promiseRejection"):
                    places = (frame["location"] for frame in event["callFrames"])
                    self._stacks.append(
                        tuple((p["scriptId"], p["lineNumber"], p["columnNumber"]) for p in places)
                    )
                if len(self._stacks) == _MOST_PAUSES:
                    await session.send("Debugger.setPauseOnExceptions", {"state": "none"})
                await session.send("Debugger.resume")

        was_listening, self._is_listening = self._is_listening, bool(self._episodes_left)
        if self._is_listening and not self._is_debugging:
            self._is_debugging = True
            session.on("Debugger.paused", on_pause)
            await session.send("Debugger.enable")
        if self._is_listening or was_listening:
            state = "all" if self._is_listening else "none"
            await session.send("Debugger.setPauseOnExceptions", {"state": state})


def _courses(
    loaded: Mapping[str, Loaded | None], functions: Mapping[str, Sequence[Json]]
) -> Iterator[Course]:
    for name, listed in functions.items():
        if not (each := loaded[name]) or each.is_library:
            continue
        for whole, *blocks in (function["ranges"] for function in listed):
            if whole["count"] and each.script.is_own(whole["startOffset"]):
                idle = (block for block in blocks if not block["count"])
                edges = (block[edge] for block in idle for edge in ("startOffset", "endOffset"))
                yield each.script, whole["startOffset"], tuple(edges)


def _catch_after(
    script: Script, offset: int, reading: Reading, functions: Sequence[Json]
) -> int | None:
    """In a library, which is not parsed: the next one in the same function that has run."""
    later = sorted(start for each, start in reading.caught if each is script and start > offset)
    function = function_at(offset, functions) if later else None
    return next((start for start in later if function_at(start, functions) == function), None)
