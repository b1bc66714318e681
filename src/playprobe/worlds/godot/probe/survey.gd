# Floods the level with rays to find where the player can stand, walk, drop and jump.

const STRAIGHT = [Vector3(1, 0, 0), Vector3(-1, 0, 0), Vector3(0, 0, 1), Vector3(0, 0, -1)]
const DIAGONAL = [Vector3(1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, 1), Vector3(-1, 0, -1)]
# A ray down the very seam between two tiles may hit neither.
const OFF_SEAM = Vector3(0.011, 0, 0.007)
const STEEPEST = 0.69
const LEVEL = 0.995
const DEEPEST_DROP = 12.0
const UP = Vector3.UP

var _engine
var _nodes
var _space
var _player
var _loose
var _jump
var _spacing
var _knee
var _girth
var _excluded
var _spots = []
var _known = {}
var _grounds = {}


class Spot:
	var at
	var is_level
	var index = -1
	var walks = []
	var drops = []
	var jumps = []
	var brinks = []


func _init(session, spacing):
	_engine = session.engine
	_nodes = session.nodes
	_space = _engine.space(session.get_tree())
	_player = session.player
	_loose = session.scene.loose
	_jump = _player.controls.jump
	_spacing = spacing
	_excluded = _player.excluded.duplicate()
	# Less than the body, which slides past corners and would miss doorways on a coarse grid.
	_girth = min(0.65 * _player.radius, 0.35 * _player.height)
	_knee = max(0.15 * _player.height, 0.45 * _girth)


func run(most):
	var feet = _player.feet()
	var start = Vector3(_snap(feet.x), feet.y, _snap(feet.z))
	for direction in [Vector3()] + STRAIGHT + DIAGONAL:
		var spot = _ground(start + direction * _spacing, _spacing, _spacing + _knee)
		if spot and _is_clear(feet, spot.at):
			_reach(spot)
			break
	var spots = []
	while spots.size() < min(_spots.size(), most):
		var spot = _spots[spots.size()]
		_explore(spot)
		spots.append([_nodes.point(spot.at), spot.walks, spot.drops, spot.jumps, spot.brinks])
	return {"spots": spots, "is_whole": spots.size() == _spots.size()}


func _explore(spot):
	var open = {}
	for direction in STRAIGHT:
		open[direction] = _walk(spot, direction)
		if not open[direction]:
			_leave(spot, direction)
	for direction in DIAGONAL:
		var sides = int(open[Vector3(direction.x, 0, 0)]) + int(open[Vector3(0, 0, direction.z)])
		if sides == 2:
			_walk(spot, direction)
		elif sides == 0 and _jump:
			_leap(spot, direction)


func _walk(spot, direction):
	var next = _ground(spot.at + direction * _spacing, _spacing + _knee, 1.5 * _spacing + _knee)
	if next == null:
		return false
	var rise = abs(next.at.y - spot.at.y)
	var is_slope = not (spot.is_level and next.is_level) and rise < direction.length() * _spacing
	var climb = 0.3 * _player.radius if _jump else 2 * _knee
	if (rise > climb and not is_slope) or not _is_clear(spot.at, next.at):
		return false
	spot.walks.append(_reach(next))
	return true


# Where no walk leads: over a brink, across a crack, or by a jump.
func _leave(spot, direction):
	var brink = null
	for cells in [2, 1]:
		var beyond = spot.at + direction * _spacing * cells
		if brink == null and _is_clear(spot.at, beyond) and _has_room(beyond):
			brink = null if _touches(beyond + UP * _girth / 2, _girth) else beyond
	if brink != null:
		var below = _ground(brink, 0, DEEPEST_DROP * _player.height)
		if below:
			spot.drops.append([_reach(below), _nodes.point(brink)])
		elif not _ray(brink, brink - UP * _player.height):
			spot.brinks.append(_nodes.point(brink))
	else:
		var across = _ground(spot.at + direction * _spacing * 2, _knee, _knee)
		if across and _has_room(spot.at + direction * _spacing) and _is_clear(spot.at, across.at):
			spot.walks.append(_reach(across))
			return
	if _jump:
		_leap(spot, direction)


