"""A probe written from docs/protocol.md with the standard library: `python vault.py PORT [BUG]`.

Two rooms. The lever opens the gate between them, and the bell is behind it.
"""

import json
import math
import os
import signal
import socket
import sys

BUG = ""
RADIUS, STRIDE = 0.3, 0.3
WELCOME = {
    "protocol": 1,
    "traits": {
        "agents": ["player"],
        "step_seconds": 0.1,
        "speed": 3,
        "radius": RADIUS,
        "height": 1.7,
        "reach": 2,
    },
    "actions": ["move", "press"],
}
FLOORS = [{"centre": [x, -0.5, 0], "size": [6, 1, 6]} for x in (0, 6)]
WALLS = [{"centre": [3, 1.5, z], "size": [0.2, 3, 2]} for z in (-2, 2)]
GATE = {"centre": [3, 1.5, 0], "size": [0.2, 3, 2]}


class Vault:
    def __init__(self):
        self.feet, self.is_open, self.rings = [0, 0, 0], False, 0

    def entities(self):
        lever = entity("lever", [-2, 1, 2], [0.2] * 3, ["selectable"], pulled=self.is_open)
        bell = entity("bell", [8, 1, 2], [0.2] * 3, ["selectable"], rung=self.rings > 0)
        bars = ["opens"] if self.is_open else ["opens", "blocks"]
        return [lever, bell, entity("gate", *GATE.values(), bars, open=self.is_open)]

    def step(self, action):
        before, used, incidents = self.entities(), [], []
        if BUG == "hole" and self.feet[0] > 5:
            self.feet[1] -= 1
        elif action.get("type") == "move":
            self.walk(action["towards"])
        elif action.get("type") == "press":
            used = [e["id"] for e in before[:2] if e["id"] == action["entity"] and self.reaches(e)]
        if "lever" in used:
            self.is_open = not self.is_open
        if "bell" in used:
            incidents = self.ring()
        return {
            "agents": {"player": {"position": self.feet, "used": used}},
            "entities": {"set": [each for each in self.entities() if each not in before]},
            "incidents": incidents,
        }

    def reaches(self, thing):
        return math.dist(self.feet, [(a + b) / 2 for a, b in zip(*thing["box"], strict=True)]) <= 2

    def walk(self, goal):
        dx, dz = goal[0] - self.feet[0], goal[2] - self.feet[2]
        share = min(1, STRIDE / (math.hypot(dx, dz) or 1))
        for axis, length in (0, dx * share), (2, dz * share):
            end = list(self.feet)
            end[axis] += length
            solids = WALLS if self.is_open else [*WALLS, GATE]
            if abs(end[0] - 3) < 6 and abs(end[2]) < 3 and not any(hits(s, end) for s in solids):
                self.feet = end

    def ring(self):
        self.rings += 1
        if BUG in ("SIGKILL", "SIGSTOP"):
            print("the bell cracks", flush=True)  # noqa: T201
            os.kill(os.getpid(), getattr(signal, BUG))
        fault = {"type": "fault", "kind": "exception", "key": "ring", "message": "No clapper"}
        return [fault if BUG == "exception" else {"type": "effect", "what": "a chime"}]


def entity(name, centre, size, affordances, **properties):
    box = [[c + side * s / 2 for c, s in zip(centre, size, strict=True)] for side in (-1, 1)]
    return {
        "id": name,
        "kind": name,
        "box": box,
        "affordances": affordances,
        "properties": properties,
    }


def hits(solid, feet):
    return all(abs(feet[i] - solid["centre"][i]) < solid["size"][i] / 2 + RADIUS for i in (0, 2))


def converse(stream):
    vault = None
    for line in stream:
        request = json.loads(line)
        if request["type"] == "hello":
            reply = WELCOME
        elif request["type"] == "reset":
            vault = Vault()
            reply = {
                "agents": {"player": {"position": vault.feet}},
                "entities": {"set": vault.entities()},
                "solids": FLOORS + WALLS,
            }
        elif request["type"] == "step" and vault:
            reply = vault.step(request["actions"].get("player", {}))
        else:
            reply = {"error": f"I cannot do '{request['type']}' now."}
        stream.write(json.dumps(reply).encode() + b"\n")
        stream.flush()


if __name__ == "__main__":
    BUG = "".join(sys.argv[2:])
    # With no SO_REUSEADDR, as in most engines.
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", int(sys.argv[1])))
        listener.listen()
        print("listening", flush=True)  # noqa: T201
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile("rwb") as stream:
                converse(stream)
