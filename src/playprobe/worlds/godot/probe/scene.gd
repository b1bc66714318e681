# The scene as entities, and what has changed in it since the last frame was sent.

const STEPS_BETWEEN_LEVEL_CHECKS = 4
const STEPS_THAT_A_LIFT_MAY_REST = 200

var used = []
# The bodies that were taken for part of the level until they changed.
var loosened = []
# By instance id, the bodies that the survey looks through.
var loose = {}
# Since something last appeared on the screen.
var steps_since_shown = 1000000

var _engine
var _nodes
var _roles
var _settings
var _player
var _tree
var _things = {}
var _level = []
var _arrivals = []
var _names = {}
var _steps = 0
var _viewpoint = null


class Thing:
	var node
	var id
	var kind
	var role = ""
	var affordances = []
	var shapes = []
	var variables = []
	var has_looks = false
	var signs = []
	var is_listed = false
	var is_seen = false
	var pose = null
	var last_pose = null
	var moved_at = -INF
	var box = AABB()
	var state = null
	var outline = null
	var entity = null


func _init(session):
	_engine = session.engine
	_nodes = session.nodes
	_roles = session.roles
	_settings = session.settings
	_player = session.player
	_tree = session.get_tree()
	_arrivals = _nodes.under(_tree.root)
	for own in _nodes.under(session.get_parent()):
		_arrivals.erase(own)
	for node in _arrivals:
		_names[str(node.name)] = _names.get(str(node.name), 0) + 1
	_engine.on(_tree, "node_added", self, "_arrive", [])


func find(id):
	return _things.get(id)


func is_inside(thing):
	if thing.node.overlaps_body(_player.node):
		return true
	for other in thing.node.get_overlapping_areas():
		if _engine.holds(_player.node, other):
			return true
	return false


# Equal whenever the level has the same shape.
func version():
	var parts = []
	for thing in _level:
		if thing.pose != null:
			parts.append(thing.id + str(thing.pose))
	parts.sort()
	return str(parts).md5_text()


# The boxes of the floors that have moved of late.
func lifts():
	var boxes = []
	for part in _level:
		if _steps - part.moved_at < STEPS_THAT_A_LIFT_MAY_REST and _pose_in_level(part) != null:
			var box = _nodes.box_of(part.node, part.shapes)
			boxes.append([_nodes.point(box.position), _nodes.point(box.end)])
	return boxes


# Adds the changes to a frame and its view. Returns whether the level has changed its shape.
func report(frame, view):
	var truth = {"set": [], "gone": []}
	var listing = {"set": [], "gone": []}
	var sight = {"set": [], "gone": []}
	var is_reshaped = _admit_arrivals()
	if _steps % STEPS_BETWEEN_LEVEL_CHECKS == 0:
		is_reshaped = _check_level() or is_reshaped
	_steps += 1
	steps_since_shown += 1
	var viewpoint = (_player.feet() / _player.radius).round()
	var has_moved = viewpoint != _viewpoint
	_viewpoint = viewpoint
	for thing in _things.values():
		if is_instance_valid(thing.node) and thing.node.is_inside_tree():
			var has_changed = _stirs(thing) and _refresh(thing, truth, listing)
			if has_changed or (has_moved and thing.is_listed):
				_look_at(thing, has_changed, sight)
		else:
			_things.erase(thing.id)
			_viewpoint = null
			for changes in [truth, listing, sight]:
				changes.gone.append(thing.id)
	if truth.set or truth.gone:
		frame.entities = truth
	if listing.set or listing.gone or _steps == 1:
		view.listing = listing
	if sight.set or sight.gone:
		view.entities = sight
	return is_reshaped


func _arrive(node):
	_arrivals.append(node)


func _admit_arrivals():
	var before = _level.size()
	for node in _arrivals:
		if is_instance_valid(node) and node.is_inside_tree():
			if not _engine.holds(_player.node, node):
				_admit(node)
	_arrivals = []
	return _level.size() > before


