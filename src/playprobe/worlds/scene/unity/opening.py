"""From a scene file to a world, whose first step reports what is wrong with the file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.core.incident import Fault, Incident, Kind, Note
from playprobe.formats.unity.contents import contents_of
from playprobe.formats.unity.handlers import handlers
from playprobe.formats.unity.hierarchy import Scene, read_scene
from playprobe.formats.unity.interactables import Interactable
from playprobe.formats.unity.shapes import Shape
from playprobe.navigation.blocks import Blocks
from playprobe.worlds.scene import SceneOptions
from playprobe.worlds.scene.camera import marks
from playprobe.worlds.scene.floor import EYE_HEIGHT, SceneFloor
from playprobe.worlds.scene.layout import Thing
from playprobe.worlds.scene.unity.notes import grouped, notes
from playprobe.worlds.scene.unity.staging import bare_layout, marked, obstacles, scenery, usable
from playprobe.worlds.scene.unity.verdicts import Judge, Verdict
from playprobe.worlds.scene.unity.views import hiders
from playprobe.worlds.scene.world import SceneWorld

MAX_SHAPES = 20_000


def open_scene(path: Path, options: SceneOptions) -> SceneWorld:
    scene = read_scene(path)
    with np.errstate(all="ignore"):
        contents = contents_of(scene)
    if len(contents.solids) + len(contents.drawn) + len(contents.interactables) > MAX_SHAPES:
        limit = f"the limit of {MAX_SHAPES:,} colliders, built-in meshes and interactables"
        raise InputError(f"{path}: it has more than {limit}. Split the scene.")
    solids = obstacles(contents)
    layout = bare_layout(contents, solids, is_all_known=not (contents.unshaped or contents.unread))
    things = dict(scenery(contents, solids))
    floor = SceneFloor(replace(layout, things=tuple(things.values())))
    start = floor.place_at(layout.start)
    walkable = floor.reachable(start) if start else []
    in_play = [each for each in contents.interactables if not each.off]
    unusable = _add_interactables(things, in_play, walkable, options.reach)
    layout = replace(
        layout, things=tuple(marked(_distinct(things), walkable)), start=start or layout.start
    )
    verdicts = Judge(scene, contents, solids, layout, options.reach).verdicts(unusable)
    incidents = [*map(Note, notes(scene, contents, layout)), *_reported(verdicts), *_dead(scene)]
    return SceneWorld(replace(layout, incidents=tuple(incidents)), options, floor)


def _add_interactables(
    things: dict[Shape, Thing], in_play: list[Interactable], walkable: list[Point], reach: float
) -> list[Interactable]:
    """Each takes the largest of its shapes that shows. Returns those of which none does."""
    places = np.array(walkable).reshape(-1, 3)
    volumes = [shape for each in in_play for shape in each.shapes[:1] if shape not in things]
    blocks = Blocks.of([shape.inner for shape in [*things, *volumes]])

    def shows(shape: Shape) -> bool:
        near = places[np.linalg.norm(places - shape.inner.centre, axis=1) <= reach]
        points = marks(Blocks.of([shape.inner]), np.array([0]))[0]
        return hiders(shape.inner, points, near + np.array([0, EYE_HEIGHT, 0]), blocks) is None

    unusable = []
    for each in in_play:
        shapes = sorted(each.shapes, key=lambda shape: -np.prod(shape.inner.size))
        if (shown := next(filter(shows, shapes), None)) is None:
            unusable.append(each)
        if shape := shown or next(iter(shapes), None):
            # An outer interactable shares the colliders of one inside it.
            key = replace(shape) if shape in things and things[shape].affordances else shape
            things[key] = replace(usable(each, shape), is_terrain=key in things)
    return unusable


def _reported(verdicts: dict[Interactable, Verdict]) -> Iterator[Incident]:
    for each, (is_fault, reason) in verdicts.items():
        if is_fault:
            name, source = each.node.id, each.node.game_object.source
            message = f"{name} cannot be seen or reached: {reason}."
            yield Fault(Kind.OUT_OF_REACH, name, message, (name,), f"{each.sort} in {source}")
    doubts = ((v.reason, each.node.id) for each, v in verdicts.items() if not v.is_fault)
    yield from map(Note, grouped("Not reached and not blamed, as", doubts))


def _dead(scene: Scene) -> Iterator[Fault]:
    for node in scene.nodes:
        for handler in handlers(node):
            if problem := handler.fault(scene):
                source = handler.component.source
                yield Fault(
                    Kind.DEAD_HANDLER,
                    f"{node.id}\n{handler.event}\n{handler.method}",
                    f"{handler.event} of {node.id} should call {handler.method}, but {problem}.",
                    (node.id,),
                    f"Set the target in the Inspector, or remove the call: {source}",
                )


def _distinct(things: dict[Shape, Thing]) -> list[Thing]:
    """One object may have several shapes. The usable one keeps the plain id."""
    counts: Counter[str] = Counter()
    distinct = []
    for thing in sorted(things.values(), key=lambda thing: not thing.affordances):
        counts[thing.id] += 1
        count = counts[thing.id]
        distinct.append(replace(thing, id=f"{thing.id}+{count - 1}") if count > 1 else thing)
    return distinct
