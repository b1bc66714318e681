# Answers room_world.py: the floor that the person can walk, and the boxes of what can be used.

const Target = preload("target.gd")

const MOST_PLACES = 6000
const SIDES = [Vector2i(1, 0), Vector2i(-1, 0), Vector2i(0, 1), Vector2i(0, -1)]

var _census
var _rig
var _person


func _init(census, rig, person):
	_census = census
	_rig = rig
	_person = person


# Each place is its position, and the numbers of those beside it. The floor is taken to be level.
func places(spacing):
	var start = _person.legs.frame()
	var numbers = {Vector2i(): 0}
	var cells = [Vector2i()]
	var found = []
	while found.size() < cells.size():
		var cell = cells[found.size()]
		var from = Vector3(cell.x, 0, cell.y) * spacing
		var exits = []
		for side in SIDES:
			var has_room = numbers.has(cell + side) or cells.size() < MOST_PLACES
			if has_room and _person.legs.is_open(from, Vector3(side.x, 0, side.y) * spacing):
				if not numbers.has(cell + side):
					numbers[cell + side] = cells.size()
					cells.append(cell + side)
				exits.append(numbers[cell + side])
		found.append([_census.nodes.point(start * from), exits])
	return found


# By id, the corners of its box and whether it is in sight.
func boxes(ids):
	var found = {}
	var eye = _person.in_the_world("head").origin
	for id in ids:
		var entry = _census.find(id)
		var target = Target.new(_census.nodes, entry.node, null) if entry and entry.is_there() else null
		# What the player wears turns away with the head.
		if target and target.is_there() and not _rig.holds(entry.node):
			var box = target.box()
			var hit = _rig.hit(eye, box.get_center())
			var is_seen = hit.is_empty() or hit.collider == entry.node or box.grow(0.1).has_point(hit.position)
			found[id] = [_census.nodes.point(box.position), _census.nodes.point(box.end), is_seen]
	return found
