"""Which links of a level any player could ever confirm, worked out from the ground truth.

A door is its initial state XOR the presses of its buttons. So a link can be told from every other
wiring only if the button alone is a sum of the press patterns at which the door can be seen.
This visits every state that a player can get into and collects those patterns.
"""

import math
from collections import defaultdict, deque
from functools import cache
from itertools import count
from typing import NamedTuple

from playprobe.core.geometry import Box
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.shapes import HEIGHT
from playprobe.worlds.lab.vision import Vision

REACH = 1.5


class Truth(NamedTuple):
    links: set
    """The button-door links that can be confirmed."""
    usable: set
    opened: set
    seen_open: set
    complete: bool
    """Whether every state was visited."""


def search_all_states(level, limit=math.inf):
    layout = Layout(level)
    doors = [thing.id for thing in layout.fixtures if thing.kind == "door"]
    links = {link for link in layout.blueprint().links if link[1] in doors}
    bit = {button: 2 << n for n, button in enumerate(sorted({button for button, _ in links}))}
    rooms = Rooms(layout, doors)
    at_hand = {t.id: rooms.around(t.cell, REACH) for t in layout.fixtures if t.kind == "button"}
    start = layout.start()
    feet = next(iter(start.players.values())).feet
    first = rooms.of[layout.floorplan.place_at(feet)], 1, frozenset(start.active)
    patterns, ever_reached, ever_opened, seen_open = defaultdict(list), set(), set(), set()
    todo, seen = deque([first]), {first[:2]}
    for visited in count():
        if not todo or visited >= limit:
            break
        room, pressed, opened = todo.popleft()
        reach = rooms.reach(room, opened)
        ever_reached |= reach
        ever_opened |= opened
        seen_open |= {door for door in opened - seen_open if rooms.shows(door, reach, opened)}
        for door in doors:
            if (new := reduced(pressed, patterns[door])) and rooms.shows(door, reach, opened):
                patterns[door].append(new)
        for button in bit:
            for there in at_hand[button] & reach:
                if (there, pressed ^ bit[button]) not in seen:
                    seen.add((there, pressed ^ bit[button]))
                    flipped = {door for source, door in links if source == button}
                    todo.append((there, pressed ^ bit[button], opened ^ flipped))
    return Truth(
        links={(b, door) for b, door in links if not reduced(bit[b], patterns[door])},
        usable={button for button in at_hand if at_hand[button] & ever_reached},
        opened=ever_opened,
        seen_open=seen_open,
        complete=not todo,
    )


def reduced(vector, basis):
    for row in basis:
        vector = min(vector, vector ^ row)
    return vector


class Rooms:
    def __init__(self, layout, doors):
        self.layout, places = layout, layout.floorplan.places
        view_distance = LabOptions().view_distance
        vision = Vision(layout.structure, layout.fixtures, list(places.values()), view_distance)
        self.view = vision.view
        self.lookouts = {
            door: [p for p in places if math.dist(p, layout.things[door].cell) < view_distance + 2]
            for door in doors
        }
        self.neighbours = {
            door: {d for d in doors if set(self.lookouts[door]) & set(self.lookouts[d])}
            for door in doors
        }
        self.seen_from = cache(self._seen_from)
        barred = defaultdict(set)
        for door in doors:
            (x0, y0, z0), (x1, y1, z1) = layout.boxes[door]
            leaf = Box((x0 - 0.1, y0 - HEIGHT, z0 - 0.1), (x1 + 0.1, y1 - 0.3, z1 + 0.1))
            for place in self.lookouts[door]:
                for end in places[place].exits:
                    if leaf.crosses(place, end):
                        barred[place, end].add(door)
        self.of = {}
        for seed in places:
            todo = [seed]
            while todo:
                if (place := todo.pop()) not in self.of:
                    self.of[place] = seed
                    both_ways = (end for end in places[place].exits if place in places[end].exits)
                    todo += [end for end in both_ways if (place, end) not in barred]
        self.ways = defaultdict(set)
        for place in places:
            for end in places[place].exits:
                self.ways[self.of[place]].add(
                    (self.of[end], frozenset(barred.get((place, end), ())))
                )

    def around(self, point, distance):
        return {room for place, room in self.of.items() if math.dist(place, point) <= distance}

    def reach(self, room, opened):
        reached = [room]
        for room in reached:
            reached += {end for end, doors in self.ways[room] if doors <= opened} - set(reached)
        return set(reached)

    def shows(self, door, reach, opened):
        return bool(reach & self.seen_from(door, opened & self.neighbours[door]))

    def _seen_from(self, door, opened):
        lookouts = self.lookouts[door]
        return {self.of[p] for p in lookouts if door in self.view(p, opened, {}).things}
