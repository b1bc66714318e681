"""Games in the styles that tutorials teach. Each has one bug, in `bug.gd` unless it says where."""

from tests.worlds.godot.studio import WALKER, WASD, Scene, project, vector

FAILS = 'get_node_or_null("Nothing").explode()'
ESCAPE = 16777217
LOOKER = """
    extends KinematicBody
    var velocity = Vector3()
    func _ready():
        Input.set_mouse_mode(Input.MOUSE_MODE_CAPTURED)
    func _input(event):
        if event is InputEventMouseMotion and %s:
            rotate_y(deg2rad(-event.relative.x * 0.2))
            $Head.rotation.x = clamp($Head.rotation.x - event.relative.y * 0.003, -1.5, 1.5)
    func _physics_process(delta):
        var way = Vector3()
        if Input.is_action_pressed("move_forward"): way -= transform.basis.z
        if Input.is_action_pressed("move_back"): way += transform.basis.z
        if Input.is_action_pressed("move_left"): way -= transform.basis.x
        if Input.is_action_pressed("move_right"): way += transform.basis.x
        var fall = velocity.y - 18 * delta
        velocity = velocity.linear_interpolate(way.normalized() * 7, 6 * delta)
        velocity.y = 6.5 if is_on_floor() and Input.is_action_just_pressed("jump") else fall
        velocity = move_and_slide(velocity, Vector3.UP, true)
        var target = $Head/Camera/RayCast.get_collider()
        if Input.is_action_just_pressed("interact") and target and target.is_in_group("things"):
            target.operate()
"""


def first_person(folder, looks="true"):
    """The bug is behind a door that a switch on the wall opens."""
    level = Scene()
    level.room(6, 12)
    level.box("Partition", (-1, 1.5, -2), (4, 3, 0.4))
    level.box("Door", (2, 1.5, -2), (2, 3, 0.4))
    thing = 'extends StaticBody\nfunc _ready():\n\tadd_to_group("things")\nfunc operate():\n\t'
    opens = '$"../Door".translation.y = 6 - $"../Door".translation.y'
    level.box("Switch", (-2.9, 1.1, 1), (0.2, 0.3, 0.3), script=thing + opens)
    level.box("Bug", (-2, 0.2, -5), (0.4, 0.4, 0.4), script=thing + FAILS)
    level.player(LOOKER % looks, at=(0, 0.5, 3))
    head = level.node("Head", "Spatial", "Player", (0, 1.6, 0))
    camera = level.node("Camera", "Camera", head)
    level.node("RayCast", "RayCast", camera, enabled="true", cast_to=vector(0, 0, -2))
    return project(folder, level, WASD | {"interact": "E"})


def captured_mouse(folder):
    """A headless engine never says that it has captured the mouse."""
    return first_person(folder, "Input.get_mouse_mode() == Input.MOUSE_MODE_CAPTURED")


def third_person(folder):
    """The camera trails the player, and the bug takes two jumps."""
    level = Scene()
    level.room(10, 10)
    level.box("Crate", (1, 0.5, -3.5), (2, 1, 3))
    level.box("Ledge", (3.5, 1, -3.5), (3, 2, 3))
    level.trigger("Bug", (4, 2.8, -4), FAILS)
    level.player("""
        extends KinematicBody
        var velocity = Vector3()
        func _physics_process(delta):
            var view = get_viewport().get_camera().global_transform.basis
            var way = view.x * (held("move_right") - held("move_left"))
            way += view.z * (held("move_back") - held("move_forward"))
            way = (way * Vector3(1, 0, 1)).normalized()
            if way:
                rotation.y = lerp_angle(rotation.y, atan2(way.x, way.z), 10 * delta)
            var run = (velocity * Vector3(1, 0, 1)).move_toward(way * 5, 25 * delta)
            velocity = run + Vector3(0, velocity.y - 20 * delta, 0)
            if is_on_floor() and Input.is_action_pressed("jump"):
                velocity.y = 7.5
            velocity = move_and_slide(velocity, Vector3.UP)
        func held(action):
            return Input.get_action_strength(action)
    """)
    leash = """
        extends Camera
        func _physics_process(delta):
            var target = $"../Player".translation
            var away = ((translation - target) * Vector3(1, 0, 1)).normalized()
            look_at_from_position(target + away * 4 + Vector3(0, 3, 0), target, Vector3.UP)
    """
    level.node("Camera", "Camera", at=(2, 3, 3), script=leash)
    return project(folder, level)


