"""What `--reach` says that play must get to: a function, a scene or a condition."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from playprobe.core.action import Detail
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError
from playprobe.session.session import Session
from playprobe.skills.conditions import Condition

_NAME = re.compile(r"\w+|[^=<>!()]+\.(t?scn|html?)|[^=<>!()]+\.(gd|m?js|tsx?|jsx):\w+")


class Target:
    """A name is `FUNCTION`, `FILE:FUNCTION`, or a scene's file with or without its ending."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._name = text.strip().removeprefix("res://")
        try:
            self.condition = None if _NAME.fullmatch(self._name) else Condition(text)
        except InputError as error:
            advice = "Give a function, a scene's file, or a condition such as Score.points > 100."
            raise InputError(f"--reach {error} {advice}") from error
        self.detail = Detail.ENTITIES if self.condition else Detail.POSE

    def is_met(self, session: Session) -> bool:
        if self.condition:
            return bool(self.condition.would_hold(_named(self.condition, session), session.now))
        if (screen := session.now.screen) is None:
            return False
        scenes = (scene.removeprefix("res://") for scene in screen.scene.split(" > "))
        return any(map(self._is_scene, scenes)) or any(map(self.is_function, screen.ran))

    def shortfall(self, session: Session) -> float | None:
        """By how much a numeric condition fails."""
        if self.condition is None:
            return None
        return self.condition.would_fall_short(_named(self.condition, session), session.now)

    def is_function(self, block: str) -> bool:
        """Of a name such as `player.gd:12 die` or `player.gd:12:1 die`."""
        place, _, function = block.rpartition(" ")
        file, _, name = self._name.rpartition(":")
        return bool(place) and function == name and (not file or _ends(place.split(":")[0], file))

    def scripts_among(self, functions: Iterable[str]) -> set[str]:
        return {each.split(":")[0] for each in functions if self.is_function(each)}

    def _is_scene(self, scene: str) -> bool:
        return _ends(scene, self._name) or PurePosixPath(scene).stem == self._name


def _named(condition: Condition, session: Session) -> list[Entity]:
    return [session.entities[name] for name in condition.entities if name in session.entities]


def _ends(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")
