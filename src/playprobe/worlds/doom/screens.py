"""What the search is told. Sectors, items and kills stand where a program has blocks of code."""

import math
from collections.abc import Mapping

from playprobe.core.action import Detail, Hold
from playprobe.core.entity import Entity
from playprobe.core.geometry import Point, along
from playprobe.core.screen import Pose, Screen, Thing
from playprobe.navigation.paths import Steps, cheapest_first, cheapest_path
from playprobe.worlds.doom.chart import EYE_HEIGHT, HEIGHT, METRE, to_point
from playprobe.worlds.doom.controls import CONTROLS
from playprobe.worlds.doom.engine import Report
from playprobe.worlds.doom.scene import Scene
from playprobe.worlds.doom.steering import Body

_RESET_TICKS = 300
_SCENERY = "slime", "lift"
_GRADES_OF_HEALTH = 40, 70


class Screens:
    """Of one episode."""

    def __init__(self, name: str, scene: Scene) -> None:
        self._name, self._scene = name, scene
        self._variables: Mapping[str, int] = {}
        self._kills = 0

    def screen(self, report: Report, hold: Hold, reached: list[str]) -> Screen:
        scene, body = self._scene, report.body
        screen = Screen(CONTROLS, _RESET_TICKS, pose=_pose(body))
        # With each key, the places that are known are worth a visit again.
        screen.scene = " > ".join(
            [self._name, *(f"{key} key" for key in sorted(scene.things.keys))]
        )
        if report.counts["kills"] > self._kills:
            self._kills = report.counts["kills"]
            reached = [*reached, f"kill{self._kills}"]
        # The quickest way often leaves the player too weak to go on, so fitter ones are news too.
        health = report.counts["health"] if report.counts["ammo"] > 0 else 0
        grades = ["", *(f":{least}" for least in _GRADES_OF_HEALTH if health >= least)]
        screen.ran = {f"{self._name}:{name}{grade}": 1 for name in reached for grade in grades}
        if name := hold.watching or hold.at:
            screen.focus = next((_feet(each) for each in scene.truth if each.id == name), None)
        if hold.way_to:
            screen.way = self._way(body, hold.way_to)
        if hold.detail >= Detail.SCREEN:
            screen.things = tuple(
                Thing(each.id, _feet(each), is_body=each.kind == "monster")
                for each in scene.view(body.spot, body.z).entities
                if each.kind not in _SCENERY
            )
            screen.variables = self._changes(report)
        return screen

    def _changes(self, report: Report) -> dict[str, int]:
        """The player's own health is left out, since a change of it would pass for a hit."""
        now = {f"player.{name}": report.counts[name] for name in ("ammo", "secrets")}
        before, self._variables = self._variables, now | {"monsters.health_lost": report.damage}
        return {name: each for name, each in self._variables.items() if each != before.get(name, 0)}

    def _way(self, body: Body, goal: Point) -> tuple[Point, ...]:
        """Over the floor that is in sight, to as near the goal as that leads."""
        view = self._scene.view(body.spot, body.z)
        if view.own is None:
            return ()
        start = self._scene.ground.positions[view.own]
        graph = Steps({place.position: place for place in view.places})
        end = min(dict(cheapest_first(graph, start, {})), key=lambda at: math.dist(at, goal))
        return tuple(cheapest_path(graph, start, {end}) or ())[1:]


def _pose(body: Body) -> Pose:
    feet, angle = to_point(body.x, body.y, body.z), math.radians(body.degrees)
    eye = along(feet, (0, EYE_HEIGHT / METRE, 0))
    return Pose("player", feet, HEIGHT / METRE, heading=angle, view=angle, eye=eye)


def _feet(entity: Entity) -> Point:
    x, _, z = entity.box.centre
    return x, entity.box.low[1], z
