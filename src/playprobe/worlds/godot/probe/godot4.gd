# All that the probe needs of Godot 4 and that Godot 3 spells differently.

const FLOAT = TYPE_FLOAT
const DOUBLE_CLICK = "double_click"
const RENAMED = {
	"Spatial": "Node3D", "KinematicBody": "CharacterBody3D", "PlaneShape": "WorldBoundaryShape3D"
}

var _sphere = SphereShape3D.new()
var _query = PhysicsShapeQueryParameters3D.new()


func act_as_if_on_a_screen(tree):
	var prefix = "display/window/size/viewport_"
	var width = ProjectSettings.get_setting(prefix + "width")
	tree.root.size = Vector2i(width, ProjectSettings.get_setting(prefix + "height"))
	tree.root.gui_embed_subwindows = true
	tree.root.notification.call_deferred(Node.NOTIFICATION_VP_MOUSE_ENTER)


func is_packed():
	return not FileAccess.file_exists("res://project.godot")


func is_set_by_the_game(setting):
	return ProjectSettings.property_get_revert(setting) == null


func frames():
	return Engine.get_process_frames()


func packed(numbers):
	return PackedInt32Array(numbers)


func remove_at(list, index):
	list.remove_at(index)


func all_under(node):
	return node.find_children("*", "", true, false)


func active_camera(node):
	return null if node is Node2D else node.get_viewport().get_camera_3d()


func in_the_window(viewport, spot):
	var is_shown = viewport is Window or viewport.get_parent() is SubViewportContainer
	return viewport.get_screen_transform() * spot if is_shown else null


func scale_of(control):
	return control.scale if control.scale.x and control.scale.y else Vector2.ONE


func flat_size(shape):
	return shape.get_rect().size


func code_of(character):
	return character.unicode_at(0)


# With what a keyboard sends along. Null if it names no key.
func as_pressed(event):
	event.keycode = event.keycode if event.keycode else event.physical_keycode
	event.physical_keycode = event.physical_keycode if event.physical_keycode else event.keycode
	event.key_label = event.keycode
	if event.keycode < 128:
		event.unicode = char(event.keycode).to_lower().unicode_at(0) if event.keycode else 0
	return event if event.keycode else null


func spelt(event):
	return event.as_text_keycode() if event is InputEventKey else event.as_text()


func is_a(node, kind):
	return node.is_class(RENAMED.get(kind, kind + "3D")) or node.is_class(kind)


func holds(ancestor, node):
	return ancestor == node or ancestor.is_ancestor_of(node)


func on(source, event, target, method, bound):
	if not source.is_connected(event, Callable(target, method)):
		source.connect(event, Callable(target, method).bindv(bound))


func listeners(source, event):
	var found = []
	for connection in source.get_signal_connection_list(event):
		found.append(connection.callable.get_object())
	return found


func never_pause(node):
	node.process_mode = Node.PROCESS_MODE_ALWAYS
	node.process_priority = -1000000
	node.set("process_physics_priority", -1000000)


func frames_per_second():
	return Engine.physics_ticks_per_second


func file_of(scene):
	return scene.scene_file_path


func change_scene(tree, file):
	tree.change_scene_to_file.call_deferred(file)


func camera(tree):
	return tree.root.get_camera_3d()


func new_server():
	return TCPServer.new()


func decode(bytes):
	return JSON.parse_string(bytes.get_string_from_utf8())


func encode(message):
	return (JSON.stringify(message) + "\n").to_utf8_buffer()


func events_of(action):
	return InputMap.action_get_events(action)


func key_event(key):
	var event = InputEventKey.new()
	event.keycode = OS.find_keycode_from_string(key)
	event.physical_keycode = event.keycode
	return event


func toggle(button):
	button.button_pressed = not button.button_pressed


func collide(a, b):
	return a.collision_mask & b.collision_layer


func space(tree):
	return tree.root.world_3d.direct_space_state


func ray(space, from, to, mask, excluded):
	return space.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask, _rids(excluded)))


func overlaps(space, centre, radius, mask, excluded):
	_sphere.radius = radius
	_query.shape = _sphere
	_query.transform = Transform3D(Basis(), centre)
	_query.collision_mask = mask
	_query.exclude = _rids(excluded)
	return space.intersect_shape(_query, 1)


func half_size(box):
	return box.size / 2


func capsule_tip(capsule):
	return Vector3(0, capsule.height / 2 - capsule.radius, 0)


func corners(shape):
	if shape is ConvexPolygonShape3D:
		return shape.points
	if shape is ConcavePolygonShape3D:
		return shape.get_faces()
	if shape is SeparationRayShape3D:
		return [Vector3(), Vector3(0, 0, shape.length)]
	return []


func looks_solid(material):
	if material is BaseMaterial3D:
		var is_opaque = material.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED
		return is_opaque and not material.emission_enabled
	return material == null


func surface_material(instance):
	var count = instance.get_surface_override_material_count()
	return instance.get_surface_override_material(0) if count else null


func _rids(excluded):
	var rids: Array[RID] = []
	rids.assign(excluded)
	return rids
