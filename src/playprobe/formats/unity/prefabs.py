"""Replaces each prefab instance with the objects of its prefab, overrides applied."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.graphs import flood
from playprobe.formats.unity.documents import (
    DEEPEST_FIELD,
    RESTORE,
    Document,
    Fields,
    is_text,
    read_documents,
)
from playprobe.formats.unity.project import Project

MOST_OBJECTS = 1_000_000
DEEPEST_PREFAB = 50
TRANSFORMS = "Transform", "RectTransform"

_INSTANCE = "m_PrefabInstance", "m_PrefabInternal"
_ORIGINAL = "m_CorrespondingSourceObject", "m_PrefabParentObject"
_SOURCE = "m_SourcePrefab", "m_ParentPrefab"
_ID_BITS = 2**63 - 1
_LONGEST_ARRAY = 1000
_STEP = re.compile(r"Array\.data\[(\d{1,9})\]|[^.]+")

Objects = dict[str, Document]


class Expander:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._prefabs: dict[Path, Objects] = {}
        self._open: list[Path] = []
        self._count = 0

    def expand(self, path: Path) -> Objects:
        documents = read_documents(path)
        instances = {n: d for n, d in documents.items() if d.type in ("Prefab", "PrefabInstance")}
        objects = {n: d for n, d in documents.items() if not (d.stripped or n in instances)}
        stubs: dict[str, dict[str, str]] = defaultdict(dict)
        for name, stub in documents.items():
            if stub.stripped:
                stubs[stub.reference(*_INSTANCE).id][stub.reference(*_ORIGINAL).id] = name
        # Older versions store an instance's objects in full, with the overrides applied.
        stored = {document.reference(*_INSTANCE).id for document in objects.values()}
        for name, instance in instances.items():
            if name not in stored and instance.reference(*_SOURCE).guid:
                kinds = {original: documents[stub].type for original, stub in stubs[name].items()}
                prefab = _filled(self._prefab(instance) or self._stand_in(instance, kinds), kinds)
                self._count += len(prefab)
                if self._count > MOST_OBJECTS:
                    raise InputError(
                        f"{instance.source}: the prefabs unfold to more than the limit of "
                        f"{MOST_OBJECTS:,} objects. Split the scene."
                    )
                rename = _renaming(name, stubs[name], nested=bool(self._open))
                objects.update(_instantiate(instance, prefab, rename))
        return objects

    def _prefab(self, instance: Document) -> Objects | None:
        path = self._project.find(instance.reference(*_SOURCE).guid)
        if path in self._open:
            raise InputError(f"{instance.source}: the prefab {path} holds itself. {RESTORE}")
        if path is None or path in self._prefabs:
            return self._prefabs[path] if path else None
        if path.suffix.lower() != ".prefab" or not path.is_file() or not is_text(path):
            return None
        if len(self._open) >= DEEPEST_PREFAB:
            raise InputError(
                f"{instance.source}: prefabs are nested deeper than the limit of "
                f"{DEEPEST_PREFAB}. Unpack some."
            )
        self._open.append(path)
        self._prefabs[path] = self.expand(path)
        return self._prefabs[self._open.pop()]

    def _stand_in(self, instance: Document, kinds: dict[str, str]) -> Objects:
        """For a model or an absent prefab: a bare root, known by the overrides that it gets."""
        asset = self._project.name(instance.reference(*_SOURCE).guid)
        changes = instance.part("m_Modification").parts("m_Modifications")
        changed = {c.text("propertyPath"): c.reference("target").id for c in reversed(changes)}
        top = changed.get("m_RootOrder") or changed.get("m_LocalPosition.x") or "1"
        owners = [name for name, kind in kinds.items() if kind == "GameObject"]
        owner = changed.get("m_Name") or (owners[0] if len(owners) == 1 else "2")
        return _pair(Document({}, instance.source, "", unknown=asset), top, owner, "0")


def _pair(like: Document, transform: str, owner: str, father: str) -> Objects:
    links = {"m_GameObject": _to(owner), "m_Father": _to(father)}
    name = re.sub(r"GUID (\w{8})\w*", r"Prefab \1", Path(like.unknown).stem)
    return {
        owner: replace(like, type="GameObject", data={"m_Name": name}),
        transform: replace(like, type="Transform", data=links),
    }


def _filled(prefab: Objects, kinds: dict[str, str]) -> Objects:
    """What a file refers to and a prefab lacks may be in a part of it that could not be read."""
    lacking = [name for name in kinds if name not in prefab]
    unread = (n for n, d in prefab.items() if d.unknown and d.type == "Transform")
    if not lacking or (top := next(unread, None)) is None:
        return prefab
    objects, root = dict(prefab), prefab[top]
    for name in lacking:
        if kinds[name] in TRANSFORMS:
            objects |= _pair(root, name, f"{name}+", top)
        elif kinds[name] == "GameObject":
            objects |= _pair(root, f"{name}+", name, top)
        else:
            owner = {"m_GameObject": root.data["m_GameObject"]}
            objects[name] = replace(root, type=kinds[name], data=owner)
    return objects


def _to(name: str) -> dict[str, str]:
    return {"fileID": name}


def _renaming(instance: str, stubs: dict[str, str], *, nested: bool) -> Callable[[str], str]:
    """From an id in a prefab to the id of that object in the file that holds the instance."""

    def rename(original: str) -> str:
        if original in stubs:
            return stubs[original]
        # Overrides from further out name the objects of a nested prefab by this rule of Unity's.
        if nested and re.fullmatch(r"-?\d{1,20}", original):
            return str((int(instance) ^ int(original)) & _ID_BITS)
        return f"{instance}/{original}"

    return rename


def _instantiate(
    instance: Document, prefab: Objects, rename: Callable[[str], str]
) -> Iterator[tuple[str, Document]]:
    modification = instance.part("m_Modification")
    copies = {name: replace(d, data=_copied(d.data, rename)) for name, d in prefab.items()}
    for copy in copies.values():
        if copy.type in TRANSFORMS and not copy.reference("m_Father").id:
            copy.data["m_Father"] = modification.part("m_TransformParent").data
    changes = modification.parts("m_Modifications")
    # An array must have its size before its elements can be set.
    for change in sorted(changes, key=lambda c: c.text("propertyPath").count("Array.data")):
        if target := copies.get(change.reference("target").id):
            _override(target.data, change)
    removed = [
        *modification.parts("m_RemovedComponents"),
        *modification.parts("m_RemovedGameObjects"),
    ]
    for name in _with_all_below({part.as_reference().id for part in removed}, prefab):
        copies.pop(name, None)
    return ((rename(name), copy) for name, copy in copies.items())


def _copied(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_copied(entry, rename) for entry in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and isinstance(target := value.get("fileID"), str) and target != "0":
        return _to(rename(target))
    return {key: _copied(entry, rename) for key, entry in value.items()}


def _with_all_below(names: set[str], objects: Objects) -> set[str]:
    """A GameObject takes its components along, and a transform its children."""
    below: dict[str, list[str]] = defaultdict(list)
    for name, document in objects.items() if names else ():
        owner = document.reference("m_GameObject").id
        below[owner].append(name)
        if document.type in TRANSFORMS:
            below[document.reference("m_Father").id].append(owner)
    return flood(filter(None, names), lambda name: filter(None, below[name]))


def _override(data: dict[str, Any], change: Fields) -> None:
    """Like Unity, pass over an override of something that the prefab no longer has."""
    path = change.text("propertyPath")
    resizes = path.endswith(".Array.size")
    steps = [int(m[1]) if m[1] else m[0] for m in _STEP.finditer(path.removesuffix(".Array.size"))]
    holder: Any = data
    for depth, step in enumerate(steps[:DEEPEST_FIELD], 1):
        if isinstance(step, str) and isinstance(holder, dict):
            holder.setdefault(step, {})
        elif not (isinstance(step, int) and isinstance(holder, list) and step < len(holder)):
            return
        if depth < len(steps):
            holder = holder[step]
        elif resizes:
            size = int(min(_LONGEST_ARRAY, max(0, change.number("value"))))
            kept = holder[step][:size] if isinstance(holder[step], list) else []
            holder[step] = kept + [{} for _ in range(size - len(kept))]
        else:
            refers = change.reference("objectReference").id
            holder[step] = change.part("objectReference").data if refers else change.text("value")
