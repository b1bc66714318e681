"""The file of a guarded site: walls, cameras and patrols, seen from above, in metres."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from playprobe.core.errors import InputError, suggest
from playprobe.core.files import MEGABYTE, read_text
from playprobe.core.options import Options
from playprobe.core.toml import parse_toml

MOST_STEPS = 20_000

Pair = tuple[float, float]
Rectangle = tuple[float, float, float, float]
"""The least x and y, then the greatest."""
_Length = Annotated[float, Field(gt=0, le=10_000)]
_Speed = Annotated[float, Field(ge=0.01, le=50)]
_Angle = Annotated[float, Field(gt=0, le=360)]


class Intruder(Options):
    start: Pair
    speed: _Speed = 1.5


class Target(Options):
    name: str = Field(default="target", min_length=1)
    at: Pair
    radius: _Length = 2.0


class Wall(Options):
    name: str = ""
    start: Pair = Field(alias="from")
    end: Pair = Field(alias="to")

    @property
    def rectangle(self) -> Rectangle:
        (x0, x1), (y0, y1) = map(sorted, zip(self.start, self.end, strict=True))
        return x0, y0, x1, y1


class Camera(Options):
    name: str = ""
    at: Pair
    facing: float = 0.0
    """In degrees, from the x axis towards the y axis."""
    view: _Angle = 360.0
    range: _Length = 20.0


class Guard(Options):
    name: str = ""
    patrol: list[Pair] = Field(min_length=2, max_length=200)
    """Walked in a loop."""
    speed: _Speed = 1.5
    pause: float = Field(default=0.0, ge=0, le=86_400)
    """In seconds, at each point of the patrol."""
    view: _Angle = 220.0
    range: _Length = 20.0

    @property
    def legs(self) -> list[tuple[Pair, Pair]]:
        ends = zip(self.patrol, [*self.patrol[1:], self.patrol[0]], strict=True)
        return [(start, end) for start, end in ends if start != end]


def _numbered(noun: str) -> BeforeValidator:
    def with_names(tables: Any) -> Any:
        if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            return tables
        return [{"name": f"{noun}{n}", **table} for n, table in enumerate(tables, 1)]

    return BeforeValidator(with_names)


class Site(Options):
    format: Literal[1] = 1
    size: tuple[_Length, _Length]
    seconds: float = Field(gt=0)
    """How long the intruder has."""
    step: float = Field(default=1.0, ge=0.01, le=5)
    intruder: Intruder
    target: Target
    walls: Annotated[list[Wall], _numbered("wall")] = Field(default=[], max_length=2000)
    cameras: Annotated[list[Camera], _numbered("camera")] = Field(default=[], max_length=500)
    guards: Annotated[list[Guard], _numbered("guard")] = Field(default=[], max_length=100)


_KEYS = {
    field.alias or name
    for table in (Site, Intruder, Target, Wall, Camera, Guard)
    for name, field in table.model_fields.items()
}


def read_site(path: Path) -> Site:
    table = _in_lower_case(parse_toml(read_text(path, limit=MEGABYTE), path))
    if isinstance(version := table.get("format"), int) and version > 1:
        raise InputError(f"{path}: format {version} is newer than this Playprobe. Upgrade it.")
    try:
        site = Site.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{path}: {_explain(error)}") from error
    if problem := next(_problems(site), None):
        raise InputError(f"{path}: {problem}")
    return site


def crosses(rectangle: Rectangle, start: Pair, end: Pair) -> bool:
    """Whether a segment passes through the inside. `Box.crosses` is too slow for every step."""
    x0, y0, x1, y1 = rectangle
    (ax, ay), (bx, by) = start, end
    if (ax <= x0 >= bx) or (ax >= x1 <= bx) or (ay <= y0 >= by) or (ay >= y1 <= by):
        return False
    dx, dy = bx - ax, by - ay
    off_centre = dx * (y0 + y1 - 2 * ay) - dy * (x0 + x1 - 2 * ax)
    return abs(off_centre) < abs(dx) * (y1 - y0) + abs(dy) * (x1 - x0) or start == end


def _in_lower_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _in_lower_case(each) for key, each in value.items()}
    return [*map(_in_lower_case, value)] if isinstance(value, list) else value


def _explain(error: ValidationError) -> str:
    """An unknown key goes first, since it is often why another is missing."""
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    *within, last = parts = problem["loc"]
    place = "".join(f" no. {p + 1}" if isinstance(p, int) else f", {p}" for p in parts)[2:]
    if problem["type"] == "extra_forbidden":
        return f"{place}: there is no such key here.{suggest(str(last), _KEYS - {last})}"
    if problem["type"] == "missing":
        return f"{place} is missing." + " Write both numbers." * (within != [] and last in (0, 1))
    return f"{place}: {problem['msg']}, not {problem['input']!r:.60}."


def _misplaced(site: Site) -> Iterator[str]:
    start, target = site.intruder.start, site.target
    spots = [("the intruder's start", start), (target.name, target.at)]
    spots += [(camera.name, camera.at) for camera in site.cameras]
    spots += [(f"the patrol of {g.name}", point) for g in site.guards for point in g.patrol]
    walls = {wall.name: wall.rectangle for wall in site.walls}
    named: list[Target | Wall | Camera | Guard] = [target, *site.walls, *site.cameras, *site.guards]
    for name, count in Counter(each.name for each in named).items():
        if count > 1 or name in ("", "intruder"):
            yield f"the name '{name}' is empty or taken. Give each thing a name of its own."
    for name, (x0, y0, x1, y1) in walls.items():
        if x0 == x1 or y0 == y1:
            yield f"{name} has no thickness. Give two opposite corners as `from` and `to`."
    for name, (x, y) in spots:
        if not (0 <= x <= site.size[0] and 0 <= y <= site.size[1]):
            yield f"{name} is at [{x:g}, {y:g}], outside the site. Move it, or raise `size`."
        for wall in (wall for wall, box in walls.items() if crosses(box, (x, y), (x, y))):
            yield f"{name} is at [{x:g}, {y:g}], inside {wall}. Move it to the face or beyond."


def _problems(site: Site) -> Iterator[str]:
    """What would make a verdict on the site mean nothing."""
    yield from _misplaced(site)
    start, target = site.intruder.start, site.target
    walls = {wall.name: wall.rectangle for wall in site.walls}
    for guard in site.guards:
        if not guard.legs:
            yield f"the patrol of {guard.name} goes nowhere. Make it a camera."
        for leg in guard.legs:
            for wall in (wall for wall, box in walls.items() if crosses(box, *leg)):
                way = f"from {[*leg[0]]} to {[*leg[1]]}"
                yield f"{guard.name} walks through {wall} {way}. Add a point to go round it."
    needed = (math.dist(start, target.at) - target.radius) / site.intruder.speed
    if needed <= 0:
        yield f"the intruder starts at {target.name}. Move one of them."
    if needed > site.seconds:
        yield f"a straight run takes {needed:.0f} s, and `seconds` is {site.seconds:g}. Raise it."
    if site.seconds / site.step > MOST_STEPS:
        yield f"`seconds` is more than the limit of {MOST_STEPS:,} steps. Raise `step`."
