"""The content of `steps.json`: each action of an agent that has abstract states."""

import base64
from typing import Literal

from pydantic import BaseModel

from playprobe.agents.artifacts import Narrates
from playprobe.core.files import MEGABYTE
from playprobe.core.incident import finding_id
from playprobe.core.world import HasScreenshots
from playprobe.session.session import Session

_MOST_PICTURE_BYTES = 3 * MEGABYTE


class Entry(BaseModel):
    episode: int
    seconds: float
    """World time since the run began."""
    source: str
    action: str
    worked: bool | None = None
    target: str | None = None
    findings: list[str] = []
    """The ids of the faults met in it, or in finding out where it led."""
    screenshot: str | None = None
    """A JPEG in Base64."""


class Steps(BaseModel):
    format: Literal[1] = 1
    steps: list[Entry]


class StepLog:
    def __init__(self, session: Session, agent: Narrates) -> None:
        self._session = session
        self._deeds = agent.deeds
        self._entries: list[Entry] = []
        self._pictured = 0
        self._room = _MOST_PICTURE_BYTES

    def note(self) -> None:
        """Take in the last step or reset."""
        session, entries = self._session, self._entries
        for deed in self._deeds[len(entries) :]:
            entries.append(Entry(seconds=session.seconds, **deed._asdict()))
        for name in map(finding_id, session.faults if entries else ()):
            if name not in entries[-1].findings:
                entries[-1].findings.append(name)
        if self._pictured < len(entries) and self._deeds[self._pictured].worked is not None:
            self._shoot(entries[self._pictured])
            self._pictured += 1

    def steps(self) -> Steps:
        pairs = zip(self._entries, self._deeds, strict=False)
        return Steps(steps=[entry.model_copy(update=deed._asdict()) for entry, deed in pairs])

    def _shoot(self, entry: Entry) -> None:
        session, world = self._session, self._session.world
        is_due = self._room > 0 and session.actions and not session.broken
        if is_due and isinstance(world, HasScreenshots):
            picture = world.screenshot(session.agent)
            self._room -= len(picture)
            entry.screenshot = base64.b64encode(picture).decode() or None
