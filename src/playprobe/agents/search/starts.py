"""The quickest ways to where a body walks in three dimensions, one for each level."""

from collections.abc import Iterator
from dataclasses import replace

from playprobe.agents.search.archive import Archive, Checkpoint
from playprobe.avatar import Avatar
from playprobe.avatar.start import Start
from playprobe.core.action import Hold
from playprobe.skills.plan import HoldControls


class Starts:
    def __init__(self, avatar: Avatar, archive: Archive[Checkpoint]) -> None:
        self._avatar, self._archive = avatar, archive
        self._first_steps: dict[str, tuple[str, Checkpoint]] = {}
        """By scene: the body, and the way to just before it moved."""

    def note(self, now: Checkpoint) -> None:
        avatar, pose, screen = self._avatar, self._avatar.pose, self._avatar.screen
        if not pose or pose.is_flat or screen.headset:
            return
        if any(control in avatar.handling.movers for control in avatar.moved_by):
            known = self._first_steps.get(screen.scene)
            if known is None or now.ticks < known[1].ticks:
                self._first_steps[screen.scene] = pose.body, replace(now, length=now.length - 1)

    def __iter__(self) -> Iterator[Start]:
        """The level that is soonest entered comes first."""
        steering, entries = self._avatar.steering(), self._archive.entries
        levels = [
            (entries["scene", scene].checkpoint, scene, steering[body], step)
            for scene, (body, step) in self._first_steps.items()
            if body in steering and ("scene", scene) in entries
        ]
        levels.sort(key=lambda level: level[0].ticks)
        for index, (entry, scene, handling, step) in enumerate(levels):
            ways = _holds(entry), _holds(step)
            yield Start(ways=ways, steering=handling, level=scene if index else "")


def _holds(way: Checkpoint) -> tuple[HoldControls, ...]:
    return tuple(HoldControls.of(each) for each in way.actions if isinstance(each, Hold))
