"""Brings on what befalls a headset: the system menu, a dead controller, leaving and coming back."""

from collections.abc import Generator

from playprobe.agents.search.play import tap
from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.action import Hold
from playprobe.core.headset import (
    ENTER,
    EXIT,
    GRIP,
    LEFT_OFF,
    RIGHT_OFF,
    TRIGGER,
    USE_CONTROLLERS,
    Limb,
)

Course = tuple[tuple[str, ...], ...]
"""What is held, step after step."""

_PUTTING_ALL_DOWN: Course = (LEFT_OFF,), (LEFT_OFF, RIGHT_OFF), (LEFT_OFF, RIGHT_OFF, EXIT)


class SessionEvents(InHeadset):
    def offer(self) -> float:
        headset, courses = self.play.screen.headset, self._courses()
        if headset is None or not courses:
            return 0
        if not headset.is_worn:
            # The way back in may be a button that only a click finds.
            return 16 / (1 + self.tries[ENTER]) ** 2
        # The second time, a hand is busy.
        due = 2 if self.sensed_by("grasp") else 1
        if min(self.tries[course] for course in courses) < due:
            return 16
        return 2 if self.play.is_expendable or USE_CONTROLLERS in headset.events else 0.5

    def moves(self) -> Moves:
        if not self.is_worn:
            yield tap(ENTER, rest=10)
            self.tries[ENTER] = 0 if self.is_worn else self.tries[ENTER] + 1
            return
        course = min(self._courses(), key=lambda each: self.tries[each] + self.rng.random())
        tries = self.tries[course]
        busy = (yield from self._get_busy(is_first=tries == 1)) if tries else ()
        self.tries[course] += 1
        for events in course:
            yield Hold((*busy, *events), ticks=self.rng.choice((3, 20)))
        yield Hold(busy, ticks=6, rest=10)

    def _courses(self) -> list[Course]:
        events = self.play.screen.headset.events if self.play.screen.headset else ()
        can_put_down = set(_PUTTING_ALL_DOWN[-1]) <= set(events)
        return [((event,),) for event in events] + [_PUTTING_ALL_DOWN] * can_put_down

    def _get_busy(self, *, is_first: bool) -> Generator[Hold, None, tuple[str, ...]]:
        """Many apps lose track of what a hand was in the middle of. Returns what it holds."""
        hand, rng = self.any_hand(), self.rng
        button = self.button(hand, rng.choice((TRIGGER, GRIP)))
        if (graspable := self.sensed_by("grasp")) and (is_first or rng.random() < 0.5):
            button, name = self.button(hand, GRIP), rng.choice(graspable).id
            yield pose(Limb(hand, name, touches=True), holding=[button], ticks=6)
            return (button,)
        name = self.next_thing(1)[0].id if self.things else ""
        yield pose(Limb(hand, name, touches=rng.random() < 0.5), holding=[button], ticks=6)
        return (button,)
