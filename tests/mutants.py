"""Levels with one link removed or added, and whether any player could tell, by the ground truth."""

from collections import deque
from typing import NamedTuple

from playprobe.formats.level import parse_level
from playprobe.worlds.lab.layout import Layout
from tests.decidable import REACH, Rooms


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
        self.rooms = Rooms(layout, self.doors)
        buttons = [thing for thing in layout.fixtures if thing.kind == "button"]
        self.at_hand = {thing.id: self.rooms.around(thing.cell, REACH) for thing in buttons}

    def mutants(self):
        return [self.mutant(button, door) for button in self.at_hand for door in self.doors]

    def mutant(self, button, door):
        links = sorted({*self.links} ^ {(button, door)})
        table = "".join(f"{source},{target}\n" for source, target in links)
        text = table + self.text[self.text.index("|") :]
        return Mutant(button, door, (button, door) not in self.links, text)

    def shows(self, mutant):
        """Whether the door can be seen after an odd number of presses of the button."""
        start = self.layout.start()
        feet = next(iter(start.players.values())).feet
        first = self.rooms.of[self.layout.floorplan.place_at(feet)], frozenset(start.active), False
        todo, seen = deque([first]), {first}
        while todo:
            room, opened, odd = todo.popleft()
            reach = self.rooms.reach(room, opened)
            if odd and self.rooms.shows(mutant.door, reach, opened):
                return True
            for button, rooms in self.at_hand.items():
                flipped = {d for source, d in self.links if source == button and d in self.doors}
                after = {
                    (r, opened ^ flipped, odd ^ (button == mutant.button)) for r in rooms & reach
                }
                todo += after - seen
                seen |= after
        return False
