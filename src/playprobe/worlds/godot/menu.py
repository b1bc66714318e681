"""The holds that the option `menu` stands for."""

from collections.abc import Callable, Collection, Iterator

from playprobe.core.action import TICKS_PER_SECOND, Hold
from playprobe.core.errors import InputError, suggest
from playprobe.core.screen import LEFT_BUTTON, Screen, type_of

WAIT = "wait"
"""In place of an input, for a screen that goes away by itself."""

_GLANCE = Hold(ticks=TICKS_PER_SECOND // 4)
_GLANCES_AFTER_A_PRESS = 12
_GLANCES_OF_A_WAIT = 40


def choose(choice: str, look: Callable[[], Screen], actions: Collection[str]) -> Iterator[Hold]:
    """Press a button or an input action, and wait a while for the next scene."""
    screen = look()
    buttons = {name: w.id for w in screen.widgets for name in (leaf(type_of(w.id)), w.label)}
    if button := buttons.get(choice) or buttons.get(leaf(choice)):
        yield Hold((LEFT_BUTTON,), ticks=3, rest=1, at=button)
    elif choice in actions:
        yield Hold((choice,), ticks=3, rest=1)
    elif choice != WAIT:
        labels = ", ".join(widget.label or widget.id for widget in screen.widgets) or "none"
        hint = suggest(choice, [*buttons, *actions]) or f" Its buttons: {labels}."
        raise InputError(f"Option menu: {screen.scene} has no '{choice}'.{hint}")
    for _ in range(_GLANCES_OF_A_WAIT if choice == WAIT else _GLANCES_AFTER_A_PRESS):
        if look().scene == screen.scene:
            yield _GLANCE


def leaf(button: str) -> str:
    return button.removeprefix("button:").rpartition("/")[2]
