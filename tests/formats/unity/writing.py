"""Writes small scenes and prefabs in Unity's text form."""

import hashlib
import math
from itertools import count

import yaml

BUILT_IN = "0000000000000000e000000000000000"
CUBE, SPHERE, PLANE, QUAD = 10202, 10207, 10209, 10210
CLASSES = {"GameObject": 1, "Transform": 4, "MonoBehaviour": 114, "PrefabInstance": 1001}


def guid(name):
    return hashlib.md5(name.encode()).hexdigest()


def to(file_id, asset=None):
    return {"fileID": file_id, **({"guid": guid(asset), "type": 3} if asset else {})}


def xyz(values):
    return dict(zip("xyzw", map(float, values), strict=False))


def about(axis, degrees):
    half = math.radians(degrees) / 2
    return (*(math.sin(half) * (axis == name) for name in "xyz"), math.cos(half))


def event(*calls):
    """Each call is a target's id and a method."""
    wired = [{"m_Target": to(t), "m_MethodName": name, "m_CallState": 2} for t, name in calls]
    return {"m_PersistentCalls": {"m_Calls": wired}}


def script(name="Script.cs", **fields):
    return "MonoBehaviour", {"m_Enabled": 1, "m_Script": to(11500000, name), **fields}


def trigger(*calls):
    return script("EventTrigger.cs", m_Delegates=[{"eventID": 4, "callback": event(*calls)}])


def button(*calls, **fields):
    common = {"m_Navigation": {"m_Mode": 3}, "m_Interactable": 1, "m_OnClick": event(*calls)}
    return script("Button.cs", **common | fields)


def grabbable(*calls, **fields):
    common = {"m_InteractionManager": to(0), "m_Colliders": [], "m_SelectEntered": event(*calls)}
    return script("XRGrabInteractable.cs", **common | fields)


def box(**fields):
    return "BoxCollider", {"m_IsTrigger": 0, "m_Enabled": 1, "m_Size": xyz((1, 1, 1)), **fields}


def mesh(shape, kind="MeshFilter"):
    return kind, {"m_Mesh": {"fileID": shape, "guid": BUILT_IN, "type": 0}}


RENDERER = "MeshRenderer", {"m_Enabled": 1}


class File:
    """An object's id is that of its GameObject. Its transform and its components follow on."""

    def __init__(self, folder, name="Main.unity"):
        self.path = folder / "Assets" / name
        self.documents = {}
        self._ids = count(100, 100)

    def add(self, name, *parts, at=(0, 0, 0), size=(1, 1, 1), turn=(0, 0, 0, 1), **more):
        owner, parent, rect = next(self._ids), more.pop("parent", 0), more.pop("rect", None)
        place = {
            "m_LocalPosition": xyz(at),
            "m_LocalRotation": xyz(turn),
            "m_LocalScale": xyz(size),
            "m_Father": to(parent and parent + 1),
            **{key: xyz(value) for key, value in (rect or {}).items()},
        }
        self.documents[owner] = "GameObject", {"m_Name": name, "m_IsActive": 1, **more}, ""
        transform = "RectTransform" if rect else "Transform", place
        for offset, (kind, fields) in enumerate([transform, *parts], 1):
            self.documents[owner + offset] = kind, {"m_GameObject": to(owner), **fields}, ""
        return owner

    def instance(self, prefab, changes=(), parent=0, **lists):
        """A change is an id in the prefab, a property's path, and a value or a reference."""
        modifications = [
            {
                "target": to(target, prefab),
                "propertyPath": path,
                "value": "" if isinstance(value, dict) else value,
                "objectReference": value if isinstance(value, dict) else to(0),
            }
            for target, path, value in changes
        ]
        modification = {
            "m_TransformParent": to(parent and parent + 1),
            "m_Modifications": modifications,
            **{key: [to(each, prefab) for each in ids] for key, ids in lists.items()},
        }
        fields = {"m_Modification": modification, "m_SourcePrefab": to(100100000, prefab)}
        self.documents[instance := next(self._ids) << 20] = "PrefabInstance", fields, ""
        return instance

    def stub(self, instance, original, kind):
        fields = {"m_CorrespondingSourceObject": to(original), "m_PrefabInstance": to(instance)}
        self.documents[instance ^ original] = kind, fields, " stripped"
        return instance ^ original

    def save(self):
        text = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
        for file_id, (kind, fields, stripped) in self.documents.items():
            body = yaml.dump({kind: fields}, Dumper=yaml.CDumper, default_flow_style=None)
            body = yaml.dump({kind: fields}) if body.startswith(f"{kind}: {{") else body
            text += f"--- !u!{CLASSES.get(kind, 65)} &{file_id}{stripped}\n{body}"
        return save_asset(self.path, text)


def save_asset(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.with_name(f"{path.name}.meta").write_text(
        f"fileFormatVersion: 2\nguid: {guid(path.name)}\n"
    )
    return path
