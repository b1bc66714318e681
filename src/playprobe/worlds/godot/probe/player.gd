# The player's body: where it is, and which inputs take it to a point or make it face one.

const AHEAD = Vector3(0, 0, -1)
const FLAT = Vector3(1, 0, 1)
const SECONDS_TO_TURN = 4.0

var node
var radius
var height
var mask
var excluded = []
var source = ""
# Whether it has a ray or an area to pick out things with.
var reaches_out = false
var velocity = Vector3()
# What Playprobe has learned; see `Controls` in controls.py.
var controls

var _engine
var _nodes
var _devices
var _tree
var _to_feet
var _last
var _level_frames = 0
var _variables


func _init(body, session):
	node = body
	controls = session.settings.controls
	_engine = session.engine
	_nodes = session.nodes
	_devices = session.devices
	_tree = body.get_tree()
	var box = _nodes.box_of(body, _nodes.shapes_of(body))
	if box.size.y == 0:
		box = AABB(box.position - Vector3(0.4, 0, 0.4), Vector3(0.8, 1.8, 0.8))
	radius = max(box.size.x, box.size.z) / 2
	height = box.size.y
	mask = body.collision_mask if body.get("collision_mask") != null else 1
	_to_feet = Vector3(0, box.position.y - body.global_transform.origin.y, 0)
	_last = feet()
	_variables = _nodes.variables_of(body)
	for part in _nodes.under(body):
		source += _nodes.source_of(part)
		if _engine.is_a(part, "PhysicsBody"):
			excluded.append(part.get_rid())
		reaches_out = reaches_out or _engine.is_a(part, "RayCast") or _engine.is_a(part, "Area")
	reaches_out = reaches_out or source.find("intersect_ray") >= 0


func is_present():
	return is_instance_valid(node) and node.is_inside_tree()


func feet():
	return node.global_transform.origin + _to_feet


func eye():
	return feet() + Vector3(0, 0.9 * height, 0)


func properties():
	return _nodes.properties(_variables, _nodes.values_of(node, _variables))


# Once in each frame.
func track(delta):
	var now = feet()
	velocity = (now - _last) / delta
	_level_frames = _level_frames + 1 if abs(velocity.y) < 0.02 else 0
	_last = now


func is_grounded():
	if _level_frames >= 3:
		return true
	var below = _last - Vector3(0, 0.15 * height + 0.4 * radius, 0)
	if abs(velocity.y) > 1.2 * (velocity * FLAT).length() + 0.5:
		return false
	return _engine.ray(_engine.space(_tree), eye(), below, mask, excluded).size() > 0


func has_own_eyes():
	var camera = _engine.camera(_tree)
	return camera != null and (camera.global_transform.origin - eye()).length() < 0.6 * height


func yaw(frame):
	if frame == "world":
		return 0.0
	var camera = _engine.camera(_tree)
	var right = (camera if frame == "camera" and camera else node).global_transform.basis.x
	return atan2(-right.z, right.x)


func facing():
	var camera = _engine.camera(_tree)
	return -(camera if camera else node).global_transform.basis.z.normalized()


# The inputs to hold in this frame. What has inertia brakes in time.
func steer(target, delta):
	var want = (target - _last - velocity * controls.lag) * FLAT
	if want.length() < 0.6 * controls.speed * delta:
		return []
	var held = []
	var turned = yaw(controls.frame)
	if controls.strafes:
		for input in controls.moves:
			if AHEAD.rotated(Vector3.UP, turned + controls.moves[input]).dot(want.normalized()) > 0.38:
				held.append(input)
		return held
	var error = _angle_to((target - _last) * FLAT, turned + controls.moves[controls.forward])
	held = _turn_by(error, delta)
	if abs(error) < 0.3 and want.dot(target - _last) > 0:
		held.append(controls.forward)
	return held


func brake(delta):
	var rolls = controls.strafes and (velocity * FLAT).length() * controls.lag > 0.1 * radius
	return steer(_last, delta) if rolls else []


# The inputs to hold in this frame, or null once it faces the point.
func face(target, delta):
	var heading = yaw("camera")
	if not has_own_eyes():
		if controls.frame != "body":
			return null
		heading = yaw("body") + controls.moves[controls.forward]
	var error = _angle_to((target - _last) * FLAT, heading)
	var tilt = _tilt_to(target) if has_own_eyes() else 0.0
	var is_true = abs(error) < max(0.02, controls.turn_speed * delta)
	return null if is_true and abs(tilt) < 0.02 else _turn_by(error, delta)


func _turn_by(error, delta):
	if controls.mouse_yaw:
		_devices.look(Vector2(0.7 * error / controls.mouse_yaw, 0))
	elif controls.turn_left:
		if abs(error) > 0.6 * controls.turn_speed * delta:
			return [controls.turn_left if error > 0 else controls.turn_right]
	else:
		node.global_rotate(Vector3.UP, error)
	return []


# Tilts the view some of the way, and returns how far off it was.
func _tilt_to(target):
	var camera = _engine.camera(_tree)
	var error = asin((target - camera.global_transform.origin).normalized().y) - asin(facing().y)
	if controls.mouse_pitch:
		_devices.look(Vector2(0, 0.7 * error / controls.mouse_pitch))
	elif not (controls.mouse_yaw or controls.turn_left):
		camera.rotate_object_local(Vector3.RIGHT, error)
	else:
		return 0.0
	return error


func _angle_to(direction, heading):
	return wrapf(atan2(-direction.x, -direction.z) - heading, -PI, PI)
