# Finds a way for a body by sweeping its own collider through the level (A*). Godot 4 only.
# With gravity a move goes up, across and down again, so steps, jumps and drops are all alike.

const MOST_EXPANSIONS = 1200
const MOST_EXPANSIONS_WITH_GRAVITY = 250
const GREED = 1.6
const STRIDE = 0.6
const STEP_UP = 0.25
const DEEPEST_DROP = 8.0
const LEAPS = [2, 4]

var _body
var _hit
var _up
var _size


# Waypoints to the goal or, failing that, to the nearest place found. Points have y up.
func find(body, size, goal, jump):
	if not (body is PhysicsBody2D or body is PhysicsBody3D) or not body.can_process():
		return []
	var is_flat = body is Node2D
	_body = body
	_size = size
	_hit = KinematicCollision2D.new() if is_flat else KinematicCollision3D.new()
	_up = Vector2.UP if is_flat else Vector3.UP
	var target = Vector2(goal[0], -goal[1]) if is_flat else Vector3(goal[0], goal[1], goal[2])
	var falls = jump > 0 or (not is_flat and body.has_method("is_on_floor") and body.is_on_floor())
	var way = []
	for at in _search(target, _directions(is_flat, falls), jump if falls else null):
		way.append([at.x, -at.y, 0] if is_flat else [at.x, at.y, at.z])
	return way


func _search(target, directions, jump):
	var start = _body.global_position
	if not (start.is_finite() and target.is_finite()):
		return []
	# Each is an estimate, negated so that the best comes last, and a serial, cost, place and parent.
	var open = [[0.0, 0, 0.0, start, null]]
	var seen = {_cell(start): true}
	var best = open[0]
	for _expansion in MOST_EXPANSIONS if jump == null else MOST_EXPANSIONS_WITH_GRAVITY:
		if open.is_empty() or best[3].distance_to(target) < _size:
			break
		var node = open.pop_back()
		for direction in directions:
			for at in _moves(node[3], direction * STRIDE * _size, jump, seen):
				seen[_cell(at)] = true
				var cost = node[2] + node[3].distance_to(at)
				var next = [-cost - GREED * at.distance_to(target), seen.size(), cost, at, node]
				open.insert(open.bsearch(next), next)
				best = next if at.distance_to(target) < best[3].distance_to(target) else best
	var way = []
	while best[4] != null:
		way.push_front(best[3])
		best = best[4]
	return way


func _moves(from, stride, jump, seen):
	if seen.has(_cell(from + stride)):
		return []
	var found = []
	if jump == null:
		return [from + stride] if not _is_blocked(from, stride) else []
	var walked = _hop(from, STEP_UP * _size, stride)
	if walked != null and not seen.has(_cell(walked)):
		found.append(walked)
	var is_level = walked != null and (walked - from).dot(_up) > -_size / 2
	# Side on, a ledge overhead shows only by jumping.
	if jump > 0 and (not is_level or _up is Vector2):
		for length in LEAPS:
			var landed = _hop(from, jump, stride * length)
			var is_a_walk = is_level and landed != null and abs((landed - from).dot(_up)) < _size / 2
			if landed != null and not is_a_walk and not seen.has(_cell(landed)):
				found.append(landed)
	return found


func _hop(from, rise, across):
	var top = from + (_hit.get_travel() if _is_blocked(from, _up * rise) else _up * rise)
	if _is_blocked(top, across) or not _is_blocked(top + across, -_up * (rise + DEEPEST_DROP * _size)):
		return null
	return top + across + _hit.get_travel() if _hit.get_normal().dot(_up) > 0.5 else null


func _is_blocked(from, motion):
	var transform = _body.global_transform
	transform.origin = from
	return _body.test_move(transform, motion, _hit)


func _cell(at):
	var cell = (at - _body.global_position) / (STRIDE * _size)
	return Vector2i(cell.round()) if at is Vector2 else Vector3i(cell.round())


func _directions(is_flat, falls):
	if is_flat:
		return [Vector2.LEFT, Vector2.RIGHT] + ([] if falls else [Vector2.UP, Vector2.DOWN])
	return [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]
