"""Plays a page whose scene cannot be read: presses along rays, more densely where new code runs.

The directions around the player's head are cut into patches, which stand in for entities. A use
of one depends only on the uses since the last load, so a plan of them replays exactly.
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
Cast = Callable[[list[Point]], Awaitable[Reading]]
"""Presses along each direction, and tells what code ran meanwhile."""

NOTE = "The page's scene cannot be read, so it is swept with rays from where the player starts."

_WIDTH, _HEIGHT = 45, 36
_SPACING = 4.0
_SECONDS_A_RAY = 3 / 60
_FINEST_SPACING = _SPACING / 8
_MOST_CLOSER_LOOKS = 4
_RARE = 1 / 4
_AWAY = 1.0
# Each use lays its rays between those of the earlier ones. Sixteen uses fill a grid of 1 degree.
_HALVES = ((0, 0), (1, 1), (1, 0), (0, 1))
_SHIFTS = [(a / 2 + c / 4, b / 2 + d / 4) for (c, d), (a, b) in product(_HALVES, _HALVES)]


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

    def rays(self, shift: tuple[float, float]) -> list[Point]:
        width, height = _WIDTH * self.scale, _HEIGHT * self.scale
        nearest_to_level = math.radians(max(0, abs(self.pitch) - height / 2))
        columns = math.ceil(_WIDTH * math.cos(nearest_to_level) / _SPACING)
        rows = math.ceil(_HEIGHT / _SPACING)
        return [
            direction(
                self.yaw + width * ((column + shift[0] + 1 / 8) / columns - 1 / 2),
                self.pitch + height * ((row + shift[1] + 1 / 8) / rows - 1 / 2),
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
        x, y, z = (round(_AWAY * part, 3) for part in direction(self.yaw, self.pitch))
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
    for patch in (Patch(yaw, pitch) for yaw in range(_WIDTH - 180, 181, _WIDTH))
}


class Soundings:
    """What the sweeps of all loads have reached."""

    def __init__(self) -> None:
        self.is_needed = False
        self.swept: set[str] = set()
        self.reached: dict[Statement, Counter[str]] = defaultdict(Counter)
        """With the number of times that each patch led to it."""

    def doubts(self) -> list[str]:
        """What runs wherever a ray goes, or once only as a timer does, shows no hit."""
        was_hit = any(
            len(patches) <= _RARE * len(self.swept) and max(patches.values()) > 1
            for patches in self.reached.values()
        )
        if was_hit or not self.is_needed:
            return []
        return ["The rays reached no code of the app that shows a hit, so nothing was tested."]


class Sweep:
    """Of one load."""

    def __init__(self, cast: Cast, soundings: Soundings, start: Reading) -> None:
        self._cast = cast
        self._soundings = soundings
        self._at_start = start.statements()
        self._known = set(self._at_start)
        self._uses: Counter[str] = Counter()
        self._novelty = self._rays = 0
        soundings.is_needed = True

    def first_report(self, report: Json) -> Json:
        records = [patch.record() for patch in PATCHES.values()]
        return {**report, "changed": records, "seen": [*PATCHES], "notes": [NOTE]}

    async def use(self, name: str) -> Json:
        """Returns what there is to add to the probe's report."""
        shift = _SHIFTS[self._uses[name] % len(_SHIFTS)]
        self._uses[name] += 1
        self._novelty = self._rays = 0
        earlier = set(self._known)
        pending = deque(
            [PATCHES[name]] if await self._sweep(PATCHES[name], shift, name) - earlier else []
        )
        for _ in range(_MOST_CLOSER_LOOKS):
            if not pending:
                break
            quarters = pending.popleft().quarters()
            news = [await self._sweep(quarter, shift, name) - earlier for quarter in quarters]
            # What all four quarters reach does not tell where to look closer.
            everywhere = set.intersection(*news)
            pending += (
                quarter
                for quarter, new in zip(quarters, news, strict=True)
                if new - everywhere and quarter.scale * _SPACING > _FINEST_SPACING
            )
        return {"used": [name], "novelty": self._novelty, "overtime": self._rays * _SECONDS_A_RAY}

    async def _sweep(self, patch: Patch, shift: tuple[float, float], name: str) -> set[Statement]:
        rays = patch.rays(shift)
        reading = await self._cast(rays)
        self._rays += len(rays)
        self._novelty += reading.novelty
        statements = reading.statements()
        self._known |= statements
        self._soundings.swept.add(name)
        for statement in statements - self._at_start:
            self._soundings.reached[statement][name] += 1
        return statements
