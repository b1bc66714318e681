"""Levels with one link removed or added, and whether any player could tell, by the ground truth."""

from collections import deque
from typing import NamedTuple

from playprobe.formats.level import parse_level
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.rooms import Rooms
from tests.decidable import REACH


class Mutant(NamedTuple):
    button: str
    door: str
    added: bool
    text: str


class Original:
    def __init__(self, text):
        self.text = text
        level = parse_level(text, "level.csv")
        self.layout = layout = Layout(level)
        self.links = sorted(set(level.links))
        self.doors = [thing.id for thing in layout.fixtures if thing.kind == "door"]
        self.rooms = Rooms(layout, LabOptions().view_distance)
        buttons = [thing for thing in layout.fixtures if thing.kind == "button"]
        self.buttons = {thing.id: thing.cell for thing in buttons}
        # A button can be pressed through a wall, but only by a player who has seen it.
        self.at_hand, reached = {}, set()
        while news := set().union(*(reach for reach, _, _ in self.states())) - reached:
            reached |= news
            self.at_hand = {
                name: self.rooms.around(cell, REACH)
                for name, cell in self.buttons.items()
                if self.rooms.around(cell, 0.5) & reached
            }

    def mutants(self):
        return [self.mutant(button, door) for button in self.buttons for door in self.doors]

    def mutant(self, button, door):
        links = sorted({*self.links} ^ {(button, door)})
        table = "".join(f"{source},{target}\n" for source, target in links)
        text = table + self.text[self.text.index("|") :]
        return Mutant(button, door, (button, door) not in self.links, text)

    def shows(self, mutant):
        """Whether the door can be seen after an odd number of presses of the button."""
        return any(
            odd and self.rooms.shows(mutant.door, reach, opened)
            for reach, opened, odd in self.states(mutant.button)
        )

    def states(self, counted=None):
        """The rooms in reach, the open doors, and whether a button's presses are odd."""
        start = self.layout.start()
        feet = next(iter(start.players.values())).feet
        first = self.rooms.of[self.layout.floorplan.place_at(feet)], frozenset(start.active), False
        pending, seen = deque([first]), {first}
        while pending:
            room, opened, odd = pending.popleft()
            yield (reach := self.rooms.reach(room, opened)), opened, odd
            for button, rooms in self.at_hand.items():
                flipped = {d for source, d in self.links if source == button and d in self.doors}
                after = {(r, opened ^ flipped, odd ^ (button == counted)) for r in rooms & reach}
                pending += after - seen
                seen |= after
