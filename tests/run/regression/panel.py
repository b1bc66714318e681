"""Three switches that count a score and turn a lamp on and off, with changes to order."""

from dataclasses import replace

from playprobe.core.action import Bring, Grab, Release
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box
from tests.toy import Corridor, thing


class Panel(Corridor):
    def __init__(self, change=""):
        super().__init__()
        self.change = change

    def reset(self, seed):
        super().reset(seed)
        self.dark = "navy" if self.change == "theme" else f"grey{seed}"
        self.show("score", text="0")
        self.show("lamp", colour=self.dark)

    def show(self, name, **properties):
        self.things[name] = replace(thing(name, 12, **properties), affordances=frozenset())

    def use(self, name):
        incidents = super().use(name)
        if name == "red" and self.change != "plus":
            self.show("score", text=str(self.history.count("red") % 3))
        if (name, self.change) == ("blue", "guarded") and "green" not in self.history:
            self.show("score", text="bonus")
        if name == "green" or (name, self.change) == ("red", "crossed"):
            self.show("lamp", colour="white")
        if name == "blue" and self.change != "off":
            self.show("lamp", colour=self.dark)
        return incidents


class Shelf(Corridor):
    """With a vase to carry about, and a note that green brings out."""

    def reset(self, seed):
        super().reset(seed)
        self.holding = None
        self.things["vase"] = replace(
            thing("vase", 2), affordances=frozenset({Affordance.SELECTABLE, Affordance.GRABBABLE})
        )
        if self.bug == "high":
            self.put("blue", (7, 5, 1))

    def use(self, name):
        if name == "green" and self.bug != "mute":
            self.things["note"] = replace(thing("note", 5), affordances=frozenset())
        return super().use(name)

    def put(self, name, centre):
        self.things[name] = replace(self.things[name], box=Box.around(centre, (0.2, 0.2, 0.2)))

    def observe(self, agent):
        return replace(super().observe(agent), holding=self.holding)

    def step(self, actions):
        incidents = super().step(actions)
        match actions["player"]:
            case Grab(entity="vase"):
                self.holding, self.used = "vase", ("vase",)
            case Bring(towards=point) if self.holding:
                self.put("vase", point)
            case Release():
                self.holding = None
        return incidents


class KnownShelf(Shelf):
    """Its ground truth has the note also while it is hidden."""

    def truth(self):
        note = replace(thing("note", 5), affordances=frozenset())
        return tuple(({"note": note} | self.things).values())
