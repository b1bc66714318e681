"""The calls that were wired to events in the Inspector, and whether their targets exist."""

from collections.abc import Iterator
from dataclasses import dataclass

from playprobe.formats.unity.documents import Document, Fields, Reference
from playprobe.formats.unity.hierarchy import Node, Scene

_EVENT_NAMES = (
    "PointerEnter PointerExit PointerDown PointerUp PointerClick Drag Drop Scroll UpdateSelected "
    "Select Deselect Move InitializePotentialDrag BeginDrag EndDrag Submit Cancel"
)
_TRIGGER_EVENTS = {str(number): name for number, name in enumerate(_EVENT_NAMES.split())}
_OFF = "0"


@dataclass(frozen=True)
class Handler:
    node: Node
    component: Document
    event: str
    method: str
    target: Reference

    def fault(self, scene: Scene) -> str:
        """What is wrong with its target, or nothing. What is in another file is trusted."""
        target = scene.objects.get(self.target.id)
        if not self.target.id:
            return "no target is set"
        if self.target.guid or (target and target.unknown):
            return ""
        if target is None:
            return "its target has been deleted"
        if "m_Script" in target and not target.reference("m_Script").id:
            return "its target has lost its script"
        return ""


def handlers(node: Node) -> Iterator[Handler]:
    """Of any UnityEvent of any of its scripts. Empty slots and calls set to Off are left out."""
    for component in node.components:
        for event, fields in _events(component):
            for call in fields.part("m_PersistentCalls").parts("m_Calls"):
                if (method := call.text("m_MethodName")) and call.text("m_CallState", _OFF) != _OFF:
                    yield Handler(node, component, event, method, call.reference("m_Target"))


def trigger_events(component: Document) -> Iterator[tuple[str, Fields]]:
    for entry in component.parts("m_Delegates"):
        number = entry.text("eventID", "0")
        yield _TRIGGER_EVENTS.get(number, f"event {number}"), entry.part("callback")


def _events(component: Document) -> Iterator[tuple[str, Fields]]:
    if component.unknown:
        return
    if "m_Delegates" in component:
        yield from trigger_events(component)
    elif component.type == "MonoBehaviour":
        for path, fields in component.within():
            if path and "m_PersistentCalls" in fields:
                yield ".".join(key.removeprefix("m_") for key in path), fields