func _leap(spot, direction):
	var top = 0.9 * _jump.height
	var stride = direction * _spacing
	var found = null
	var cells = 1
	while cells < 3 or cells * stride.length() <= _range(-_jump.height):
		var over = spot.at + stride * cells
		var landing = _ground(over, top + _knee, _jump.height)
		var rise = landing.at.y - spot.at.y if landing else INF
		var is_in_range = rise <= top and cells * stride.length() <= _range(rise)
		# A cell further in is the safer landing.
		if found:
			found = landing if is_in_range and abs(landing.at.y - found.at.y) < _knee else found
			break
		if is_in_range and (rise > -_knee or cells > 2) and _can_fly(spot.at, landing.at, top):
			found = landing
		elif not (_has_room(over) or _has_room(over + UP * top)):
			break
		cells += 1
	if found:
		spot.jumps.append(_reach(found))


func _range(rise):
	var fall = _jump.fall_seconds * sqrt(max(0, 1 - rise / _jump.height))
	return 0.9 * _jump.speed * (_jump.rise_seconds + fall)


func _can_fly(from, to, top):
	for level in [max(from.y, to.y), from.y + top]:
		var start = Vector3(from.x, level, from.z)
		var end = Vector3(to.x, level, to.z)
		if _has_room(start) and _is_clear(from, start) and _is_clear(start, end):
			return _is_clear(end, to)
	return false


func _reach(spot):
	if spot.index < 0:
		spot.index = _spots.size()
		_spots.append(spot)
	return spot.index


# The highest spot with standing room, within a span above and below a point, or null.
func _ground(point, above, below):
	var question = AABB(point, Vector3(above, below, 0))
	if not _grounds.has(question):
		var start = point + OFF_SEAM
		var hit = _ray(start + UP * above, start - UP * below)
		# What is overhead may be a low roof.
		if hit and hit.position.y > point.y + _player.height:
			var under = _ray(start + UP * _player.height, start - UP * below)
			hit = under if under and _has_room(under.position) and above <= _spacing + _knee else hit
		_grounds[question] = _spot_at(point, hit) if hit and hit.normal.y >= STEEPEST else null
	return _grounds[question]


func _spot_at(point, hit):
	var at = Vector3(_snap(point.x), round(hit.position.y * 100) / 100, _snap(point.z))
	var column = Vector2(at.x, at.z)
	for spot in _known.get(column, []):
		if abs(spot.at.y - at.y) < _knee:
			return spot
	if not _has_room(at):
		return null
	var spot = Spot.new()
	spot.at = at
	spot.is_level = hit.normal.y > LEVEL
	_known[column] = _known.get(column, []) + [spot]
	return spot


func _has_room(feet):
	if _touches(feet + UP * (_knee + _girth), _girth):
		return false
	return not _touches(feet + UP * (0.95 * _player.height - _girth), _girth)


func _is_clear(from, to):
	var lift = UP * (_knee + _girth)
	return from == to or not _ray(from + lift, to + lift)


func _snap(coordinate):
	return round(coordinate / _spacing) * _spacing


func _ray(from, to):
	var hit = _engine.ray(_space, from, to, _player.mask, _excluded)
	return _ray(from, to) if hit and _looks_through(hit) else hit


func _touches(centre, radius):
	var hits = _engine.overlaps(_space, centre, radius, _player.mask, _excluded)
	return hits.size() > 0 and (not _looks_through(hits[0]) or _touches(centre, radius))


func _looks_through(hit):
	if not _loose.has(hit.collider_id) or _excluded.has(hit.rid):
		return false
	_excluded.append(hit.rid)
	return true
