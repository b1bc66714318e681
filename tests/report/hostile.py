"""A world whose every text tries to pass for markup, a terminal escape or a command."""

from playprobe.core.action import Press
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box
from playprobe.core.incident import Fault, Kind, Note
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Traits

MARKUP = "</script><img src=x onerror=alert(1)>\"' onclick=x ]]><!-- &amp; {{7*7}} [red]é😀"
TEXT = f"{MARKUP}\x1b[2J\x00\r\u202e\uffff\n::error::forged"
HERE = Place((0.0, 0.0, 0.0), ())


class Hostile:
    traits = Traits((TEXT,), step_seconds=0.1, speed=1, radius=0.2, height=1.7, reach=2)

    def reset(self, seed):
        self.steps, self.on, self.used = 0, False, ()

    def observe(self, agent):
        box, state = Box.around((0, 1, 1), (0.2, 0.2, 0.2)), {TEXT: TEXT * self.on}
        lever = Entity(TEXT, TEXT, box, frozenset({Affordance.SELECTABLE}))
        lamp = Entity(f"{TEXT}2", TEXT, box, properties=state)
        return Observation(
            seconds=self.steps / 10,
            position=HERE.position,
            place=HERE.position,
            entities=(lever, lamp),
            places=(HERE,),
            ready=(TEXT,),
            used=self.used,
            properties=state,
        )

    def step(self, actions):
        self.steps, self.used = self.steps + 1, ()
        if actions[TEXT] != Press(TEXT):
            return []
        self.on, self.used = not self.on, (TEXT,)
        return [Fault(Kind.EXCEPTION, TEXT, TEXT, (TEXT,), detail=TEXT), Note(TEXT)]

    def close(self):
        pass
