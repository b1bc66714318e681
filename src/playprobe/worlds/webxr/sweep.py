"""Plays a page whose scene cannot be read: presses along rays, more densely where new code runs.

The directions around the player's head are cut into patches, which stand in for entities. Their
rays are fixed, so a plan of uses replays in a fresh browser.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping
from itertools import product
from typing import Any, NamedTuple

from playprobe.core.geometry import Point
from playprobe.worlds.webxr.coverage import Reading, Statement
from playprobe.worlds.webxr.floor import EYE_HEIGHT

Json = Mapping[str, Any]
Cast = Callable[[list[Point]], Awaitable[tuple[Reading, bool]]]
"""Presses along each direction. Tells what code ran meanwhile, and whether there was an error."""

NOTE = "The page's scene cannot be read, so it is swept with rays from where the player starts."

_WIDTH, _HEIGHT = 45, 36
_SECONDS_A_RAY = 3 / 60
_SMALLEST_SCALE = 1 / 8
_MOST_CLOSER_LOOKS = 3
_RARE = 1 / 4


def direction(yaw: float, pitch: float) -> Point:
    """From degrees to the right of straight ahead, and up."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)


class Patch(NamedTuple):
    yaw: float
    pitch: float
    scale: float = 1.0

    @property
    def name(self) -> str:
        across = f"{abs(self.yaw):g}_{'right' if self.yaw > 0 else 'left'}" if self.yaw else "ahead"
        up = f"_{abs(self.pitch):g}_{'up' if self.pitch > 0 else 'down'}" if self.pitch else ""
        return f"rays_{across}{up}"

    def rays(self, degrees: float) -> list[Point]:
        """Staggered rows, so that no disc wider than 1.2 times `degrees` lies between the rays."""
        width, height = _WIDTH * self.scale, _HEIGHT * self.scale
        nearest_to_level = math.radians(max(0, abs(self.pitch) - height / 2))
        columns = math.ceil(width * math.cos(nearest_to_level) / degrees)
        rows = 2 * math.ceil(height / degrees / math.sqrt(3))
        return [
            direction(
                self.yaw + width * ((column + row % 2 / 2) / columns - 1 / 2),
                self.pitch + height * ((row + 1 / 2) / rows - 1 / 2),
            )
            for row, column in product(range(rows), range(columns))
        ]

    def quarters(self) -> list["Patch"]:
        step = self.scale / 4
        return [
            Patch(self.yaw + x * step * _WIDTH, self.pitch + y * step * _HEIGHT, self.scale / 2)
            for y, x in product((-1, 1), repeat=2)
        ]

    def record(self) -> Json:
        """As the probe tells of a thing: a point within arm's reach, so that no walk is needed."""
        x, y, z = (round(part, 3) for part in direction(self.yaw, self.pitch))
        return {
            "id": self.name,
            "kind": "rays",
            "present": True,
            "opaque": False,
            "box": [x, y + EYE_HEIGHT, z] * 2,
            "blocks": False,
            "offer": "guess",
            "looks": {},
            "state": {},
        }


PATCHES = {
    patch.name: patch
    for pitch in (0, -_HEIGHT, _HEIGHT, -2 * _HEIGHT, 2 * _HEIGHT)
    for patch in (Patch(turns * _WIDTH, pitch) for turns in (0, 1, -1, 2, -2, 3, -3, 4))
}
"""Straight ahead first, where a short run is most likely to hit something."""


class Soundings:
    """What the sweeps of all loads have reached, by the quarters of patches."""

    def __init__(self) -> None:
        self.is_needed = False
        self._reached: dict[Statement, Counter[Patch]] = defaultdict(Counter)
        self._swept_after: dict[Patch, set[frozenset[Statement]]] = defaultdict(set)
        self._troubled: set[Patch] = set()

    def note(self, quarter: Patch, ran: set[Statement], known: set[Statement], erred: bool) -> None:
        """`known` is all that has run since the start of this load."""
        self._swept_after[quarter].add(frozenset(known))
        self._troubled.update([quarter] if erred else [])
        for statement in ran:
            self._reached[statement][quarter] += 1

    def is_empty(self, quarter: Patch, known: set[Statement]) -> bool:
        """Whether its rays hit nothing even when the app had done all that it has done now."""
        was_swept = any(known <= then for then in self._swept_after.get(quarter, ()))
        is_hit = quarter in self._troubled or any(quarter in each for each in self._hits())
        return was_swept and not is_hit

    def doubts(self) -> list[str]:
        """What ran only once may have been a timer's doing."""
        if not self.is_needed or any(max(each.values()) > 1 for each in self._hits()):
            return []
        return ["The rays reached no code of the app that shows a hit, so nothing was tested."]

    def _hits(self) -> list[Counter[Patch]]:
        """Code that runs wherever a ray goes shows no hit."""
        most = _RARE * len(self._swept_after)
        return [quarters for quarters in self._reached.values() if len(quarters) <= most]


class Sweep:
    """Of one load."""

    def __init__(self, cast: Cast, degrees: float, soundings: Soundings, start: Reading) -> None:
        self._cast = cast
        self._degrees = degrees
        self._soundings = soundings
        self._at_start = start.statements()
        self._known: set[Statement] = set()
        self._novelty = self._rays = 0
        soundings.is_needed = True

    def first_report(self, report: Json) -> Json:
        records = [patch.record() for patch in PATCHES.values()]
        return {**report, "changed": records, "seen": [*PATCHES], "notes": [NOTE]}

    async def use(self, name: str) -> Json:
        """Returns what there is to add to the probe's report."""
        self._novelty = self._rays = 0
        for quarter in PATCHES[name].quarters():
            if not self._soundings.is_empty(quarter, self._known):
                await self._search(quarter)
        return {"used": [name], "novelty": self._novelty, "overtime": self._rays * _SECONDS_A_RAY}

    async def _search(self, quarter: Patch) -> None:
        """Where code runs that is new to this load, sweep smaller parts with as many rays."""
        earlier = set(self._known)

        async def sweep(part: Patch) -> set[Statement]:
            rays = part.rays(self._degrees * part.scale / quarter.scale)
            reading, erred = await self._cast(rays)
            self._rays += len(rays)
            self._novelty += reading.novelty
            ran = reading.statements() - self._at_start
            self._known |= ran
            self._soundings.note(quarter, ran, self._known, erred)
            return ran - earlier

        pending = deque([quarter] if await sweep(quarter) else [])
        for _ in range(_MOST_CLOSER_LOOKS):
            if not pending:
                break
            parts = pending.popleft().quarters()
            news = [await sweep(part) for part in parts]
            # What all four reach does not tell where to look closer.
            everywhere = set.intersection(*news)
            pending += (
                part
                for part, new in zip(parts, news, strict=True)
                if new - everywhere and part.scale > _SMALLEST_SCALE
            )
