"""Which links of a level any player could ever confirm, worked out from the ground truth.

A door is its initial state XOR the presses of its buttons. So a link can be told from every other
wiring only if the button alone is a sum of the press patterns at which the door can be seen.
This visits every state that a player can get into and collects those patterns.
"""

import math
from collections import defaultdict, deque
from itertools import count
from typing import NamedTuple

from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.rooms import Rooms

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
    rooms = Rooms(layout, LabOptions().view_distance)
    at_hand = {t.id: rooms.around(t.cell, REACH) for t in layout.fixtures if t.kind == "button"}
    start = layout.start()
    feet = next(iter(start.players.values())).feet
    first = rooms.of[layout.floorplan.place_at(feet)], 1, frozenset(start.active)
    patterns, ever_reached, ever_opened, seen_open = defaultdict(list), set(), set(), set()
    pending, seen = deque([first]), {first[:2]}
    for visited in count():
        if not pending or visited >= limit:
            break
        room, pressed, opened = pending.popleft()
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
                    pending.append((there, pressed ^ bit[button], opened ^ flipped))
    return Truth(
        links={(b, door) for b, door in links if not reduced(bit[b], patterns[door])},
        usable={button for button in at_hand if at_hand[button] & ever_reached},
        opened=ever_opened,
        seen_open=seen_open,
        complete=not pending,
    )


def reduced(vector, basis):
    for row in basis:
        vector = min(vector, vector ^ row)
    return vector
