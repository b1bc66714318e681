"""Reads what `probe/raw.gd` reports after a step."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from playprobe.core.entity import Entity, Value
from playprobe.core.geometry import Box, Point
from playprobe.core.screen import Pose, Screen, Thing, Widget
from playprobe.worlds.godot.coverage import CodeCoverage
from playprobe.worlds.godot.openxr import read_headset
from playprobe.worlds.godot.options import GodotOptions

_RESET_TICKS = 3000
"""An engine takes about half a second to start, and then runs some thousand frames a second."""


class Reader:
    """Of one episode."""

    def __init__(self, coverage: CodeCoverage, options: GodotOptions) -> None:
        self.position: Point = 0, 0, 0
        """Of the player on the map. A flat game lies on the floor, in heights of its player."""
        self.properties: Mapping[str, Value] = {}
        self.actions: Sequence[str] = ()
        """All of the input map."""
        self._coverage, self._options = coverage, options
        self._controls: tuple[str, ...] = ()
        self._entities: dict[str, Entity] = {}

    def copy(self) -> "Reader":
        other = copy(self)
        other._entities = dict(self._entities)
        return other

    def screen(self, report: Mapping[str, Any]) -> Screen:
        if "controls" in report:
            self._controls = tuple(c for c in report["controls"] if not self._options.avoids(c))
        self.actions = report.get("actions", self.actions)
        screen = Screen(self._controls, _RESET_TICKS, "missed" in report)
        read_headset(screen, report)
        if "hits" in report:
            screen.ran = self._coverage.read(report["hits"])
        if "scene" in report:
            screen.scene, screen.is_paused = report["scene"], report["paused"]
            screen.pose = self._pose(*report["pose"]) if report["pose"] else None
            screen.focus = _point(report["focus"]) if report["focus"] else None
            screen.way = tuple(map(_point, report.get("way", ())))
        if "widgets" in report:
            self._read_the_rest(screen, report)
        return screen

    def entities(self, report: Mapping[str, Any]) -> tuple[Entity, ...]:
        self.properties = report.get("own", self.properties)
        for name, kind, position, properties in report.get("entities", ()):
            at = _point(position)
            self._entities[name] = Entity(name, kind, Box(at, at), properties=properties)
        for name in report.get("gone", ()):
            self._entities.pop(name, None)
        return tuple(self._entities.values())

    def _read_the_rest(self, screen: Screen, report: Mapping[str, Any]) -> None:
        unreached = self._coverage.unreached
        screen.widgets = tuple(
            Widget(name, kind, label, tuple(scripts))
            for name, kind, label, scripts in report["widgets"]
        )
        screen.things = tuple(
            Thing(name, _point(position), is_body, is_on_screen, tuple(scripts), is_tangible)
            for name, position, is_body, is_on_screen, scripts, is_tangible in report["things"]
        )
        screen.texts, screen.variables = tuple(report["texts"]), report["variables"]
        screen.unreached = {script: unreached[script] for script in report["scripts"]}
        screen.blocks_left = unreached.total()

    def _pose(self, body: str, at: Sequence[Any], size: float, is_flat: bool, *rest: Any) -> Pose:
        *angles, eye, is_grounded = rest
        x, y, _ = position = _point(at)
        self.position = (x / size, 0, -y / size) if is_flat else position
        heading, view, pitch = map(float, angles)
        eye = _point(eye) if eye else None
        return Pose(body, position, size, is_flat, heading, view, pitch, eye, is_grounded)


def _point(numbers: Sequence[Any]) -> Point:
    """What is not finite comes as text."""
    x, y, z = numbers
    return float(x), float(y), float(z)
