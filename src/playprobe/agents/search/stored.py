"""The content of `archive.json`: a few plans that between them run the code that was reached."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel

from playprobe.agents.search.archive import Archive, Checkpoint
from playprobe.agents.search.features import CODE
from playprobe.core.action import Action
from playprobe.skills.plan import Call, Do, HoldControls, as_calls

FILE = "archive.json"
MOST_PLANS = 12


class StoredArchive(BaseModel):
    format: Literal[1] = 1
    plans: list[list[Call]]

    @classmethod
    def of(cls, archive: Archive[Checkpoint]) -> "StoredArchive":
        """From each episode, as much as leads to the last block to which it is the cheapest way."""
        by_episode: dict[int, list[Checkpoint]] = defaultdict(list)
        for (group, _), entry in archive.entries.items():
            if group == CODE:
                by_episode[id(entry.checkpoint.episode)].append(entry.checkpoint)
        best = sorted(by_episode.values(), key=lambda each: -sum(1 / (1 + c.picks) for c in each))
        longest = (max(each, key=lambda checkpoint: checkpoint.length) for each in best)
        return cls(plans=[as_calls(each.actions) for each in longest if each.length][:MOST_PLANS])

    def episodes(self) -> list[list[Action]]:
        return [[action for call in plan for action in _actions(call)] for plan in self.plans]


def _actions(call: Call) -> list[Action]:
    if isinstance(call, Do):
        return [call.primitive()] * call.steps
    return [call.primitive()] if isinstance(call, HoldControls) else []
