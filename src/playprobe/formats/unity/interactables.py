"""What a player is meant to point at. Scripts are told by their fields, as their GUIDs vary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from playprobe.formats.unity.documents import Document
from playprobe.formats.unity.handlers import handlers, trigger_events
from playprobe.formats.unity.hierarchy import Node, Scene
from playprobe.formats.unity.shapes import Shape, Shapes, colliders, panel_shape, token_shape

_WORLD_SPACE = "2"
_POINTER_EVENT = re.compile("Pointer|Drag|Drop|Scroll")


class Sort(StrEnum):
    TRIGGER = "EventTrigger"
    UI = "UI control"
    XR = "XR interactable"


@dataclass(frozen=True, eq=False)
class Interactable:
    node: Node
    sort: Sort
    shapes: tuple[Shape, ...] = ()
    """The known parts that a ray may hit, or else a token."""
    is_partly_unknown: bool = False
    off: str = ""
    """Why it is not in play when the scene starts, if it is not."""

    @property
    def kind(self) -> str:
        """Its name, without the number that Unity gives a copy."""
        return re.sub(r" \(\d+\)$", "", self.node.name)

    @property
    def breed(self) -> str:
        """Equal for those with the same scripts and handlers."""
        scripts = (part.reference("m_Script") for part in self.node.having("m_Script"))
        calls = (f"{handler.event}:{handler.method}" for handler in handlers(self.node))
        return " ".join(sorted({*map("@".join, scripts), *calls}))


def interactables(scene: Scene, shapes: Shapes) -> Iterator[Interactable]:
    for node in scene.nodes:
        if found := [(part, sort) for part in node.components if (sort := _sort(part))]:
            component, sort = max(found, key=lambda pair: _is_on(pair[0]))
            yield _interactable(scene, shapes, node, component, sort)


def _sort(component: Document) -> Sort | None:
    if "m_Delegates" in component:
        events = [event for event, _ in trigger_events(component)]
        return Sort.TRIGGER if any(map(_POINTER_EVENT.search, events)) else None
    if "m_Interactable" in component and "m_Navigation" in component:
        return Sort.UI
    return Sort.XR if "m_InteractionManager" in component and "m_Colliders" in component else None


def _is_on(component: Document) -> bool:
    return component.enabled and component.text("m_Interactable") != "0"


def _interactable(
    scene: Scene, shapes: Shapes, node: Node, component: Document, sort: Sort
) -> Interactable:
    if not (node.active and _is_on(component)):
        return Interactable(node, sort, off="inactive or disabled")
    canvases = [
        canvas for up in node.lineage() for canvas in up.components if canvas.type == "Canvas"
    ]
    if sort is Sort.UI or (sort is Sort.TRIGGER and canvases and not colliders(node)):
        if canvases and canvases[-1].text("m_RenderMode") != _WORLD_SPACE:
            return Interactable(node, sort, off="on a screen-space canvas")
        if not (canvases and all(canvas.enabled for canvas in canvases)):
            return Interactable(node, sort, off="on no enabled canvas")
        shape = panel_shape(node)
        return Interactable(node, Sort.UI, (shape,) if shape else (), is_partly_unknown=not shape)
    family = list(node.family())
    named = [part.as_reference().id for part in component.parts("m_Colliders")]
    parts = [name for name in named if name in scene.owners]
    parts = parts or [name for member in family for name in colliders(member)]
    found = [shapes.get(name) for name in parts]
    if parts and shapes.keys().isdisjoint(parts):
        return Interactable(node, sort, off="with its colliders switched off")
    hidden_parts = any(
        member.transform.unknown
        or any(c.type.endswith(("2D", "Canvas")) for c in member.components)
        for member in family
    )
    is_partly_unknown = hidden_parts or not all(found)
    if is_partly_unknown and not any(found):
        found = [token_shape(node)]
    return Interactable(node, sort, tuple(filter(None, found)), is_partly_unknown)
