"""Test code for `vending.toml`: a method for each state and transition, in AltWalker's way."""


class Machine:
    """Stands for the system under test."""

    def __init__(self):
        self.credit, self.cans, self.tray = 0, 2, 0

    def press(self):
        if self.credit >= 3 and self.cans:
            self.credit, self.cans, self.tray = self.credit - 3, self.cans - 1, self.tray + 1


class Vending:
    def setUpModel(self):  # noqa: N802 - AltWalker's name
        self.machine = Machine()

    def insert(self, data):
        self.machine.credit += int(data["coin"])

    def buy(self):
        self.machine.press()

    def take(self):
        self.machine.tray -= 1

    def refill(self):
        self.machine.cans = 2

    def idle(self, data):
        assert (self.machine.credit, self.machine.cans) == (int(data["credit"]), int(data["cans"]))

    def serving(self):
        assert self.machine.tray == 1
