# Guesses what a node is to a player: something to use, a door, or the level.

const EVENTS = ["body_entered", "body_exited", "body_shape_entered"]
const AREA_EVENTS = ["area_entered", "area_exited", "area_shape_entered"]
const USES = ["interact", "use", "activate", "on_interact", "_on_interact", "_interact"]
# An area that is wider than so many players are tall is a kill plane or a zone, not a thing.
const WIDEST_THING = 8.0

var _engine
var _nodes
var _settings


func _init(session):
	_engine = session.engine
	_nodes = session.nodes
	_settings = session.settings


func is_solid(node):
	if _engine.is_a(node, "CSGShape"):
		return node.use_collision and node.is_root_shape()
	return _engine.is_a(node, "PhysicsBody") or _engine.is_a(node, "GridMap")


# A body that is surely no part of the level. Others give themselves away when they change.
func is_loose(node, id, box, player):
	if _engine.is_a(node, "RigidBody") or _settings.loose.has(id):
		return true
	var is_door = id.matchn("*door*") or id.matchn("*gate*")
	var is_active = _engine.is_a(node, "KinematicBody") or node.get_script() != null
	var is_plain = _nodes.shapes_of(node).size() == 1 and not _is_hollow(node)
	return (is_active or is_door) and is_plain and is_obstacle(box, player)


func is_obstacle(box, player):
	var is_slab = box.size.y < 0.6 * min(box.size.x, box.size.z)
	return box.size.y > 0 and not is_slab and not _is_wide(box, player)


func roams(node):
	return _engine.is_a(node, "RigidBody") or _nodes.source_of(node).find("move_and_") >= 0


# "touch" if walking in uses it, "key" if that takes a key, "zone" if it is merely heeded, or "".
func area_role(area, box, player):
	var handlers = _listeners(area, EVENTS) if _meets(area, player.node) else []
	for part in _nodes.under(player.node):
		if _engine.is_a(part, "Area") and (_meets(area, part) or _meets(part, area)):
			handlers += _listeners(area, AREA_EVENTS)
			handlers += [part] if _listeners(part, AREA_EVENTS).size() else []
	if area.get_script() and _meets(area, player.node):
		handlers.append(area)
	if is_usable(area, player):
		return "key"
	if handlers.size() == 0:
		return ""
	if _is_wide(box, player):
		return "zone"
	for handler in handlers:
		var is_its_own = handler == area or (handler == area.get_parent() and handler.owner != null)
		if is_its_own and _nodes.source_of(handler).find("is_action") >= 0:
			return "key"
	return "touch"


func is_clickable(node):
	if not _engine.is_a(node, "CollisionObject"):
		return false
	return _listeners(node, ["input_event"]).size() > 0 or _methods(node).has("_input_event")


# Whether it, or the thing that it is the collider of, has a method that the player may call.
func is_usable(node, player):
	var whole = node
	while whole.get_script() == null and whole.get_parent() and whole.get_parent().owner:
		whole = whole.get_parent()
	for method in _methods(whole):
		if USES.has(method) or (player.reaches_out and _may_call(player, method)):
			return true
	return is_clickable(node)


func matches(id, patterns):
	for pattern in patterns:
		if id.matchn(pattern) or id.get_file().matchn(pattern):
			return true
	return false


# The setting is a regular expression over lower-case letters and digits.
func is_avoided(id):
	if not _settings.avoid:
		return false
	var others = RegEx.new()
	var avoided = RegEx.new()
	others.compile("[^\\p{L}\\p{N}]")
	avoided.compile(_settings.avoid)
	for part in id.to_lower().split("/"):
		if avoided.search(others.sub(part, "", true)):
			return true
	return false


# A pack has no source to tell by.
func _may_call(player, method):
	if method.begins_with("_"):
		return false
	var source = player.source
	return source == "" or source.find(".%s(" % method) >= 0 or source.find('"%s"' % method) >= 0


func _meets(area, other):
	return other.get("collision_layer") != null and _engine.collide(area, other)


func _is_wide(box, player):
	return max(box.size.x, box.size.z) > WIDEST_THING * player.height


func _is_hollow(body):
	var shape = _nodes.shapes_of(body)[0].get("shape")
	return shape != null and _engine.is_a(shape, "ConcavePolygonShape")


func _methods(node):
	var names = []
	var script = node.get_script()
	while script:
		for method in script.get_script_method_list():
			names.append(str(method.name))
		script = script.get_base_script()
	return names


func _listeners(node, events):
	var found = []
	for event in events:
		for target in _engine.listeners(node, event):
			if target is Node:
				found.append(target)
	return found
