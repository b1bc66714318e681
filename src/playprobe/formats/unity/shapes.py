"""The shapes of colliders, built-in meshes and UI elements, as blocks in the world."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from playprobe.formats.unity.documents import Document, Reference
from playprobe.formats.unity.hierarchy import Node
from playprobe.navigation.blocks import UPRIGHT, Block, as_point
from playprobe.navigation.sight import Floats

BUILT_IN = "0000000000000000e000000000000000"
"""The GUID of Unity's own meshes."""

_SHEET = 0.002
_TOKEN = np.full(3, 0.3)
_FARTHEST = 1e6
_CUBE_IN_BALL, _SQUARE_IN_DISC = 1 / math.sqrt(3), 1 / math.sqrt(2)
# The size of each, and of a box inside it.
_MESHES = {
    "10202": ((1, 1, 1), (1, 1, 1)),  # cube
    "10206": ((1, 2, 1), (_SQUARE_IN_DISC, 2, _SQUARE_IN_DISC)),  # cylinder
    "10207": ((1, 1, 1), (_CUBE_IN_BALL,) * 3),  # sphere
    "10208": ((1, 2, 1), (_CUBE_IN_BALL, 1 + _CUBE_IN_BALL, _CUBE_IN_BALL)),  # capsule
    "10209": ((10, 0, 10), (10, 0, 10)),  # plane
    "10210": ((1, 1, 0), (1, 1, 0)),  # quad
}
_FRONTS = {"10209": (0, 1, 0), "10210": (0, 0, -1)}


@dataclass(frozen=True, eq=False)
class Shape:
    """A round shape lies between its two blocks, so that a doubt can be settled either way."""

    node: Node
    inner: Block
    outer: Block
    is_solid: bool = False
    front: Floats | None = None
    """The side from which a plane or a quad stops a ray."""


Shapes = dict[str, Shape | None]
"""By the id of each collider that is switched on. None where the file does not give the shape."""


def colliders(node: Node) -> dict[str, Document]:
    """Disabled ones too."""
    return {name: part for name, part in node.parts.items() if part.type.endswith("Collider")}


def collider_shapes(nodes: list[Node]) -> Shapes:
    return {
        name: _collider_shape(node, collider)
        for node in nodes
        for name, collider in colliders(node).items()
        if node.active and collider.enabled
    }


def _collider_shape(node: Node, collider: Document) -> Shape | None:
    is_solid, scale = collider.text("m_IsTrigger") != "1", _scale(node)
    centre = collider.vector("m_Center", 0, 0, 0)
    match collider.type if not collider.unknown else "":
        case "BoxCollider":
            inner = outer = np.abs(scale * collider.vector("m_Size", 1, 1, 1))
        case "SphereCollider":
            outer = np.full(3, 2 * abs(collider.number("m_Radius", 0.5)) * scale.max())
            inner = outer * _CUBE_IN_BALL
        case "CapsuleCollider":
            along = np.arange(3) == collider.number("m_Direction", 1)
            width = 2 * abs(collider.number("m_Radius", 0.5)) * scale[~along].max()
            shaft = along * np.maximum(0, abs(collider.number("m_Height", 2)) * scale - width)
            inner, outer = shaft + width * _CUBE_IN_BALL, shaft + width
        case "MeshCollider":
            return _mesh_shape(node, collider.reference("m_Mesh"), is_solid)
        case _:
            return None
    return _shape(node, centre, inner, outer, is_solid)


def drawn_shape(node: Node) -> Shape | None:
    """That of the built-in mesh that it shows."""
    filters = node.having("MeshFilter") if node.having("MeshRenderer") else []
    return _mesh_shape(node, filters[0].reference("m_Mesh"), False) if filters else None


def panel_shape(node: Node) -> Shape | None:
    corner, size = node.rect
    extent = np.abs(_scale(node) * (*size, 0))
    return _shape(node, (*(corner + size / 2), 0), extent, extent, False) if size.all() else None


def token_shape(node: Node) -> Shape | None:
    """Something to aim at, in place of a shape that is not known."""
    return _shape(node, (0, 0, 0), _TOKEN, _TOKEN, False)


def _mesh_shape(node: Node, mesh: Reference, is_solid: bool) -> Shape | None:
    if mesh.guid != BUILT_IN or mesh.id not in _MESHES:
        return None
    outer, inner = _MESHES[mesh.id] * _scale(node)
    front = node.matrix[:3, :3] @ _FRONTS[mesh.id] if mesh.id in _FRONTS else None
    return _shape(node, (0, 0, 0), inner, outer, is_solid, front)


def _scale(node: Node) -> Floats:
    """A collider is never skewed: Unity keeps the part of the scale that follows its axes."""
    return np.asarray(np.abs((node.rotation * node.matrix[:3, :3]).sum(axis=0)))


def _shape(
    node: Node,
    centre: ArrayLike,
    inner: Floats,
    outer: Floats,
    is_solid: bool,
    front: Floats | None = None,
) -> Shape | None:
    middle = node.matrix[:3, :3] @ np.array(centre) + node.position
    if front is not None and front.any():
        middle -= front / np.linalg.norm(front) * _SHEET / 2
    if not (np.abs([middle, outer]).max() < _FARTHEST and np.count_nonzero(outer) >= 2):
        return None
    axes, sizes = node.rotation.T, np.maximum([inner, outer], _SHEET)
    if is_square := np.abs(axes).max(axis=1).min() > 1 - 1e-9:
        sizes = sizes @ np.abs(axes).round()
    turned = UPRIGHT if is_square else (as_point(axes[0]), as_point(axes[1]), as_point(axes[2]))
    inside, outside = (Block(as_point(middle.round(6)), as_point(size), turned) for size in sizes)
    return Shape(node, inside, outside, is_solid, front)
