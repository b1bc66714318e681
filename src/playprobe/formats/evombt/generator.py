"""Draws rooms, doors and links at random, by the rules of EvoMBT's `LabRecruitsRandomEFSM`."""

import math
from random import Random

from pydantic import Field

from playprobe.core.options import Options
from playprobe.models.maze import Maze, Site

_DOORS_OF_A_ROOM = 3
Door = tuple[int, int]


class Recipe(Options):
    buttons: int = Field(default=5, ge=1, le=500)
    doors: int = Field(default=4, ge=0, le=500)
    flags: int = Field(default=0, ge=0, le=100)
    mean: float = Field(default=1, ge=0, le=20)
    """Of the buttons in a room, beyond the first."""
    seed: int = 123


PRESETS = {
    "default": Recipe(),
    **{
        name: Recipe(buttons=buttons, doors=doors, mean=0.5, seed=325439)
        for name, buttons, doors in (
            ("simple", 5, 4),
            ("medium", 10, 8),
            ("large", 20, 15),
            ("extreme", 40, 28),
            ("impossible", 100, 100),
        )
    },
}


def random_maze(name: str, recipe: Recipe) -> Maze:
    random = Random(recipe.seed)
    buttons = _fill_rooms(recipe, random)
    doors = _join(len(buttons), recipe.doors, random)
    # Rooms that no door was left for are dropped.
    del buttons[len(doors) + 1 :]
    sites = [Site(each, "button", room) for room, held in enumerate(buttons) for each in held]
    sites += [Site(f"gf{n}", "flag", random.randrange(len(buttons))) for n in range(recipe.flags)]
    crossings = {}
    for door, (one, other) in doors.items():
        sites += [Site(door, "-", one), Site(door, "+", other)]
        crossings[f"{door}-", f"{door}+"] = crossings[f"{door}+", f"{door}-"] = [door]
    links = _link(buttons, doors, random)
    return Maze(name, buttons[0][0], sites, dict.fromkeys(doors, False), links, crossings)


def _fill_rooms(recipe: Recipe, random: Random) -> list[list[str]]:
    left, rooms = [f"b{number}" for number in range(recipe.buttons)], []
    while left:
        count = _poisson(recipe.mean, random) + 1
        rooms.append(left[:count])
        del left[:count]
    return rooms


def _poisson(mean: float, random: Random) -> int:
    count, product = 0, random.random()
    while product > math.exp(-mean):
        count, product = count + 1, product * random.random()
    return count


def _join(rooms: int, doors: int, random: Random) -> dict[str, Door]:
    """A tree first. Spare doors join rooms that are not yet neighbours."""
    joined: list[Door] = []
    free = [_DOORS_OF_A_ROOM] * min(rooms, doors + 1)
    while len(joined) < doors:
        if (new := len(joined) + 1) < len(free):
            pairs = [(room, new) for room in range(new) if free[room]]
        else:
            spare, taken = [room for room, left in enumerate(free) if left], set(joined)
            pairs = [(a, b) for a in spare for b in spare if a < b and (a, b) not in taken]
        if not pairs:
            break
        joined.append(random.choice(pairs))
        for room in joined[-1]:
            free[room] -= 1
    return {f"door{number}": door for number, door in enumerate(joined)}


def _link(
    buttons: list[list[str]], doors: dict[str, Door], random: Random
) -> list[tuple[str, str]]:
    """Each door on the shortest way to each room gets a button from the rooms before it."""
    ways: dict[int, list[tuple[int, str]]] = {0: []}
    for room in (reached := [0]):
        for door, ends in doors.items():
            if room in ends and (other := sum(ends) - room) not in ways:
                ways[other] = [*ways[room], (room, door)]
                reached.append(other)
    links = []
    for way in ways.values():
        at_hand: list[str] = []
        for room, door in way:
            at_hand += buttons[room]
            links.append((random.choice(at_hand), door))
    every, linked = [button for room in buttons for button in room], {door for _, door in links}
    links += [(random.choice(every), door) for door in doors if door not in linked]
    return list(dict.fromkeys(links))
