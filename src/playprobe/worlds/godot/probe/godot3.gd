# All that the probe needs of Godot 3 and that Godot 4 spells differently.

const FLOAT = TYPE_REAL
const DOUBLE_CLICK = "doubleclick"
const UI_ACTIONS = [
	"accept", "select", "cancel", "focus_next", "focus_prev", "left", "right", "up", "down", "page_up",
	"page_down", "home", "end"
]

var _sphere = SphereShape.new()
var _query = PhysicsShapeQueryParameters.new()


# From 3.5 on, a build without a screen never delivers the input that it has gathered.
func act_as_if_on_a_screen(_tree):
	Input.set_use_accumulated_input(false)


func is_packed():
	return not File.new().file_exists("res://project.godot")


func is_set_by_the_game(setting):
	return not setting.trim_prefix("input/ui_") in UI_ACTIONS


func frames():
	return Engine.get_idle_frames()


func packed(numbers):
	return PoolIntArray(numbers)


func remove_at(list, index):
	list.remove(index)


func all_under(node):
	var found = [node]
	for child in node.get_children():
		found += all_under(child)
	return found


func active_camera(node):
	return null if node is Node2D else node.get_viewport().get_camera()


func in_the_window(viewport, spot):
	var container = viewport.get_parent()
	if container is ViewportContainer:
		var local = spot * (container.stretch_shrink if container.stretch else 1)
		return in_the_window(container.get_viewport(), container.get_global_transform_with_canvas() * local)
	return null if container else viewport.get_final_transform() * spot


func scale_of(_control):
	return Vector2.ONE


func flat_size(shape):
	if shape is RectangleShape2D:
		return 2 * shape.extents
	var radius = shape.get("radius") if shape.get("radius") else 16
	return Vector2(0, 2 * radius + (shape.height if shape is CapsuleShape2D else 0))


func code_of(character):
	return character.ord_at(0)


# With what a keyboard sends along. Null if it names no key.
func as_pressed(event):
	var physical = event.get("physical_scancode")
	event.scancode = event.scancode if event.scancode or not physical else physical
	event.set("physical_scancode", physical if physical else event.scancode)
	return event if event.scancode else null


func spelt(event):
	return event.as_text()


func is_a(node, kind):
	return node.is_class(kind)


func holds(ancestor, node):
	return ancestor == node or ancestor.is_a_parent_of(node)


func on(source, event, target, method, bound):
	if not source.is_connected(event, target, method):
		source.connect(event, target, method, bound)


func listeners(source, event):
	var found = []
	for connection in source.get_signal_connection_list(event):
		found.append(connection.target)
	return found


func never_pause(node):
	node.pause_mode = Node.PAUSE_MODE_PROCESS
	node.process_priority = -1000000


func frames_per_second():
	return Engine.iterations_per_second


func file_of(scene):
	return scene.filename


func change_scene(tree, file):
	tree.change_scene(file)


func camera(tree):
	return tree.root.get_camera()


func new_server():
	return TCP_Server.new()


func decode(bytes):
	return parse_json(bytes.get_string_from_utf8())


func encode(message):
	return (to_json(message) + "\n").to_utf8()


func events_of(action):
	return InputMap.get_action_list(action)


func key_event(key):
	var event = InputEventKey.new()
	event.scancode = OS.find_scancode_from_string(key)
	return event


func toggle(button):
	button.pressed = not button.pressed


func collide(a, b):
	return a.collision_mask & b.collision_layer or b.collision_mask & a.collision_layer


func space(tree):
	return tree.root.world.direct_space_state


func ray(space, from, to, mask, excluded):
	return space.intersect_ray(from, to, excluded, mask)


func overlaps(space, centre, radius, mask, excluded):
	if not is_equal_approx(_sphere.radius, radius):
		_sphere.radius = radius
	_query.set_shape(_sphere)
	_query.transform = Transform(Basis(), centre)
	_query.collision_mask = mask
	_query.exclude = excluded
	return space.intersect_shape(_query, 1)


func half_size(box):
	return box.extents


func capsule_tip(capsule):
	return Vector3(0, 0, capsule.height / 2)


func corners(shape):
	if shape is ConvexPolygonShape:
		return shape.points
	if shape is ConcavePolygonShape:
		return shape.get_faces()
	if shape is RayShape:
		return [Vector3(), Vector3(0, 0, shape.length)]
	return []


func looks_solid(material):
	if material is SpatialMaterial:
		return not (material.flags_transparent or material.emission_enabled)
	return material == null


func surface_material(instance):
	return instance.get_surface_material(0) if instance.get_surface_material_count() else null
