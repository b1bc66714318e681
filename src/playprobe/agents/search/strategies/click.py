"""Uses the widgets on the screen, the untried ones first."""

import math

from playprobe.agents.search.play import tap
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.agents.search.strategies.typing import any_text
from playprobe.core.action import Detail, Hold
from playprobe.core.screen import LEFT_BUTTON, RIGHT_BUTTON, TOUCH, Widget, type_of

_TICKS_OF_A_FADE = 50


class Click(Strategy):
    def offer(self) -> float:
        play, widgets = self.play, self.play.widgets
        if any(type_of(widget.id) not in play.contexts.tries for widget in widgets):
            return 60
        if any(widget.id not in play.context.tries for widget in widgets):
            return 30 if play.screen.is_paused else 8
        return 2 * bool(widgets)

    def moves(self) -> Moves:
        play, context = self.play, self.play.context
        for _ in range(self.rng.randint(1, 8)):
            if play.context is not context or not (widgets := play.widgets):
                return
            widget = self.rng.choices(widgets, [self._weight(each) for each in widgets])[0]
            is_first = type_of(widget.id) not in play.contexts.tries
            play.contexts.tries[type_of(widget.id)] += 1
            context.tries[widget.id] += 1
            yield from self._use(
                widget, _TICKS_OF_A_FADE if is_first else self.rng.choice((4, 12, 40))
            )

    def _weight(self, widget: Widget) -> float:
        contexts, tries = self.play.contexts, self.play.context.tries[widget.id]
        is_untried = type_of(widget.id) not in contexts.tries
        return contexts.interest(widget.scripts) * (1 + 50 * is_untried) / math.pow(1 + tries, 1.5)

    def _use(self, widget: Widget, rest: int) -> Moves:
        play, rng, name = self.play, self.rng, widget.id
        button = TOUCH if TOUCH in play.screen.controls and rng.random() < 0.3 else LEFT_BUTTON
        if widget.kind == "slider":
            yield Hold((button,), 3, at=name)
            end = rng.choice((0.0, 0.99, play.any_spot()[0]))
            yield Hold((button,), 4, rest=4, at=name, pointer=(end, 0.5))
        elif widget.kind == "list":
            yield tap(button, at=name, pointer=play.any_spot(), rest=rest)
        elif widget.kind == "text":
            yield tap(button, at=name)
            text = any_text(play)
            yield Hold(ticks=len(text), rest=rest, text=text)
        elif rest == _TICKS_OF_A_FADE:
            yield from self._first_press(button, name)
        elif (dice := rng.random()) < 0.1:
            yield tap(button, at=name, rest=1)
            yield tap(button, at=name, rest=rest)
        elif dice < 0.2 and RIGHT_BUTTON in play.screen.controls:
            yield tap(RIGHT_BUTTON, at=name, rest=rest)
        else:
            if dice < 0.3:
                yield Hold(ticks=45, at=name)
            # Its middle may be covered.
            yield tap(button, at=name, pointer=play.any_spot() if dice > 0.5 else None, rest=rest)

    def _first_press(self, button: str, name: str) -> Moves:
        """Where nothing shows at once, as during a fade, a player presses again."""
        before = self.play.screen
        yield tap(button, at=name, rest=3)
        if (self.play.screen.widgets, self.play.screen.texts) == (before.widgets, before.texts):
            yield tap(button, at=name, rest=1, detail=Detail.POSE)
        yield Hold(ticks=_TICKS_OF_A_FADE)
