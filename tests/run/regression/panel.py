"""Three switches that count a score and turn a lamp on and off, with changes to order."""

from dataclasses import replace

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
