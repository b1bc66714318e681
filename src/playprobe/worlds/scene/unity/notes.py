"""What the report says about a scene beside its findings: what was left out, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from playprobe.core.text import listed
from playprobe.formats.unity.contents import Contents
from playprobe.formats.unity.handlers import handlers
from playprobe.formats.unity.hierarchy import Scene
from playprobe.formats.unity.shapes import BUILT_IN
from playprobe.worlds.scene.layout import Layout

_MOST_NAMES = 30


def notes(scene: Scene, contents: Contents, layout: Layout) -> Iterator[str]:
    yield (
        "No script ran: the scene was read as it was saved. A click shows that a ray can hit "
        "an interactable, not what its handlers do."
    )
    start = ", ".join(f"{part:g}" for part in layout.start)
    if not contents.camera:
        yield f"The scene has no camera, so the walk starts at ({start})."
    if not layout.is_bottomless:
        level = layout.ground.low[1]
        yield f"Some floor may be missing, so level ground at y = {level:g} is assumed."
    yield from grouped(
        "Not in play,", ((e.off, e.node.id) for e in contents.interactables if e.off)
    )
    yield from grouped("Not resolved:", [*_unresolved(scene, contents), *_unread_targets(scene)])


def grouped(lead: str, entries: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A sentence for each reason, with the names that share it."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for reason, name in entries:
        groups[reason][name] += 1
    for reason, counts in groups.items():
        names = [
            name if count == 1 else f"{name} ({count} times)" for name, count in counts.items()
        ]
        yield f"{lead} {reason}: {listed(names, _MOST_NAMES)}."


def _unresolved(scene: Scene, contents: Contents) -> Iterator[tuple[str, str]]:
    for node in scene.nodes:
        asset = node.transform.unknown
        if asset and not (node.parent and node.parent.transform.unknown == asset):
            yield "models, and prefabs that are absent or binary", asset
    for node in contents.unshaped:
        yield "colliders of unknown shape or place, which stop nothing here", node.id
    for node in scene.nodes:
        for mesh in node.having("MeshFilter") if node.active else ():
            if (guid := mesh.reference("m_Mesh").guid) not in ("", BUILT_IN):
                yield "imported meshes, which hide nothing here", scene.project.name(guid)
    for each in contents.interactables:
        if each.shapes and each.node.guess:
            yield f"the place is a guess, as {each.node.guess}", each.node.id
        elif each.shapes and each.is_partly_unknown:
            yield "interactables whose shape is a guess", each.node.id


def _unread_targets(scene: Scene) -> Iterator[tuple[str, str]]:
    for node in scene.nodes:
        for handler in handlers(node):
            target, guid = scene.objects.get(handler.target.id), handler.target.guid
            if (guid and not scene.project.find(guid)) or (not guid and target and target.unknown):
                yield (
                    "handlers whose target is in a file that was not read",
                    f"{node.id} ({handler.method})",
                )
