"""The tree of GameObjects, each placed in the world."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from playprobe.core.errors import InputError
from playprobe.formats.unity.documents import RESTORE, Document
from playprobe.formats.unity.prefabs import TRANSFORMS, Expander, Objects
from playprobe.formats.unity.project import Project
from playprobe.navigation.sight import Floats

DEEPEST = 500


@dataclass(eq=False)
class Node:
    game_object: Document
    transform: Document
    parts: Objects
    """Its components, by their ids."""
    parent: "Node | None"
    children: list["Node"] = field(default_factory=list)
    id: str = ""
    """Its name, with as many of its parents' as it takes to be unique."""
    active: bool = True
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    rect: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    """The low corner and the size of a UI element, in its own space."""
    guess: str = ""
    """Why its place is only a guess, if it is."""

    @property
    def name(self) -> str:
        return self.game_object.text("m_Name").strip() or "GameObject"

    @property
    def components(self) -> Iterable[Document]:
        return self.parts.values()

    @property
    def position(self) -> Floats:
        return self.matrix[:3, 3]

    def having(self, key: str) -> list[Document]:
        """Its enabled components of a type, or with a field. Fields outlast script GUIDs."""
        return [c for c in self.components if c.enabled and (c.type == key or key in c)]

    def lineage(self) -> Iterator["Node"]:
        """Itself, then its parents."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def family(self) -> Iterator["Node"]:
        """Itself and all below it."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


@dataclass(frozen=True)
class Scene:
    project: Project
    objects: Objects
    nodes: list[Node]
    owners: dict[str, Node]
    """The node of each GameObject and component."""


def read_scene(path: Path) -> Scene:
    project = Project(path)
    objects = Expander(project).expand(path)
    attached: dict[str, list[str]] = defaultdict(list)
    children: dict[str, list[str]] = defaultdict(list)
    for name, document in objects.items():
        attached[document.reference("m_GameObject").id].append(name)
        if document.type in TRANSFORMS:
            children[document.reference("m_Father").id].append(name)
    nodes: list[Node] = []
    owners: dict[str, Node] = {}
    # What hangs below an object that a prefab no longer has stays in the scene.
    roots = [name for father, names in children.items() if father not in objects for name in names]
    pending: list[tuple[str, Node | None, int]] = [(name, None, 1) for name in reversed(roots)]
    while pending:
        name, parent, depth = pending.pop()
        transform = objects[name]
        owner = transform.reference("m_GameObject").id
        if owner not in objects or owner in owners or depth > DEEPEST:
            raise _unplaceable(transform, depth)
        node = Node(objects[owner], transform, {c: objects[c] for c in attached[owner]}, parent)
        (parent.children if parent else []).append(node)
        nodes.append(node)
        owners.update(dict.fromkeys([owner, *attached[owner]], node))
        pending += [(child, node, depth + 1) for child in reversed(children[name])]
    if lost := [name for names in children.values() for name in names if name not in owners]:
        problem = "the parents of this Transform lead to no root"
        raise InputError(f"{objects[lost[0]].source}: {problem}. {RESTORE}")
    with np.errstate(all="ignore"):
        for node in nodes:
            _place(node)
    _name(nodes)
    return Scene(project, objects, nodes, owners)


def _unplaceable(transform: Document, depth: int) -> InputError:
    if depth > DEEPEST:
        problem = f"objects are nested deeper than the limit of {DEEPEST}. Flatten the hierarchy."
    else:
        problem = f"this Transform has no GameObject of its own. {RESTORE}"
    return InputError(f"{transform.source}: {problem}")


def _place(node: Node) -> None:
    transform, parent = node.transform, node.parent
    node.active = node.game_object.text("m_IsActive") != "0" and (not parent or parent.active)
    node.guess = parent.guess if parent else ""
    if transform.unknown:
        node.guess = f"it hangs on {transform.unknown}, which could not be read"
    elif not parent and transform.reference("m_Father").id:
        node.guess = "its parent is missing"
    node.rotation = _rotation(transform.vector("m_LocalRotation", 0, 0, 0, 1))
    node.matrix[:3, :3] = node.rotation * transform.vector("m_LocalScale", 1, 1, 1)
    node.matrix[:3, 3] = transform.vector("m_LocalPosition", 0, 0, 0)
    if transform.type == "RectTransform":
        _anchor(node)
    if parent:
        node.matrix, node.rotation = parent.matrix @ node.matrix, parent.rotation @ node.rotation


def _rotation(quaternion: list[float]) -> Floats:
    """Unity takes four zeros for no rotation. One that is not finite places nothing."""
    if not np.isfinite(length := np.linalg.norm(quaternion)):
        return np.full((3, 3), np.nan)
    return np.asarray(Rotation.from_quat(quaternion).as_matrix()) if length else np.eye(3)


def _anchor(node: Node) -> None:
    parent = node.parent
    corner, room = parent.rect if parent else np.zeros((2, 2))
    low, high, pivot = (
        np.array(node.transform.vector(key, 0.5, 0.5))
        for key in ("m_AnchorMin", "m_AnchorMax", "m_Pivot")
    )
    size = (high - low) * room + node.transform.vector("m_SizeDelta", 100, 100)
    anchor = corner + (low + (high - low) * pivot) * room
    node.matrix[:2, 3] = anchor + node.transform.vector("m_AnchoredPosition", 0, 0)
    if parent and parent.having("m_ChildAlignment") and not size.all():
        # Unity saves zeros for what a layout group sets, so each child gets an equal row.
        size = room / (1, len(parent.children))
        row = len(parent.children) - 1 - parent.children.index(node)
        node.matrix[:2, 3] = corner + (0, row * size[1]) + pivot * size
        node.guess = node.guess or "a layout group places it when the scene runs"
    node.rect = np.array([-pivot * size, size])


def _name(nodes: list[Node]) -> None:
    def paired(node: Node) -> str:
        return f"{node.parent.name}/{node.name}" if node.parent else node.name

    names, pairs = Counter(node.name for node in nodes), Counter(map(paired, nodes))
    counts: Counter[str] = Counter()
    for node in nodes:
        if names[node.name] == 1:
            name = node.name
        elif pairs[paired(node)] == 1 or not node.parent:
            name = paired(node)
        else:
            name = f"{node.parent.id}/{node.name}"
        node.id = name
        while node.id in counts:
            counts[name] += 1
            node.id = f"{name}#{counts[name]}"
        counts[node.id] = 1
