# Walks the person through the play area, where the game's level lets a body go.

const Ways = preload("../ways.gd")
const Interface = preload("interface.gd")

const METRES_A_TICK = 2.5 / 60
const RADIUS = 0.28
const HEIGHTS = [0.45, 1.0, 1.55]
const DEEPEST_STEP = 1.0
const WAY_SIZE = 0.8
const MOST_TICKS = 900
const TICKS_OF_A_STALL = 12

# Where the person stands in the play area, and which way they face.
var stand = Transform3D()

var _rig
var _ticked
var _ways = Ways.new()


func _init(rig, ticked):
	_rig = rig
	_ticked = ticked


# From the person to the game's world.
func frame():
	return _rig.space() * stand


func turn(angle):
	stand.basis = stand.basis.rotated(Vector3.UP, angle).orthonormalized()


# How far the person must turn to face a point of the world.
func bearing(point):
	var local = frame().affine_inverse() * point
	return atan2(-local.x, -local.z) if Vector2(local.x, local.z).length() > 0.2 else 0.0


func gap_to(point):
	var local = frame().affine_inverse() * point
	return Vector2(local.x, local.z).length()


# Until the goal is `within` so many metres, something is in the way, or the level is another.
func walk(goal, within):
	var level = _rig.levels
	if gap_to(goal) <= within:
		return
	var way = _way_to(goal, within)
	var mark = frame().origin
	for tick in MOST_TICKS:
		while way and gap_to(way[0]) < 2 * METRES_A_TICK:
			way.pop_front()
		if gap_to(goal) <= within or not _step(way[0] if way else goal, way.is_empty()):
			return
		await _ticked
		if level != _rig.levels or not _rig.is_there():
			return
		if tick % TICKS_OF_A_STALL == TICKS_OF_A_STALL - 1:
			# The game pushes the play area back.
			if gap_to(mark) < 0.25 * TICKS_OF_A_STALL * METRES_A_TICK:
				return
			mark = frame().origin


# Whether a straight walk is free. Both count from the person.
func is_open(from, by):
	var here = frame().translated_local(from)
	var end = by + by.normalized() * RADIUS
	return not _is_blocked(here, end) and _has_ground(here, end, stand * from, stand * (from + by))


func _way_to(goal, within):
	var here = frame()
	var local = here.affine_inverse() * goal * Vector3(1, 0, 1)
	var way = []
	if is_instance_valid(_rig.body) and _is_blocked(here, local.normalized() * (local.length() - within)):
		var level = here * local + _rig.body.global_position - here.origin
		for point in _ways.find(_rig.body, WAY_SIZE * XRServer.world_scale, [level.x, level.y, level.z], 0):
			way.append(Vector3(point[0], point[1], point[2]))
	return way


# A way was found with the body's own collider, so only a straight walk must look out.
func _step(towards, looks_out):
	var here = frame()
	var along = (here.affine_inverse() * towards * Vector3(1, 0, 1)).normalized()
	if looks_out and not is_open(Vector3(), along * METRES_A_TICK):
		return false
	stand = stand.translated_local(along * METRES_A_TICK)
	return true


# Where the level has no floor, that of a real room must do. `from` and `to` are in the play area.
func _has_ground(here, at, from, to):
	if _has_floor(here, Vector3()):
		return _has_floor(here, at)
	return max(abs(to.x), abs(to.z)) <= max(Interface.HALF_THE_PLAY_AREA, abs(from.x), abs(from.z))


func _is_blocked(here, by):
	var mask = _rig.body.collision_mask if is_instance_valid(_rig.body) else 0xFFFFFFFF
	for height in HEIGHTS:
		var from = Vector3(0, height, 0)
		var hit = _rig.hit(here * from, here * (from + by), mask)
		if hit and not hit.collider is RigidBody3D:
			return true
	return false


func _has_floor(here, at):
	return not _rig.hit(here * (at + Vector3(0, HEIGHTS[0], 0)), here * (at + Vector3(0, -DEEPEST_STEP, 0))).is_empty()
