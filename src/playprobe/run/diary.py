"""The content of `steps.json`: each action of an agent that has abstract states."""

import base64
from typing import Literal

from pydantic import BaseModel

from playprobe.agents.learning.keeping import Narrates
from playprobe.core.files import MEGABYTE
from playprobe.core.world import HasScreenshots
from playprobe.run.findings import finding_id
from playprobe.run.stage import Stage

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


class Diary:
    def __init__(self, stage: Stage, agent: Narrates) -> None:
        self._stage = stage
        self._deeds = agent.deeds
        self._entries: list[Entry] = []
        self._pictured = 0
        self._room = _MOST_PICTURE_BYTES

    def note(self) -> None:
        """Take in the last step or reset."""
        stage, entries = self._stage, self._entries
        for deed in self._deeds[len(entries) :]:
            entries.append(Entry(seconds=stage.seconds, **deed._asdict()))
        for name in map(finding_id, stage.faults if entries else ()):
            if name not in entries[-1].findings:
                entries[-1].findings.append(name)
        if self._pictured < len(entries) and self._deeds[self._pictured].worked is not None:
            self._shoot(entries[self._pictured])
            self._pictured += 1

    def steps(self) -> Steps:
        pairs = zip(self._entries, self._deeds, strict=False)
        return Steps(steps=[entry.model_copy(update=deed._asdict()) for entry, deed in pairs])

    def _shoot(self, entry: Entry) -> None:
        stage, world = self._stage, self._stage.world
        is_due = self._room > 0 and stage.actions and not stage.broken
        if is_due and isinstance(world, HasScreenshots):
            picture = world.screenshot(stage.agent)
            self._room -= len(picture)
            entry.screenshot = base64.b64encode(picture).decode() or None
