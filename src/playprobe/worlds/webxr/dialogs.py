"""`confirm` and `prompt`. One that a hold opens stays open, and is answered by the next press."""

import asyncio
from contextlib import suppress

from playwright.async_api import Dialog, Error

from playprobe.core.avoid import is_avoided
from playprobe.core.screen import LEFT_BUTTON
from playprobe.worlds.webxr.journal import Journal, Json

OK, CANCEL, FIELD = "dialog/OK", "dialog/Cancel", "dialog/Answer"

_ANSWER = "Player"
_LONGEST_MESSAGE = 120
# A page may ask until it gets an answer.
_MOST_REFUSALS = 5


class Dialogs:
    def __init__(self, journal: Journal, avoid: tuple[str, ...]) -> None:
        self.opened = asyncio.Event()
        self.can_wait = False
        """Whether a question may stay open now. Otherwise it is declined."""
        self._journal = journal
        self._avoid = avoid
        self._open: Dialog | None = None
        self._refusals = 0

    def restart(self) -> None:
        self._refusals = 0

    async def on_dialog(self, dialog: Dialog) -> None:
        if dialog.type not in ("confirm", "prompt"):
            await _close(dialog, _ANSWER)
        elif self.can_wait:
            self._open = dialog
            self.opened.set()
        else:
            self._refusals += 1
            self._journal.note(f"The app asked in a dialog: {dialog.message[:_LONGEST_MESSAGE]}")
            gives_in = self._refusals > _MOST_REFUSALS and self._may_accept(dialog)
            await _close(dialog, (dialog.default_value or _ANSWER) if gives_in else None)

    def screen(self) -> Json:
        """As the probe would tell of the open one."""
        assert self._open
        dialog = self._open
        offered = {OK: "button", **({FIELD: "text"} if dialog.type == "prompt" else {})}
        kinds = {**(offered if self._may_accept(dialog) else {}), CANCEL: "button"}
        widgets = [
            {"id": name, "kind": kind, "label": name.partition("/")[2]}
            for name, kind in kinds.items()
        ]
        blank = {"keys": None, "headset": None, "missed": False, "scene": "a dialog"}
        text = dialog.message[:_LONGEST_MESSAGE]
        return {**blank, "controls": [LEFT_BUTTON], "widgets": widgets, "texts": [text]}

    async def answer(self, order: Json) -> bool:
        """Close the open one. Says whether the order was meant for it; any other declines it."""
        assert self._open
        dialog, self._open = self._open, None
        self.opened.clear()
        at, text = order.get("at"), order.get("text")
        is_typed = bool(text) and dialog.type == "prompt"
        is_accepted = (is_typed or at in (OK, FIELD)) and self._may_accept(dialog)
        self.can_wait = is_meant = is_typed or at in (OK, FIELD, CANCEL)
        await _close(dialog, (text or dialog.default_value or _ANSWER) if is_accepted else None)
        return is_meant

    def _may_accept(self, dialog: Dialog) -> bool:
        return not is_avoided(self._avoid, dialog.message)


async def _close(dialog: Dialog, answer: str | None) -> None:
    # The page may be gone by now.
    with suppress(Error):
        await (dialog.dismiss() if answer is None else dialog.accept(answer))
