# All that the probe needs of Godot 3 and that Godot 4 spells differently.

const FLOAT = TYPE_REAL

var _sphere = SphereShape.new()
var _query = PhysicsShapeQueryParameters.new()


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