def ball(folder):
    """It rolls by the arrow keys on an open platform, and a fall loads the level again."""
    level = Scene()
    level.box("Platform", (0, -0.5, 0), (10, 1, 10))
    level.trigger("Coin", (3, 0.5, 3), "queue_free()")
    level.trigger("Bug", (-3, 0.5, -2), FAILS)
    level.trigger("Abyss", (0, -6, 0), "get_tree().reload_current_scene()", (80, 2, 80))
    rolls = """
        extends RigidBody
        func _physics_process(delta):
            if Input.is_action_pressed("ui_up"): angular_velocity.x -= 30 * delta
            elif Input.is_action_pressed("ui_down"): angular_velocity.x += 30 * delta
            if Input.is_action_pressed("ui_left"): angular_velocity.z += 30 * delta
            elif Input.is_action_pressed("ui_right"): angular_velocity.z -= 30 * delta
    """
    level.node("Ball", "RigidBody", at=(0, 1, 0), script=rolls, angular_damp=1.5, can_sleep="false")
    level.node("Shape", "CollisionShape", "Ball", shape=level.resource("SphereShape", radius=0.5))
    level.node("Camera", "Camera", at=(0, 8, 8), rotation_degrees=vector(-45, 0, 0))
    return project(folder, level, {})


def tank(folder):
    """The keys are written into the script, and two of them turn."""
    level = Scene()
    level.room()
    level.box("Pillar", (1.5, 1, 1.5), (1, 2, 1))
    level.trigger("Bug", (3, 0.5, 3), FAILS)
    level.player("""
        extends KinematicBody
        func _physics_process(delta):
            rotate_y((held(KEY_A) - held(KEY_D)) * 2.5 * delta)
            var way = transform.basis.z * (held(KEY_S) - held(KEY_W))
            move_and_slide(way * 4 + Vector3.DOWN * 5, Vector3.UP)
        func held(key):
            return int(Input.is_key_pressed(key))
    """, name="Tank")  # fmt: skip
    level.node("Camera", "Camera", "Tank", (0, 4, 5), rotation_degrees=vector(-30, 0, 0))
    return project(folder, level, {})


def menus(folder):
    """A splash screen, two menus and a pause menu, whose last button has the bug."""
    go = 'get_tree().change_scene("res://%s.tscn")'
    wait = 'extends Control\nfunc _ready():\n\tyield(get_tree().create_timer(2), "timeout")\n\t'
    splash = Scene("Splash", "Control", wait + go % "title")
    title, difficulty = Scene("Title", "Control"), Scene("Difficulty", "Control")
    button(title, "Exit", "get_tree().quit()")
    button(title, "Campaign", go % "difficulty")
    button(difficulty, "Back", go % "title")
    button(difficulty, "Easy", go % "level")
    level = Scene()
    level.room(4, 4)
    level.player()
    pauses = """
        extends Control
        func _input(event):
            if event.is_action_pressed("pause"):
                visible = not visible
                get_tree().paused = visible
    """
    level.node("Pause", "Control", script=pauses, pause_mode=2, visible="false")
    button(level, "Resume", "get_parent().hide(); get_tree().paused = false", "Pause")
    button(level, "Leave", "get_tree().quit()", "Pause")
    button(level, "Bug", FAILS, "Pause")
    scenes = {"splash": splash, "title": title, "difficulty": difficulty, "level": level}
    return project(folder, {f"{n}.tscn": s for n, s in scenes.items()}, WASD | {"pause": ESCAPE})


def grid_map(folder):
    """The bug is a tile of the mesh library that has no shape. Its name holds "sea"."""
    level = Scene()
    mesh = level.resource("CubeMesh", size=vector(2, 2, 2))
    shape = level.resource("BoxShape", extents=vector(1, 1, 1))
    shapes = f"[ {shape}, Transform( 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0 ) ]"
    items = {"item/0/mesh": mesh, "item/0/shapes": shapes, "item/1/mesh": mesh}
    lays = """
        extends GridMap
        func _ready():
            for x in range(-3, 3):
                for z in range(-3, 3):
                    set_cell_item(x, -1, z, int(x == 1 and z == -2))
                    if x in [-3, 2] or z in [-3, 2]:
                        set_cell_item(x, 0, z, 0)
    """
    library = level.resource("MeshLibrary", **items)
    level.node("ResearchLab", "GridMap", script=lays, mesh_library=library)
    level.trigger("Coin", (-3, 0.5, 3), "queue_free()")
    level.player()
    return project(folder, level)


def room(folder, code=FAILS, player=WALKER, **more):
    """The least game: a trigger runs the code."""
    level = Scene()
    level.room(4, 4)
    level.trigger("Bug", (1.5, 0.5, 1.5), code)
    level.player(player)
    return project(folder, level, **more)


def button(scene, name, code, parent="."):
    script = f"extends Button\nfunc _on_pressed():\n\t{code}\n"
    top = 40 * len(scene.connections)
    place = {"margin_top": top, "margin_bottom": top + 30, "margin_right": 100}
    path = scene.node(name, "Button", parent, script=script, text=f'"{name}"', **place)
    scene.connect(path, "pressed", path, "_on_pressed")


STYLES = first_person, captured_mouse, third_person, ball, tank, menus, grid_map
