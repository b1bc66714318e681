"""Writes small Godot 3 projects, as the editor would save them."""

import os
import subprocess
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import playprobe
from playprobe.api.targets import set_up

EXAMPLES = Path(__file__).parents[3] / "examples" / "godot"
PLANTED = (
    r"res://bell.gd:12: Invalid get index '2'",
    r"res://chest.gd:10: Invalid get index 'metal'",
    r"res://crown.gd:6: Invalid get index 'glod'",
    r"After Cobweb, no input moves the player",
    r"The player can drop into a pit near x=[2-5]",
    r"The player falls through Planks",
)
WASD = {"move_forward": "W", "move_back": "S", "move_left": "A", "move_right": "D", "jump": " "}
WALKER = """
    extends KinematicBody
    var frozen = false
    var velocity = Vector3()
    func _physics_process(delta):
        var way = Vector3()
        way.x = Input.get_action_strength("move_right") - Input.get_action_strength("move_left")
        way.z = Input.get_action_strength("move_back") - Input.get_action_strength("move_forward")
        way = Vector3() if frozen else way.normalized() * 5
        velocity = Vector3(way.x, velocity.y - 20 * delta, way.z)
        if is_on_floor() and Input.is_action_just_pressed("jump") and not frozen:
            velocity.y = 7
        velocity = move_and_slide(velocity, Vector3.UP)
"""


def vector(x, y, z):
    return f"Vector3( {x:g}, {y:g}, {z:g} )"


class Scene:
    """Properties are given as Godot writes them, so a text needs its own quotes."""

    def __init__(self, root="Level", kind="Spatial", script=None):
        self.resources, self.nodes, self.connections = [], [], []
        self.files = {}
        self.node(root, kind, None, script=script)

    def resource(self, kind, **properties):
        number = len(self.resources) + 1
        self.resources.append(_section(f'sub_resource type="{kind}" id={number}', properties))
        return f"SubResource( {number} )"

    def external(self, file, kind):
        number = len(self.resources) + 1
        self.resources.append(f'[ext_resource path="res://{file}" type="{kind}" id={number}]')
        return f"ExtResource( {number} )"

    def node(self, name, kind, parent=".", at=None, script=None, **properties):
        if at:
            properties["translation"] = vector(*at)
        if script:
            self.files[f"{name.lower()}.gd"] = dedent(script).lstrip("\n")
            properties["script"] = self.external(f"{name.lower()}.gd", "Script")
        under = f' parent="{parent}"' if parent else ""
        self.nodes.append(_section(f'node name="{name}" type="{kind}"{under}', properties))
        return name if parent in (".", None) else f"{parent}/{name}"

    def box(self, name, at, size, kind="StaticBody", solid=True, drawn=True, **more):
        path = self.node(name, kind, at=at, **more)
        if drawn:
            mesh = self.resource("CubeMesh", size=vector(*size))
            self.node("Mesh", "MeshInstance", path, mesh=mesh)
        if solid:
            shape = self.resource("BoxShape", extents=vector(*(each / 2 for each in size)))
            self.node("Shape", "CollisionShape", path, shape=shape)
        return path

    def walls(self, width, depth):
        for sign, (across, along) in ((-1, ("West", "North")), (1, ("East", "South"))):
            self.box(across, (sign * (width + 1) / 2, 2, 0), (1, 4, depth))
            self.box(along, (0, 2, sign * (depth + 1) / 2), (width + 2, 4, 1))

    def room(self, width=8, depth=8):
        self.box("Floor", (0, -0.5, 0), (width, 1, depth))
        self.walls(width, depth)

    def player(self, script=WALKER, at=(0, 0.05, 0), name="Player"):
        self.node(name, "KinematicBody", at=at, script=script)
        shape = self.resource("CapsuleShape", radius=0.4, height=1)
        upright = vector(90, 0, 0)
        self.node(
            "Shape", "CollisionShape", name, (0, 0.9, 0), shape=shape, rotation_degrees=upright
        )

    def trigger(self, name, at, code, size=(0.6, 0.6, 0.6)):
        """An area that runs one line of code, on line 5, when `body` is the player."""
        script = "extends Area\nvar touches = 0\nfunc _on_entered(body):\n"
        script += f"\tif body is KinematicBody or body is RigidBody:\n\t\t{code}\n"
        self.box(name, at, size, "Area", drawn=False, script=script)
        self.connect(name, "body_entered", name, "_on_entered")

    def connect(self, source, signal, target, method):
        ends = f'from="{source}" to="{target}"'
        self.connections.append(f'[connection signal="{signal}" {ends} method="{method}"]')

    def __str__(self):
        resources = sorted(self.resources, key=lambda text: text.startswith("[sub"))
        return "\n\n".join(["[gd_scene format=2]", *resources, *self.nodes, *self.connections])


def project(folder, scenes, inputs=WASD, files=None, settings=""):
    """The first of the scenes, which go by their file names, is the main one."""
    scenes = scenes if isinstance(scenes, dict) else {"level.tscn": scenes}
    actions = "\n".join(f"{name}={_binding(key)}" for name, key in inputs.items())
    main = f'run/main_scene="res://{next(iter(scenes))}"'
    head = f"config_version=4\n[application]\n{main}\n[input]\n{actions}\n"
    contents = {"project.godot": head + settings, **(files or {})}
    for name, scene in scenes.items():
        contents |= {name: f"{scene}\n", **scene.files}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        (folder / name).write_text(text)
    return folder


def _section(head, properties):
    return "\n".join([f"[{head}]", *(f"{name} = {value}" for name, value in properties.items())])


def _binding(key):
    code = ord(key) if isinstance(key, str) else key
    return f'{{"deadzone": 0.5, "events": [ Object(InputEventKey,"scancode":{code}) ]}}'


def play(game, out, steps=400, agent="walker", **options):
    """With no time to shrink, since each replay starts an engine."""
    briefly = {"steps": steps, "shrink_seconds": 0, "min_coverage": 0 if steps else None}
    return playprobe.play(game, out=out, agent=agent, options=options, **briefly)


def walking(game, **options):
    return closing(set_up(str(game), options).open())


def messages(result):
    return [finding.message for finding in result.findings]


def engines():
    """The ids of this process's children that are Godot."""
    listed = subprocess.run(["pgrep", "-P", str(os.getpid()), "godot"], capture_output=True)
    return [int(pid) for pid in listed.stdout.split()]
