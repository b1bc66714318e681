"""Whether an interactable that the camera cannot use is a fault of the scene.

It is only if it stays out of reach with every doubt settled in its favour: all that might give
way is gone, and a nimble player walks, jumps and crouches through what is left.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from playprobe.core.geometry import Point
from playprobe.formats.unity.contents import Contents
from playprobe.formats.unity.hierarchy import Node, Scene
from playprobe.formats.unity.influence import Influence
from playprobe.formats.unity.interactables import Interactable, Sort
from playprobe.formats.unity.shapes import Shape, drawn_shape
from playprobe.navigation.blocks import Blocks, as_point
from playprobe.navigation.sight import Floats
from playprobe.worlds.scene.layout import Layout
from playprobe.worlds.scene.unity.roaming import HIGHEST_EYE, Roaming
from playprobe.worlds.scene.unity.staging import is_platform, is_slab
from playprobe.worlds.scene.unity.views import all_round, hiders, lattice

_NO_ROOM = 0.75
_LEAST_LIFT = 0.8
_SHARES = -0.98, 0.0, 0.98
_NAMED = 3


class Verdict(NamedTuple):
    is_fault: bool
    reason: str


class Judge:
    def __init__(
        self, scene: Scene, contents: Contents, solids: list[Shape], layout: Layout, reach: float
    ) -> None:
        self._scene, self._contents, self._layout, self._reach = scene, contents, layout, reach
        self._influence = Influence(scene)
        self._solids = solids
        self._fixed = [shape for shape in solids if not self._influence.may_give_way(shape.node)]

    def verdicts(self, unusable: list[Interactable]) -> dict[Interactable, Verdict]:
        """A click may carry the player to what was clicked, so each one in view is a new start."""
        found = {each: verdict for each in unusable if (verdict := self._verdict(each))}
        accused = [each for each in unusable if each not in found]
        barred = set(accused).union(each for each in found if found[each].is_fault)
        while accused:
            placed = (each for each in self._contents.interactables if each not in barred)
            eyes = self._eyes([shape.inner.centre for each in placed for shape in each.shapes])
            found |= {each: self._by_sight(each, eyes) for each in accused}
            cleared = {each for each in accused if not found[each].is_fault}
            barred -= cleared
            accused = [each for each in accused if cleared and each not in cleared]
        return {each: found[each] for each in unusable}

    def _verdict(self, each: Interactable) -> Verdict | None:
        """None if it depends on where the player can get."""
        if doubt := self._doubt_about(each):
            return Verdict(False, doubt)
        if not each.shapes:
            if not any(part.having("MeshRenderer") for part in each.node.family()):
                return Verdict(False, "it has neither a collider nor a mesh")
            return Verdict(True, "it has no collider, so no ray can hit it. Add one")
        if shut := self._shut_in(each):
            return Verdict(True, f"it is shut in by {shut}")
        return Verdict(False, self._open_question) if self._open_question else None

    def _doubt_about(self, each: Interactable) -> str:
        if each.node.guess:
            return each.node.guess
        if each.is_partly_unknown:
            return "the scene does not give its shape"
        moves = each.shapes and self._influence.may_move(each.node)
        return "a script or an animation may move it" if moves else ""

    @cached_property
    def _open_question(self) -> str:
        """Why the player may get to places that the known geometry does not lead to."""
        if not self._contents.camera:
            return "the scene has no camera to start from"
        if unknown := [*self._contents.unshaped, *self._contents.unread]:
            return f"a way may lead over {unknown[0].id} or another unknown shape"
        if self._influence.travel:
            return f"{self._influence.travel} may take the player elsewhere"
        fixed = set(self._fixed)
        lifts = (s for s in self._solids if s not in fixed and is_platform(s.inner, _LEAST_LIFT))
        usable = {each.node for each in self._contents.interactables}
        lift = next((s for s in lifts if s.node not in usable or is_slab(s.inner)), None)
        return f"{lift.node.id} may move and carry the player" if lift else ""

    def _shut_in(self, each: Interactable) -> str:
        """By what, if there is no room for a player inside and no line of sight from outside."""
        stoppers: list[Node] = []
        for shape in each.shapes:
            walls = self._walls_for(each, shape)
            blocks, centre = Blocks.of([wall.inner for wall in walls]), np.array(shape.outer.centre)
            outside = all_round(centre, _NO_ROOM + float(np.linalg.norm(shape.outer.size)) / 2)
            enter, leave = blocks.spans(outside, centre - outside)
            outside = outside[~((enter < 0) & (leave > 0)).any(axis=0)]
            points = lattice(shape.outer, _SHARES)
            enter, leave = blocks.spans(points, (0, 1, 0))
            holders = np.flatnonzero(((enter < 0) & (leave > 0)).all(axis=1)).tolist()
            if not (stopping := holders or hiders(shape.outer, points, outside, blocks)):
                return ""
            stoppers += [walls[index].node for index in stopping]
        return _named(stoppers)

    def _by_sight(self, each: Interactable, eyes: Floats) -> Verdict:
        stoppers: list[Node] = []
        nearest = np.inf
        for shape in each.shapes:
            low, high = np.array(shape.outer.bounds)
            if not self._is_mapped(shape):
                return self._off_the_map(low, high)
            gaps = np.linalg.norm(eyes - eyes.clip(low, high), axis=1)
            nearest, walls = min(nearest, gaps.min()), self._walls_for(each, shape)
            blocks, near = Blocks.of([wall.inner for wall in walls]), eyes[gaps <= self._reach]
            stopping = hiders(shape.outer, lattice(shape.outer, _SHARES), near, blocks)
            if stopping is None or not nearest:
                return Verdict(False, "it may show once something gives way, or to a nimble player")
            stoppers += [walls[index].node for index in stopping]
        if stoppers:
            return Verdict(True, f"wherever the player can get, it is behind {_named(stoppers)}")
        if self._falls(each):
            return Verdict(False, "it may fall into reach")
        return Verdict(True, f"the player gets no nearer than {nearest:.0f} m, {self._beyond}")

    def _is_mapped(self, shape: Shape) -> bool:
        x, _, z = shape.outer.centre
        return self._layout.ground.contains((x, self._layout.ground.low[1], z))

    def _off_the_map(self, low: Floats, high: Floats) -> Verdict:
        """Each solid that might give way is small or thin, or the question would be open."""
        floors = Blocks.of([shape.outer for shape in self._fixed])
        gaps = np.maximum(
            floors.centres - floors.extents - high, low - floors.centres - floors.extents
        )
        nearest = np.linalg.norm(gaps.clip(0), axis=1).min(initial=np.inf)
        if self._layout.is_bottomless and nearest > self._reach + HIGHEST_EYE:
            return Verdict(True, f"it is {nearest:.0f} m from anything to stand on, {self._beyond}")
        return Verdict(False, "it lies outside the area that was walked")

    @property
    def _beyond(self) -> str:
        return f"and the reach is {self._reach:g} m"

    def _falls(self, each: Interactable) -> bool:
        bodies = (body for up in each.node.lineage() for body in up.having("Rigidbody"))
        return any(body.text("m_IsKinematic") != "1" for body in bodies)

    def _walls_for(self, each: Interactable, shape: Shape) -> list[Shape]:
        """The fixed solids that are sure to stop whatever uses it."""
        own, falls, centre = set(each.node.family()), self._falls(each), shape.outer.centre

        def stops(wall: Shape) -> bool:
            if wall.node in own or not self._influence.stops_rays(wall.node):
                return False
            if wall.front is not None and wall.front @ np.subtract(centre, wall.inner.centre) > 0:
                return False
            if not wall.outer.bounds.contains(centre):
                return True
            # Physics pushes a body out, and a hand or a UI ray goes into a model's rough collider.
            return not falls and (each.sort is Sort.TRIGGER or drawn_shape(wall.node) is not None)

        return list(filter(stops, self._fixed))

    @cached_property
    def _roaming(self) -> Roaming:
        return Roaming(self._layout, [shape.inner for shape in self._fixed])

    def _eyes(self, waypoints: list[Point]) -> Floats:
        cameras = [node for node in self._scene.nodes if node.having("Camera")]
        nodes = (n for n in [*cameras, *self._influence.markers] if np.isfinite(n.position).all())
        starts = [self._layout.start, *(as_point(node.position) for node in nodes), *waypoints]
        return self._roaming.eyes(starts)


def _named(nodes: list[Node]) -> str:
    *names, last = list(dict.fromkeys(node.id for node in nodes))[: _NAMED + 1]
    last = "others" if len(names) == _NAMED else last
    return f"{', '.join(names)} and {last}" if names else last
