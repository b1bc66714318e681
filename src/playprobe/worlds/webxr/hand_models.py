"""Stand-ins for A-Frame's models of hands and controllers, which are dead until one has loaded."""

import base64
import json
import struct

_GESTURES = ("Open", "Point", "Point + Thumb", "Fist", "Hold", "Thumb Up")
_BONES = 25
_FACE_BUTTONS = [f"{letter}_button" for letter in "abxy"]
_LEVERS = "trigger", "squeeze", "thumbstick"
_BYTE, _FLOAT = 5121, 5126


def posed_hand() -> bytes:
    """For `hand-controls`, which takes the second child for the skin."""
    return _model(
        nodes=[{"children": [1, 2]}, {}, {"mesh": 0}],
        animations=[{"name": name, "channels": [], "samplers": []} for name in _GESTURES],
    )


def tracked_hand() -> bytes:
    """For `hand-tracking-controls`. Colliders go by a bone's number, so all are at the tip."""
    tip, *others = bones = list(range(2, 2 + _BONES))
    return _model(
        nodes=[
            {"children": [1, tip]},
            {"mesh": 0, "skin": 0},
            {"name": "index-finger-tip", "children": others},
            *({} for _ in others),
        ],
        skins=[{"joints": bones}],
    )


def controller() -> bytes:
    """For `meta-touch-controls`, which finds the parts that it moves and tints by their names."""
    levers = *_LEVERS, "thumbstick_xaxis", "thumbstick_yaxis"
    moving = [*_FACE_BUTTONS, *(f"xr_standard_{name}" for name in levers)]
    parts = [
        *({"name": name, "mesh": 0} for name in (*_LEVERS, *_FACE_BUTTONS)),
        *({"name": f"{name}_pressed_{end}"} for name in moving for end in ("value", "min", "max")),
    ]
    return _model(nodes=[{"children": list(range(1, len(parts) + 1))}, *parts])


def _model(**parts: object) -> bytes:
    """A glTF file whose one mesh is a tiny triangle on the first bone."""
    corners = struct.pack("<9f", 0, 0, 0, 0.01, 0, 0, 0, 0.01, 0)
    data = corners + struct.pack("<12f", *(1, 0, 0, 0) * 3) + bytes(12)
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    each = {"bufferView": 0, "count": 3, "componentType": _FLOAT, "type": "VEC4"}
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2}}]}
        ],
        "accessors": [
            {**each, "type": "VEC3", "min": [0, 0, 0], "max": [0.01, 0.01, 0]},
            {**each, "byteOffset": len(corners)},
            {**each, "byteOffset": len(data) - 12, "componentType": _BYTE},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": uri, "byteLength": len(data)}],
    }
    return json.dumps(model | parts).encode()
