"""The parts of a map that a player knows on sight: doors, switches, lifts, pads and slime."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import networkx as nx

from playprobe.core.entity import Affordance, Entity, Value
from playprobe.worlds.doom.chart import METRE, NO_SECTOR, STEP_UP, Chart, Line, Spot, box_over
from playprobe.worlds.doom.footing import is_portal
from playprobe.worlds.doom.ground import Ground, unlocks
from playprobe.worlds.doom.specials import Does

_STANDS_OUT = 12
_TALL = 48
# Below what is stepped over, a box tolls nothing; above it, the kerb would be tolled too.
_SLIME_DEPTH = 12
_PROBES_APART = 48
_USABLE = frozenset({Affordance.SELECTABLE, Affordance.CLOSE})


@dataclass(eq=False)
class Fixture:
    kind: str
    number: int
    sector: int
    """The one whose floor it stands on."""
    outline: list[Spot]
    probes: list[tuple[Spot, int]]
    """It is in sight if one of these spots is. Each comes with its sector."""
    affordances: frozenset[Affordance]
    handles: list[Line] = field(default_factory=list)
    disguised: bool = False
    """Whether it passes for a wall or a floor until it moves."""

    @property
    def id(self) -> str:
        return f"{self.kind}{self.number}"

    def has_moved(self, chart: Chart, ground: Ground) -> bool:
        (floors, ceilings), built = ground.heights, chart.sectors[self.sector]
        return bool((floors[self.sector], ceilings[self.sector]) != (built.floor, built.ceiling))

    def entity(self, ground: Ground, keys: Collection[str]) -> Entity:
        floor, ceiling = (float(each[self.sector]) for each in ground.heights)
        properties: dict[str, Value] = {}
        affordances, top = self.affordances, floor + _TALL
        if self.kind == "door":
            properties = {"open": ceiling > floor, "gap": (ceiling - floor) / METRE}
        elif self.kind == "lift":
            properties = {"lowered": floor < ground.lifts[self.sector].top}
            floor, top = floor - STEP_UP, floor
        elif self.kind == "slime":
            top = floor + _SLIME_DEPTH
        if self.handles and not any(unlocks(keys, line) for line in self.handles):
            affordances -= {Affordance.YIELDS}
        if any(line.special and line.special.lock for line in self.handles):
            properties["locked"] = not any(unlocks(keys, line) for line in self.handles)
        return Entity(
            self.id, self.kind, box_over(self.outline, floor, top), affordances, properties
        )


def find_fixtures(chart: Chart, ground: Ground, secrets: bool) -> list[Fixture]:
    doors = list(_doors(chart, ground))
    taken = {line for door in doors for line in door.handles}
    used = [
        line
        for line in chart.lines
        if line.special and line.special.used and line not in taken and (secrets or not line.secret)
    ]
    return [
        *doors,
        *_lifts(chart, ground),
        *(_switch(lines, ground) for lines in _joined(used)),
        *map(_portal, _joined(list(filter(is_portal, chart.lines)))),
        *_slime(chart, ground),
    ]


def _doors(chart: Chart, ground: Ground) -> Iterator[Fixture]:
    for sector in chart.moved_by(Does.DOOR):
        if sector in ground.lifts:
            continue
        handles, borders = ground.handles.get(sector, []), chart.borders[sector]
        faces = [line for line in borders if line.back != NO_SECTOR]
        yield Fixture(
            "door",
            sector,
            sector,
            [*chart.corners(sector), *_outline(handles, _STANDS_OUT)],
            _probes(faces, both_sides=True),
            frozenset({Affordance.OPENS, *(_USABLE | {Affordance.YIELDS} if handles else ())}),
            handles,
            disguised=not (handles or any(f.looks_like_a_door and not f.secret for f in faces)),
        )


def _lifts(chart: Chart, ground: Ground) -> Iterator[Fixture]:
    for sector in ground.lifts:
        probes = _probes(
            [line for line in chart.borders[sector] if line.back != NO_SECTOR], both_sides=True
        )
        yields, disguised = frozenset({Affordance.YIELDS}), sector not in ground.handles
        yield Fixture("lift", sector, sector, chart.corners(sector), probes, yields, [], disguised)


def _switch(lines: list[Line], ground: Ground) -> Fixture:
    first = lines[0]
    assert first.special
    kind, affordances = "switch", _USABLE | {Affordance.CONTROL}
    if first.special.does is Does.EXIT:
        kind, affordances = "exit", affordances | {Affordance.ENDS}
    elif any(line in ground.handles.get(line.back, ()) for line in lines):
        affordances |= {Affordance.YIELDS}
    outline = _outline(lines, 0) + _outline(lines, _STANDS_OUT)
    return Fixture(kind, first.number, first.front, outline, _probes(lines), affordances, lines)


def _portal(lines: list[Line]) -> Fixture:
    first = lines[0]
    is_exit = first.special and first.special.does is Does.EXIT
    affordances = {Affordance.PORTAL, *([Affordance.ENDS] if is_exit else [])}
    outline = _outline(lines, 0) + _outline(lines, -_STANDS_OUT)
    probes = _probes(lines, both_sides=bool(is_exit))
    kind = "exit" if is_exit else "teleporter"
    return Fixture(kind, first.number, first.front, outline, probes, frozenset(affordances))


def _slime(chart: Chart, ground: Ground) -> Iterator[Fixture]:
    footing = ground.footing
    for number, sector in enumerate(chart.sectors):
        if sector.harms and (spots := footing.spots[footing.sectors == number].tolist()):
            probes = [((x, y), number) for x, y in spots[::3]]
            hurts = frozenset({Affordance.HURTS})
            yield Fixture("slime", number, number, chart.corners(number), probes, hurts)


def _joined(lines: list[Line]) -> list[list[Line]]:
    """Lines that touch and do the same are one thing."""
    meeting: dict[object, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        for corner in (line.start, line.end):
            meeting[corner, line.special].append(index)
    graph: nx.Graph[int] = nx.Graph()
    for indices in meeting.values():
        nx.add_path(graph, indices)
    groups = sorted(map(sorted, nx.connected_components(graph)))
    return [[lines[index] for index in group] for group in groups]


def _outline(lines: list[Line], ahead: float) -> list[Spot]:
    return [line.at(share, ahead) for line in lines for share in (0, 1)]


def _probes(lines: list[Line], *, both_sides: bool = False) -> list[tuple[Spot, int]]:
    return [
        (line.at((index + 0.5) / count, ahead), sector)
        for line in lines
        for count in [int(line.length // _PROBES_APART) + 1]
        for index in range(count)
        for ahead, sector in [(4, line.front), (-4, line.back)][: 1 + both_sides]
    ]
