"""What a scene holds for a player: a place to start, obstacles and interactables."""

import re
from dataclasses import dataclass, field

import numpy as np

from playprobe.core.geometry import Point
from playprobe.formats.unity.hierarchy import Node, Scene
from playprobe.formats.unity.interactables import Interactable, interactables
from playprobe.formats.unity.shapes import Shape, Shapes, collider_shapes, colliders, drawn_shape
from playprobe.navigation.blocks import as_point

_RIG_PARTS = "Rigidbody", "CharacterController", "m_CameraFloorOffsetObject"
_RIG_NAME = re.compile(r"camera|player|\brig\b|xr.?(origin|rig)", re.IGNORECASE)


@dataclass
class Contents:
    camera: Node | None
    """Or else an unread prefab whose name suggests that it holds one."""
    eye: Point = 0.0, 1.6, 0.0
    facing: Point = 0.0, 0.0, 1.0
    interactables: list[Interactable] = field(default_factory=list)
    solids: list[Shape] = field(default_factory=list)
    """Those of the interactables too, but none of the player's."""
    drawn: list[Shape] = field(default_factory=list)
    """Built-in meshes that no collider backs, which stop neither a ray nor a body."""
    unshaped: list[Node] = field(default_factory=list)
    """With a solid collider whose shape or place is not known."""
    unread: list[Node] = field(default_factory=list)
    """Stand-ins for models and absent prefabs, which may hold colliders."""


def contents_of(scene: Scene) -> Contents:
    contents = Contents(camera := _camera(scene))
    rig: set[Node] = set()
    if camera:
        contents.eye, contents.facing = as_point(camera.position), as_point(camera.rotation[:, 2])
        bodies = [up for up in camera.lineage() if any(map(up.having, _RIG_PARTS))]
        rig.update([camera, *bodies][-1].family())
    shapes = collider_shapes(scene.nodes)
    for each in interactables(scene, shapes):
        carried = each.node in rig and not each.off
        off = Interactable(each.node, each.sort, off="carried by the player")
        contents.interactables.append(off if carried else each)
    for node in scene.nodes:
        if node.active and node not in rig:
            _add_shapes(contents, node, shapes)
    return contents


def _add_shapes(contents: Contents, node: Node, known: Shapes) -> None:
    if node.transform.unknown:
        contents.unread.append(node)
    parts = colliders(node).items()
    solid = [name for name, part in parts if name in known and part.text("m_IsTrigger") != "1"]
    shapes = [None if node.guess else known[name] for name in solid]
    contents.solids += filter(None, shapes)
    if not all(shapes):
        contents.unshaped.append(node)
    if not (solid or node.guess) and (shape := drawn_shape(node)):
        contents.drawn.append(shape)


def _camera(scene: Scene) -> Node | None:
    def rank(node: Node) -> tuple[bool, bool]:
        return node.active, node.game_object.text("m_TagString") == "MainCamera"

    placed = [node for node in scene.nodes if np.isfinite(node.matrix).all()]
    cameras = [
        node
        for node in placed
        if any(not camera.reference("m_TargetTexture").id for camera in node.having("Camera"))
    ]
    rigs = [node for node in placed if node.transform.unknown and _RIG_NAME.search(node.name)]
    return max(cameras or rigs, key=rank, default=None)
