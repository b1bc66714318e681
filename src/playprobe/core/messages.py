"""The messages of a played run; `event.Topic` describes them."""

from playprobe.core.action import Action, name_of
from playprobe.core.entity import Entity
from playprobe.core.observation import Observation


def entity_data(before: Entity | None, after: Entity | None) -> dict[str, object]:
    if after is None:
        return {"id": before and before.id, "gone": True}
    return {
        "id": after.id,
        "kind": after.kind,
        "position": after.box.centre,
        "box": [*after.box],
        "affordances": sorted(after.affordances),
        "properties": dict(after.properties),
    }


def agent_data(agent: str, now: Observation, action: Action | None) -> dict[str, object]:
    return {
        "id": agent,
        "position": now.position,
        "properties": dict(now.properties),
        "action": action and name_of(action),
        "used": now.used,
    }