func _admit(node):
	var thing = Thing.new()
	thing.node = node
	thing.kind = "node"
	thing.variables = _nodes.variables_of(node)
	thing.has_looks = node.has_method("is_visible_in_tree")
	if node is CanvasItem:
		_engine.on(node, "visibility_changed", self, "_shown", [node])
		if _steps:
			_shown(node)
	if node is Label or node is RichTextLabel or node is BaseButton:
		thing.kind = "button" if node is BaseButton else "label"
		thing.variables.append("text")
	elif _engine.is_a(node, "Area") or _roles.is_solid(node):
		thing.shapes = _nodes.shapes_of(node)
		thing.box = _nodes.box_of(node, thing.shapes)
		thing.id = _id_for(node)
		_cast(thing)
		if thing.role == "" or thing.role == "fixture":
			_watch_as_level(thing)
	if thing.role != "" or thing.variables.size():
		thing.id = _id_for(node)
		_things[thing.id] = thing


func _cast(thing):
	var node = thing.node
	var is_certain = _roles.matches(thing.id, _settings.interactables)
	var is_usable = is_certain
	if _engine.is_a(node, "Area"):
		thing.role = _roles.area_role(node, thing.box, _player)
		thing.role = "key" if is_certain and thing.role in ["", "zone"] else thing.role
		thing.kind = "zone" if thing.role == "zone" else "area"
		is_usable = thing.role in ["touch", "key"]
		if thing.role == "touch":
			thing.affordances.append("trigger")
			for event in ["body_entered", "area_entered"]:
				_engine.on(node, event, self, "_entered", [thing.id])
	else:
		thing.kind = "body"
		is_usable = is_usable or _roles.is_usable(node, _player)
		thing.role = "fixture" if is_usable else ""
		if _roles.is_loose(node, thing.id, thing.box, _player):
			thing.role = "loose"
			loose[node.get_instance_id()] = true
			thing.affordances += ["moves"] if _roles.roams(node) else []
		elif _engine.is_a(_player.node, "PhysicsBody") and _engine.collide(_player.node, node):
			_player.mask |= node.collision_layer
	if _roles.is_avoided(thing.id):
		thing.affordances = ["hurts"]
	elif is_usable:
		thing.affordances += ["selectable"] if is_certain else ["selectable", "guessed"]


func _watch_as_level(thing):
	if _roles.is_solid(thing.node):
		var part = Thing.new()
		part.node = thing.node
		part.id = thing.id
		part.kind = "grid" if _engine.is_a(thing.node, "GridMap") else "body"
		part.shapes = thing.shapes
		part.box = thing.box
		part.pose = _pose_in_level(part)
		part.last_pose = part.pose
		_level.append(part)


# Its name if that says enough, else its path. A spawned node takes the first free number.
func _id_for(node):
	var name = str(node.name)
	if name.begins_with("@"):
		name = name.split("@")[1]
		name = name if name != "" else node.get_class()
	elif _names.get(name, 0) > 1 or name.begins_with(node.get_class()):
		if _tree.current_scene and _engine.holds(_tree.current_scene, node):
			name = str(_tree.current_scene.get_path_to(node)) if node.owner else name
	var id = name
	var number = 1
	while _things.has(id):
		number += 1
		id = "%s_%d" % [name, number]
	return id


func _shown(item):
	if item.is_visible_in_tree():
		steps_since_shown = 0


func _entered(other, id):
	if _player.is_present() and _engine.holds(_player.node, other) and not used.has(id):
		used.append(id)


func _pose_in_level(part):
	if not (is_instance_valid(part.node) and part.node.is_inside_tree()):
		return null
	if part.kind == "grid":
		return [part.node.global_transform, part.node.get_used_cells().size()]
	return [_anchor(part).global_transform] if _nodes.is_enabled(part.node, part.shapes) else null


