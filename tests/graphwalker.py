"""Small GraphWalker models for tests."""

import json
from pathlib import Path

from playprobe.formats.graphwalker.reader import read_graphwalker
from playprobe.models.machine import Machine


def graph(*edges, name="M", start="a", vertices=None, **more):
    """An edge is written `a>b`, which is also its id, or as that with a dict of its other keys."""
    edges = [(edge, {}) if isinstance(edge, str) else edge for edge in edges]
    ends = dict.fromkeys(end for text, _ in edges for end in text.split(">") if end)
    return {
        "name": name,
        "startElementId": start,
        "vertices": [
            {"id": end, "name": f"v_{end}", **(vertices or {}).get(end, {})}
            for end in {**ends, **(vertices or {})}
        ],
        "edges": [
            dict(zip(("sourceVertexId", "targetVertexId"), text.split(">"), strict=True))
            | {"id": text, "name": f"e_{text.replace('>', '')}", **keys}
            for text, keys in edges
        ],
        **more,
    }


def machine_of(*graphs, **top):
    return Machine(read_graphwalker({Path("m.json"): {"models": list(graphs), **top}}))


def saved(path, *graphs):
    path.write_text(json.dumps({"models": graphs}))
    return path
