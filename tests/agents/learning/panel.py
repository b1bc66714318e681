"""Worlds without a floor to explore, so that an action costs a step."""

from playprobe.core.action import Input, Press
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box
from playprobe.core.incident import Fault, Kind
from playprobe.core.observation import Axis, Controls, Observation, Place
from playprobe.core.world import Traits

HERE = Place((0.0, 0.0, 0.0), ())
BOX = Box.around((0, 1, 0.5), (0.2, 0.2, 0.2))
USABLE = frozenset({Affordance.SELECTABLE})


class Panel:
    """Switches that flip. The second press of the last one says something, if there is a text."""

    traits = Traits(("player",), 0.1, speed=1, radius=0.2, height=1.7, reach=2)

    def __init__(self, switches=2, shows="", prints="", writes="", to="", camera=False):
        self.names = [f"s{number}" for number in range(switches)]
        self.shows, self.prints, self.writes, self.to = shows, prints, writes, to
        self.camera, self.lines = camera, []

    def reset(self, seed):
        self.steps, self.used, self.text = 0, (), "Ready"
        self.presses = dict.fromkeys(self.names, 0)

    def observe(self, agent):
        switches = tuple(
            Entity(name, "switch", BOX, USABLE, {"on": presses % 2 == 1})
            for name, presses in self.presses.items()
        )
        entities = (*switches, Entity("sign", "sign", BOX, properties={"text": self.text}))
        here, ready = HERE.position, tuple(self.names)
        return Observation(self.steps / 10, here, here, entities, (HERE,), None, ready, self.used)

    def step(self, actions):
        action, self.steps = actions["player"], self.steps + 1
        self.used = (action.entity,) if isinstance(action, Press) else ()
        for name in self.used:
            self.presses[name] += 1
            if name == self.names[-1] and self.presses[name] == 2:
                self.say()
        return []

    def say(self):
        self.text = self.shows or self.text
        self.lines.append(self.prints.replace("#", str(self.steps)))
        if self.to:
            with open(self.to, "a") as file:  # noqa: PTH123
                file.write(f"[{self.steps}] {self.writes}\n")

    def logged(self):
        lines, self.lines = self.lines, []
        return lines

    def screenshot(self, agent):
        return b"picture" * self.camera

    def close(self):
        pass


class Dial:
    """It has one raw control, and breaks at 3."""

    traits = Panel.traits

    def reset(self, seed):
        self.steps = self.value = 0

    def observe(self, agent):
        return Observation(
            *(self.steps / 10, HERE.position, None, (), ()),
            properties={"value": self.value},
            controls=Controls(axes=(Axis("turn", -1, 1, whole=True),)),
        )

    def step(self, actions):
        self.steps += 1
        if isinstance(action := actions["player"], Input):
            self.value = max(0, self.value + round(action.values[0]))
        return [Fault(Kind.EXCEPTION, "far", "Too far")] * (self.value == 3)

    def close(self):
        pass
