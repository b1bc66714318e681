"""A probe with raw controls alone, written from the manual: a safe that jams on its combination."""

import json
import socket
import sys

COMBINATION = ["left", "left", "right", "turn", "right", "left", "turn"]
TRAITS = {
    "agents": ["player"],
    "step_seconds": 0.1,
    "speed": 0,
    "radius": 0,
    "height": 0,
    "reach": 0,
}
JAM = {"type": "fault", "kind": "exception", "key": "jam", "message": "The door jams."}


def converse(lines):
    tumblers, held = 0, []
    for request in map(json.loads, lines):
        if request["type"] == "hello":
            yield {"protocol": 1, "actions": ["hold"], "traits": TRAITS}
            continue
        if request["type"] == "reset":
            tumblers, held = 0, []
        elif request["type"] != "step":
            yield {"error": "Unknown request."}
            continue
        hold = request.get("actions", {}).get("player", {"controls": [], "rest": 0})
        for control in hold["controls"]:
            if control not in held:
                tumblers = tumblers + 1 if COMBINATION[tumblers:][:1] == [control] else 0
        held = [] if hold["rest"] else hold["controls"]
        screen = {"controls": ["left", "right", "turn"], "variables": {"safe.tumblers": tumblers}}
        yield {
            "agents": {"player": {"position": [0, 0, 0], "screen": screen}},
            "incidents": [JAM] if tumblers == len(COMBINATION) else [],
        }


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        while True:
            with listener.accept()[0] as connection, connection.makefile("rw") as stream:
                for reply in converse(stream):
                    print(json.dumps(reply), file=stream, flush=True)
