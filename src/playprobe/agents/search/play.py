"""What the strategies know of the episode under way, and of the game."""

import math
import random
from collections.abc import Sequence
from typing import Any

from playprobe.agents.search.contexts import Context, Contexts, Press
from playprobe.agents.search.risks import Risks
from playprobe.agents.search.weapons import Weapons
from playprobe.avatar import Avatar
from playprobe.avatar.handling import FASTEST
from playprobe.core.action import Detail, Hold
from playprobe.core.observation import Observation
from playprobe.core.screen import LEFT_BUTTON, Screen, Widget, type_of

_TICKS_TO_TAKE_EFFECT = 200


class Play:
    now: Observation

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.avatar = Avatar()
        self.contexts = Contexts()
        self.risks = Risks()
        self.screen = Screen()
        """As last reported in full."""
        self.context = self.contexts.enter(self.screen)
        self.ticks = self.looked_at = self.entered_at = 0
        """In this episode: now, at the last full look, and when the scene began."""
        self.resumed_at = 0
        """When the snapshot was taken from which it started."""
        self.reset_ticks = 0
        """What it costs to start another."""
        self.episodes = 0
        self.gain = 0.0
        """The worth of all features found so far."""
        self.deaths = 0
        """How often the body has gone, or been put back."""
        self.weapons = Weapons()
        self.is_expendable = False
        """Whether the episode is about to be given up, so that nothing is lost by a risk."""
        self._press: tuple[Press, Context, int] | None = None

    def restart(self, ticks: int) -> None:
        self.episodes += 1
        self.ticks = self.resumed_at = ticks
        self.looked_at = self.entered_at = 0
        self._press, self.is_expendable = None, False

    def note(self, hold: Hold | None, now: Observation) -> None:
        """Take in a step of the search or, without a hold, the state after any other."""
        self.now = now
        if (screen := now.screen) is None:
            return
        before = self.avatar.screen
        if hold and not screen.is_paused and self._is_a_setback(screen, hold):
            self.deaths += screen.scene == before.scene or screen.pose is None
        if hold and hold.controls:
            is_setback = not now.alive or self._is_a_setback(screen, hold)
            self.risks.note(self._place, hold.controls, is_setback=is_setback)
            self.weapons.hold(hold.controls)
            if hold.rest and len(hold.controls) == 1:
                self._press = Press(hold.controls[0], hold.at), self.context, self.ticks
        self.avatar.note(hold, screen)
        self.entered_at = self.entered_at if screen.scene == before.scene else self.ticks
        if not now.alive:
            self.risks.fatal.update([type_of(press.widget)] if (press := self._cause()) else ())
        elif hold is None or hold.detail >= Detail.SCREEN:
            self._look(screen)

    def safety(self, control: str) -> float:
        return 1.0 if self.is_expendable else self.risks.safety(self._place, control)

    def some_controls(self, count: int, among: Sequence[str] | None = None) -> tuple[str, ...]:
        """Up to so many, the safer the likelier."""
        choices = self.screen.controls if among is None else among
        weights = [self.safety(control) for control in choices]
        drawn = self.rng.choices(choices, weights, k=count) if choices else []
        return tuple(dict.fromkeys(drawn))

    @property
    def actions(self) -> list[str]:
        """The controls that do not steer the body."""
        handling = self.avatar.handling
        steering = {*handling.movers, *handling.turners, handling.jump}
        return [control for control in self.screen.controls if control not in steering]

    @property
    def widgets(self) -> list[Widget]:
        """Those that can be used without giving up much."""
        context = self.context
        shown = [w for w in self.screen.widgets if not (w.kind == "link" and context.tries[w.id])]
        if self.is_expendable:
            return [each for each in shown if type_of(each.id) not in self.risks.fatal]
        leaving = {
            press.widget for press, to in context.exits.items() if to.value < 0.6 * context.value
        }
        return [each for each in shown if each.id not in leaving and not self._is_too_risky(each)]

    def any_target(self) -> dict[str, Any]:
        """Arguments for a `Hold` that put the pointer on a widget, a thing or any spot."""
        rng, contexts = self.rng, self.contexts
        things = [thing for thing in self.screen.things if thing.is_on_screen]
        for share, choices in ((0.3, self.widgets), (0.5, things)):
            if choices and rng.random() < share:
                weights = [contexts.interest(each.scripts) for each in choices]
                return {"at": rng.choices([each.id for each in choices], weights)[0]}
        return {"pointer": self.any_spot()}

    def any_spot(self) -> tuple[float, float]:
        return round(self.rng.uniform(0.02, 0.98), 2), round(self.rng.uniform(0.02, 0.98), 2)

    @property
    def _place(self) -> object:
        return self.context.key[:3]

    def _is_too_risky(self, widget: Widget) -> bool:
        """A button that may quit is tried once, early in a later episode, when little is lost."""
        is_due = self.episodes > 2 or self.reset_ticks < self.screen.reset_ticks
        is_cheap = is_due and self.ticks - self.resumed_at < self.screen.reset_ticks / 2
        return self.risks.may_quit(widget) and (
            type_of(widget.id) in self.contexts.tries or not is_cheap
        )

    def _is_a_setback(self, after: Screen, hold: Hold) -> bool:
        """A pause, or a leap such as to the start of the level."""
        before = self.avatar.screen
        if after.is_paused and not before.is_paused:
            return True
        if not (before.pose and after.pose):
            return before.pose is not None
        leap = math.dist(before.pose.position, after.pose.position) / after.pose.size
        return leap > max(4, FASTEST * (hold.ticks + hold.rest) / 2) and not self.avatar.only_leaps

    def _cause(self) -> Press | None:
        is_recent = self._press and self.ticks - self._press[2] <= _TICKS_TO_TAKE_EFFECT
        return self._press[0] if self._press and is_recent else None

    def _look(self, screen: Screen) -> None:
        self.screen, self.looked_at = screen, self.ticks
        self.weapons.look(screen.variables, is_aimed=screen.focus is not None)
        self.context = self.contexts.enter(screen)
        if self._press and (press := self._cause()):
            source = self._press[1]
            if source is self.context:
                source.exits.pop(press, None)
            elif press.widget or press.control != LEFT_BUTTON:
                # A fade may pass through other contexts first, so the latest one counts.
                source.exits[press] = self.context


def tap(*controls: str, rest: int = 6, **more: Any) -> Hold:
    return Hold(controls, ticks=3, rest=rest, **more)