func _anchor(thing):
	var has_shape = thing.shapes.size() and is_instance_valid(thing.shapes[0])
	return thing.shapes[0] if has_shape and thing.shapes[0].is_inside_tree() else thing.node


# A wall that changes is a door from then on. A floor counts as changed once it is at rest again.
func _check_level():
	var is_reshaped = false
	for part in _level.duplicate():
		var pose = _pose_in_level(part)
		if not _same(pose, part.pose):
			if _roles.is_obstacle(part.box, _player):
				_loosen(part)
				is_reshaped = true
			elif _same(pose, part.last_pose):
				part.pose = pose
				is_reshaped = true
		part.moved_at = part.moved_at if _same(pose, part.last_pose) else _steps
		part.last_pose = pose
	return is_reshaped


func _loosen(part):
	_level.erase(part)
	loosened.append(part.id)
	_settings.loose.append(part.id)
	if is_instance_valid(part.node) and part.node.is_inside_tree():
		_things.erase(part.id)
		_admit(part.node)


func _same(a, b):
	return typeof(a) == typeof(b) and a == b


# Most things rest at most steps, and this sees that with few calls.
func _stirs(thing):
	var node = thing.node
	var signs = [thing.has_looks and node.is_visible_in_tree(), node.get("collision_layer")]
	for name in thing.variables:
		signs.append(node.get(name))
	for shape in thing.shapes:
		if is_instance_valid(shape) and shape.is_inside_tree():
			signs.append([shape.global_transform, shape.disabled])
	var stirs = signs != thing.signs or (thing.role != "" and thing.shapes.size() == 0)
	thing.signs = signs
	return stirs


func _refresh(thing, truth, listing):
	var node = thing.node
	var state = _nodes.values_of(node, thing.variables)
	state.append(node.is_visible_in_tree() if thing.has_looks else null)
	var is_active = false
	if thing.role != "":
		is_active = _nodes.is_enabled(node, thing.shapes)
		_follow(thing)
		state.append(is_active)
		state.append(thing.box)
	if _same(state, thing.state):
		return false
	thing.state = state
	var affordances = thing.affordances
	if thing.role == "loose":
		_viewpoint = null
		affordances = affordances + (["blocks"] if is_active else [])
	var outline = {"id": thing.id, "kind": thing.kind, "affordances": affordances}
	outline.box = [_nodes.point(thing.box.position), _nodes.point(thing.box.end)]
	thing.entity = outline.duplicate()
	thing.entity.properties = _nodes.properties(thing.variables + ["visible"], state)
	truth.set.append(thing.entity)
	var is_listed = (is_active and thing.role != "zone") or thing.role == "loose"
	if is_listed and not (thing.is_listed and _same([thing.box, is_active], thing.outline)):
		listing.set.append(outline)
	elif thing.is_listed and not is_listed:
		listing.gone.append(thing.id)
	thing.is_listed = is_listed
	thing.outline = [thing.box, is_active]
	return true


# An area that only spins, as coins do, keeps its box.
func _follow(thing):
	var pose = _anchor(thing).global_transform
	pose = pose if thing.kind == "body" else pose.origin
	if not _same(pose, thing.pose):
		thing.pose = pose
		thing.box = _nodes.box_of(thing.node, thing.shapes)
		# The body sets it off before the feet are in it.
		if thing.role == "touch":
			thing.box = thing.box.grow(0.75 * _player.radius)


func _look_at(thing, has_changed, sight):
	var is_seen = thing.is_listed
	if is_seen:
		var centre = thing.box.position + thing.box.size / 2
		var space = _engine.space(_tree)
		var hit = _engine.ray(space, _player.eye(), centre, _player.mask, _player.excluded)
		is_seen = hit.size() == 0 or thing.box.grow(_player.radius).has_point(hit.position)
	if is_seen and (has_changed or not thing.is_seen):
		sight.set.append(thing.entity)
	elif thing.is_seen and not is_seen:
		sight.gone.append(thing.id)
	thing.is_seen = is_seen
