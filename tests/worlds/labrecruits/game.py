"""The simulator, changed to behave as the game's sources say that the game does.

It runs in ticks of 0.02 s, a move only stores a target, and a door has a solid leaf that swings.
"""

import math
from itertools import count

import numpy as np

from playprobe.core.geometry import Box
from playprobe.navigation.sight import in_sight
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.characters import hunt, patrol
from playprobe.worlds.lab.physics import STRIDE, Solid
from playprobe.worlds.lab.shapes import turned
from playprobe.worlds.lab.vision import EYE_HEIGHT
from playprobe.worlds.lab.world import LabWorld
from tests.worlds.labrecruits.baking import bake, vector

TICK = 0.02
TAGS = {
    "button": "Switch",
    "door": "Door",
    "screen": "ColorScreen",
    "flag": "Goal",
    "npc": "NPC",
    "monster": "Enemy",
    "agent": "Player",
    "fire": "Dynamic",
    "furniture": "Decoration",
}


class Game(LabWorld):
    def __init__(self, level):
        super().__init__(level, LabOptions())
        self.mesh = bake(level, self._layout.physics)
        self._vertices = np.array([[v[c] for c in "xyz"] for v in self.mesh["vertices"]])
        self._doors = [thing for thing in self._layout.fixtures if thing.kind == "door"]
        self._counter = count(-2000, -2)

    def start(self, view_distance=10, agent_speed=STRIDE, **_):
        self.reset(0)
        self.ticks, self.targets, self.presses = 0, {}, {}
        self._view_distance, self._speed = view_distance, agent_speed
        self._swings = {door.id: 50 * (door.id in self._state.active) for door in self._doors}
        self._numbers = {name: next(self._counter) for name in self._layout.things}

    @property
    def players(self):
        return self._state.players

    def run_until(self, seconds):
        state, floorplan = self._state, self._layout.floorplan
        while (self.ticks + 1) * TICK <= seconds:
            self.ticks += 1
            for door, swing in self._swings.items():
                self._swings[door] = (
                    min(swing + 1, 50) if door in state.active else max(swing - 1, 0)
                )
            for name, player in self.players.items():
                if player.alive:
                    self._stride(name, player)
            if self.ticks % 5 == 0:
                for monster in state.monsters.values():
                    hunt(monster, self.players.values(), self.ticks // 5, floorplan)
                for walker in state.walkers.values():
                    patrol(walker, floorplan)

    def interact(self, agent, name):
        player, button = self.players[agent], self._layout.things.get(name)
        near = button and button.kind == "button" and math.dist(player.feet, button.cell) <= 1.5
        if near and self._idle(name) > 0.5:
            self.presses[name] = self.ticks
            self._press(player, name)

    def observation(self, agent):
        player, layout = self.players[agent], self._layout
        eye = player.feet[0], player.feet[1] + EYE_HEIGHT, player.feet[2]
        boxes = {name: self._collider(name) for name in layout.things if name != agent}
        near = {
            n: b for n, b in boxes.items() if math.dist(eye, b.nearest(eye)) <= self._view_distance
        }

        def seen(points, kinds):
            hiding = [box for name, box in near.items() if layout.things[name].kind in kinds]
            walls = np.array([*layout.structure, *hiding], float).reshape(-1, 2, 3)
            return in_sight(eye, np.array(points, float).reshape(-1, 3), walls)

        objects = seen([box.centre for box in near.values()], TAGS.keys() - {"fire"})
        objects &= np.array([not self._is_walled_in(box.centre) for box in near.values()], bool)
        close = np.flatnonzero(np.linalg.norm(self._vertices - eye, axis=1) < self._view_distance)
        vertices = close[seen(self._vertices[close], ("furniture", "door", "screen"))]
        body = {"position": vector(player.feet), "health": player.health, "score": player.score}
        return {
            "meta": {"tick": self.ticks, "time": "", "gameover": self._state.finished},
            "agent": {"id": agent, "velocity": vector((0, 0, 0)), "mood": "", **body},
            "objects": [self._object(n) for n, shown in zip(near, objects, strict=True) if shown],
            "navMeshIndices": vertices.tolist(),
        }

    def _is_walled_in(self, point):
        return any(wall.contains(point) for wall in self._layout.walls)

    def _idle(self, button):
        return (self.ticks - self.presses[button]) * TICK if button in self.presses else 3.4e38

    def _stride(self, name, player):
        feet, layout = player.feet, self._layout
        target = self.targets.get(name, feet)
        if math.dist(feet, target) ** 2 < 0.1:
            self.targets.pop(name, None)
            target = feet
        nearby = layout.nearby(feet)
        doors = [door for door in self._doors if math.dist(door.cell, feet) < 3]
        leaves = [Solid.of(part) for door in doors for part in self._leaf(door)]
        parts = math.ceil(self._speed / STRIDE)
        for _ in range(parts):
            share = self._speed / parts / max(math.dist(feet, target), self._speed / parts)
            towards = tuple(a + (b - a) * share for a, b in zip(feet, target, strict=True))
            feet = layout.physics.stride(feet, towards, leaves)
        player.feet = feet
        self._touch(player, [t for t in nearby if t.kind in ("button", "flag", "fire")])

    def _leaf(self, door):
        """As five posts from the hinge outwards."""
        angle, (x, y, z) = self._swings[door.id] / 50 * math.pi / 2, door.cell
        for length in (0.15, 0.45, 0.75, 1.05, 1.35):
            dx, dz = -0.45 - length * math.sin(angle), 0.75 - length * math.cos(angle)
            dx, dz = turned(dx, dz, door.facing)
            yield Box.around((x + dx, y + 1, z + dz), (0.3, 2, 0.3))

    def _collider(self, name):
        thing = self._layout.things[name]
        if thing.kind != "door":
            return self._layout.box(name, self._state)
        lows, highs = zip(*self._leaf(thing), strict=True)
        return Box(tuple(map(min, *lows)), tuple(map(max, *highs)))

    def _object(self, name):
        thing, box = self._layout.things[name], self._collider(name)
        entity = self._layout.entity(name, self._state)
        width, height, depth = (high - low for low, high in zip(*box, strict=True))
        moves = name not in self._layout.boxes
        position = (box.centre[0], box.low[1], box.centre[2]) if moves else thing.cell
        label = f"{TAGS[thing.kind]}(Clone)" if name.startswith(f"{thing.kind}@") else name
        described = {
            "name": ("Agent " * (thing.kind == "agent") + label).split("@")[0],
            "tag": TAGS[thing.kind],
            "id": self._numbers[name],
            "transform": {
                "position": vector(position),
                "rotation": vector((0, 90 * "wsen".index(thing.facing), 0)),
            },
            "colliders": [{"center": vector(box.centre), "size": vector((-width, height, depth))}],
        }
        if thing.kind == "agent":
            described["colliders"] = []
        if thing.kind == "fire":
            described["FireHazard"] = {}
        if thing.kind in ("button", "door"):
            described["Toggleable"] = {"isActive": name in self._state.active}
        if thing.kind == "button":
            described["Interactable"] = {
                "interactable": True,
                "interactionCooldown": 0.5,
                "timeSinceInteraction": self._idle(name),
            }
        if colour := entity.properties.get("colour"):
            channels = [byte / 255 for byte in bytes.fromhex(colour[1:7])]
            code = {"colorCode": dict(zip("rgb", channels, strict=True))}
            described["Colorized" if thing.kind == "button" else "ColorScreen"] = code
        return described
