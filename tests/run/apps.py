"""Apps whose buttons, bugs and code coverage are made to order."""

from dataclasses import replace

from playprobe.core.incident import Fault, Kind
from tests.toy import Corridor, thing


class App(Corridor):
    """Buttons along the corridor, of which one may throw. A clock may tick beside them."""

    def __init__(self, buttons=3, throws=-1, deaf=False, noisy=False):
        super().__init__()
        self.spots = {f"b{number}": (number * 4 + 1) % 10 for number in range(buttons)}
        self.throws, self.deaf, self.noisy, self.ran = f"b{throws}", deaf, noisy, set()

    def reset(self, seed):
        super().reset(seed)
        self.things = {name: thing(name, x, on=False) for name, x in self.spots.items()}

    def step(self, actions):
        if self.noisy:
            self.things["press"] = thing("press", 5, time=self.steps)
        return super().step(actions)

    def use(self, name):
        self.used = (name,)
        if name in self.spots and not self.deaf:
            self.ran.add(name)
            self.things[name] = thing(name, self.spots[name], on=True)
        return [Fault(Kind.EXCEPTION, name, "Boom")] if name == self.throws else []

    def observe(self, agent):
        now = super().observe(agent)
        return replace(now, ready=tuple(name for name in now.ready if name in self.spots))


class Measured(App):
    def __init__(self, buttons=3, dead_lines=0):
        super().__init__(buttons)
        self.dead = dict.fromkeys(map(str, range(dead_lines)), False)

    def code_coverage(self):
        return {"lines": {name: name in self.ran for name in self.spots} | self.dead}


class Paired(App):
    """With a second player, and a button that the first cannot reach."""

    traits = replace(App.traits, agents=("player", "mate"))

    def __init__(self):
        super().__init__(buttons=1)
        self.spots["far"] = 30
