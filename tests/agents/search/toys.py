"""Worlds with raw controls, in Python."""

from dataclasses import replace

from playprobe.core.action import Hold, Input
from playprobe.core.entity import Entity
from playprobe.core.geometry import Box
from playprobe.core.observation import Axis, Controls, Observation
from playprobe.core.screen import Pose, Screen, Thing, Widget
from playprobe.core.world import Traits

TRAITS = Traits(("player",), step_seconds=0.1, speed=0, radius=0, height=0, reach=0)
MOVES = {"h": -1, "l": 1, "k": 1j, "j": -1j}


class Lock:
    """Ten right keys in a row jam it. `shown` is where its progress shows."""

    traits = TRAITS

    def __init__(self, shown="properties", alarm: bool = False):
        self.shown, self.alarm, self.best = shown, alarm, 0

    def reset(self, seed):
        self.steps = self.pins = self.new = 0
        self.alive = True

    def observe(self, agent):
        state, shown = {"pins": self.pins}, self.shown
        dial = Entity("dial", "label", Box((0, 0, 0), (1, 1, 1)), properties=state)
        return Observation(
            self.steps / 10,
            position=(self.pins * (shown == "position"), 0, 0),
            place=None,
            entities=(dial,) * (shown == "entity"),
            places=(),
            properties=state if shown == "properties" else {},
            novelty=self.new * (shown == "code"),
            alive=self.alive,
            controls=Controls(axes=(Axis("key", 0, 3, True),)),
        )

    def step(self, actions):
        self.steps, self.new = self.steps + 1, 0
        if self.alive and isinstance(action := actions["player"], Input):
            self.turn(action.values[0])
        return []

    def turn(self, key):
        if self.alarm and self.pins == 0 and key == 0:
            raise ValueError("the alarm rang")
        self.alive = key == (2, 1, 1, 3, 0, 2, 3, 3, 1, 0)[self.pins]
        self.pins += self.alive
        self.new, self.best = int(self.pins > self.best), max(self.best, self.pins)
        if self.pins == 10:
            raise RuntimeError("the last pin jammed")

    def close(self):
        pass


class SavedLock(Lock):
    """A `forgetful` one restores less than it should."""

    def __init__(self, forgetful: bool = False):
        super().__init__()
        self.forgetful = forgetful

    def snapshot(self):
        return self.steps, self.pins

    def restore(self, snapshot):
        self.steps, self.pins = snapshot[0], 0 if self.forgetful else snapshot[1]
        self.alive, self.new = True, 0


class Duel:
    """Twelve hits fell the boss. One key in four hits, another each time, and the rest lose."""

    traits = TRAITS

    def reset(self, seed):
        self.restore((0, 0))

    def snapshot(self):
        return self.ticks, self.hits

    def restore(self, snapshot):
        (self.ticks, self.hits), self.is_lost, self.ran = snapshot, False, {}

    def observe(self, agent):
        screen = Screen(tuple("abcd"), reset_ticks=1000, scene="ring", ran=self.ran)
        screen.unreached, screen.blocks_left = {"boss": 9}, 9
        now = Observation(self.ticks / 60, (0, 0, 0), None, (), (), screen=screen)
        return replace(now, alive=not self.is_lost)

    def step(self, actions):
        hold = each if isinstance(each := actions["player"], Hold) else Hold()
        self.ticks, self.ran = self.ticks + hold.ticks + hold.rest, {}
        if hold.controls == ("abcd"[self.hits * 3 % 4],) and not self.is_lost:
            self.hits += 1
            self.ran = {"boss:7": self.hits}
        else:
            self.is_lost |= bool(hold.controls)
        if self.hits == 12:
            raise KeyError("trophy")
        return []

    def close(self):
        pass


class Beacon:
    """It flashes once, for three ticks, while the player waits."""

    traits = TRAITS

    def reset(self, seed):
        self.ticks = 0

    def observe(self, agent):
        state = {"is_lit": 1000 < self.ticks <= 1003}
        screen = Screen(reset_ticks=1000, scene="sea")
        return Observation(
            self.ticks / 60, (0, 0, 0), None, (), (), properties=state, screen=screen
        )

    def step(self, actions):
        hold = each if isinstance(each := actions["player"], Hold) else Hold()
        self.ticks += hold.ticks + hold.rest
        return []

    def close(self):
        pass


class Arcade:
    """A menu, and a field with a far chest. The bug is a second use of that, or comes late."""

    traits = TRAITS

    def __init__(self, bug="chest"):
        self.bug = bug

    def reset(self, seed):
        self.ticks, self.scene, self.at, self.uses, self.held = 0, "menu", 0j, 0, ()
        self.hold, self.changed = Hold(), {}

    def observe(self, agent):
        screen = Screen((*MOVES, "e", "q", "mouse:left"), reset_ticks=1000, scene=self.scene)
        screen.variables = self.changed
        if self.scene == "menu":
            screen.widgets = (Widget("Menu/Help"), Widget("Menu/Go"))
        else:
            screen.pose = Pose("hero", (self.at.real, self.at.imag, 0), 1, is_flat=True)
            screen.things = (Thing("chest", (70, -45, 0)),)
            screen.focus = (70, -45, 0) if self.hold.watching else None
        return Observation(self.ticks / 60, (0, 0, 0), None, (), (), screen=screen)

    def step(self, actions):
        self.hold = hold = each if isinstance(each := actions["player"], Hold) else Hold()
        self.ticks += hold.ticks + hold.rest
        if self.scene == "menu":
            is_go = hold.at == "Menu/Go" and "mouse:left" in hold.controls
            self.scene = "field" if is_go else "menu"
            return []
        self.at += sum(MOVES.get(control, 0) for control in hold.controls) * hold.ticks / 8
        is_used = "e" in hold.controls and "e" not in self.held and abs(self.at - 70 + 45j) < 1.5
        self.uses += is_used
        self.changed = {"chest.uses": self.uses} if is_used else {}
        self.held = () if hold.rest else hold.controls
        if self.uses == 2 if self.bug == "chest" else self.ticks > 3 * 3600:
            raise KeyError("loot")
        return []

    def close(self):
        pass


class Corridor:
    """A page with a link to itself. The bug is 8 s to the right, and any pause starts it over."""

    traits = TRAITS
    controls = "mouse:left", *(f"key:{key}" for key in ("Up", "Down", "Left", "Right", *"WASD"))

    def __init__(self):
        self.reloads = 0

    def reset(self, seed):
        self.ticks = self.run = 0

    def observe(self, agent):
        screen = Screen(self.controls, reset_ticks=1000, widgets=(Widget("home", "link"),))
        screen.variables = {"hero.metres": self.run // 60}
        return Observation(self.ticks / 60, (0, 0, 0), None, (), (), screen=screen)

    def step(self, actions):
        hold = each if isinstance(each := actions["player"], Hold) else Hold()
        self.ticks += hold.ticks + hold.rest
        self.run = self.run + hold.ticks if "key:Right" in hold.controls and not hold.rest else 0
        self.reloads += hold.at == "home" and "mouse:left" in hold.controls
        if self.reloads > 20:
            raise RuntimeError("reloaded over and over")
        if self.run > 480:
            raise KeyError("the end of the corridor")
        return []

    def close(self):
        pass
