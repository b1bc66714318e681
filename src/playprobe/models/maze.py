"""The model of rooms, doors and buttons, as iv4XR's report on test agents builds it in 4.1.

Each button, each flag and each side of a door is a state, and each door is a variable. A transition
walks within a room, crosses an open door, or presses a button, which flips its doors.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.models.efsm import Model, State, Transition, Variable
from playprobe.models.terms import written
from playprobe.models.validity import MOST_STEPS


class Site(NamedTuple):
    entity: str
    kind: Literal["button", "flag", "agent", "-", "+"]
    """A sign is a side of a door."""
    room: int
    position: Point | None = None

    @property
    def is_side(self) -> bool:
        return self.kind in ("-", "+")

    @property
    def id(self) -> str:
        return self.entity + self.kind if self.is_side else self.entity


@dataclass
class Maze:
    name: str
    start: str
    sites: list[Site]
    doors: dict[str, bool]
    """Whether each starts open."""
    links: list[tuple[str, str]]
    """Button and door, once for each flip."""
    crossings: dict[tuple[str, str], list[str]]
    """From one site to another: the doors between them."""
    drops: dict[int, set[int]] = field(default_factory=dict)
    """By room: the others that it leads to with no door and no way back."""
    left_out: list[str] = field(default_factory=list)


def model_of_maze(maze: Maze) -> Model:
    return Model(
        name=maze.name,
        start=maze.start,
        states=[
            State(id=site.id, position=site.position, shows=[site.entity] * site.is_side)
            for site in maze.sites
        ],
        variables={
            _variable(door): Variable(type="boolean", initial=is_open, entity=door, property="open")
            for door, is_open in maze.doors.items()
        },
        transitions=[*_presses(maze), *_walks(maze)],
        left_out=maze.left_out,
    )


def _presses(maze: Maze) -> Iterator[Transition]:
    flipped = defaultdict(list)
    for (button, door), count in Counter(maze.links).items():
        if count % 2:
            flipped[button].append(_variable(door))
    for site in maze.sites:
        if site.kind == "button":
            near = {"near": list(site.position)} if site.position else {}
            yield Transition(
                id=f"toggle:{site.id}",
                source=site.id,
                target=site.id,
                effects={name: f"not {written(name)}" for name in flipped[site.entity]},
                calls=[{"skill": "use", "entity": site.entity, **near}],
            )


def _walks(maze: Maze) -> Iterator[Transition]:
    by_id, rooms = {site.id: site for site in maze.sites}, defaultdict(list)
    for site in maze.sites:
        rooms[site.room].append(site)
    ends = {
        room: [end for each in (room, *sorted(maze.drops.get(room, ()))) for end in rooms[each]]
        for room in list(rooms)
    }
    if sum(len(ends[site.room]) for site in maze.sites) > MOST_STEPS:
        raise InputError(
            f"{maze.name}: its rooms hold so many buttons, flags and doors that the walks between "
            f"them are over the limit of {MOST_STEPS:,} transitions."
        )
    for site in maze.sites:
        for end in ends[site.room]:
            if end is not site and (site.id, end.id) not in maze.crossings:
                yield _walk(site, end, [])
    for (source, target), doors in maze.crossings.items():
        yield _walk(by_id[source], by_id[target], doors)


def _walk(source: Site, target: Site, doors: list[str]) -> Transition:
    return Transition(
        id=f"{source.id}>{target.id}",
        source=source.id,
        target=target.id,
        guard=" and ".join(written(_variable(door)) for door in doors) or "true",
        calls=[{"skill": "go_to", "position": list(target.position)}] if target.position else [],
    )


def _variable(door: str) -> str:
    return re.sub(r"[`\n]", "_", door) + ".open"
