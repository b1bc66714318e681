# Reports what the census has found: where the player is, and what is on the screen and about it.
# Looking changes nothing in the game.

const MOST_OF_A_TYPE = 24
const MOST_WATCHED_OF_A_TYPE = 4
const MOST_TEXTS = 30
const CAPTURED = 2
const IGNORES_THE_MOUSE = 2

var _hooks
var _engine
var _census
var _nodes
var _tree
var _ways = null
var _player = null
var _body = ""
var _size = 1.0
var _looks = 0
var _entities = {}


func _init(hooks, census):
	_hooks = hooks
	_engine = hooks.engine
	_tree = hooks.get_tree()
	_census = census
	_nodes = census.nodes
	if Engine.get_version_info().major > 3:
		_ways = load(hooks.folder + "/ways.gd").new()


func glance(report, hold):
	_choose_the_player()
	report.scene = _scene()
	report.paused = _tree.paused
	report.pose = _pose() if _player else null
	var name = hold.watching if hold.watching != "" else hold.at
	var watched = _census.find(name) if name != "" else null
	var is_placed = watched != null and watched.is_there() and not watched.node is Control
	report.focus = _point(watched) if is_placed and watched.widget != "list" else null
	if hold.way_to != null and _ways and _player:
		report.way = _ways.find(_player.node, _size, hold.way_to, hold.jump_height)


func look(report):
	_looks += 1
	for key in ["widgets", "things", "texts"]:
		report[key] = []
	report.variables = {}
	var scripts = {}
	for type in _census.types.keys():
		var entries = _census.living(type)
		var stride = 1 + entries.size() / MOST_OF_A_TYPE
		var watched = 0
		for index in range(_looks % stride, entries.size(), stride):
			var entry = entries[index]
			var node = entry.node
			if not node.is_inside_tree():
				continue
			if entry.variables.size() and watched < MOST_WATCHED_OF_A_TYPE:
				watched += 1
				_read_variables(entry, type, report.variables)
			if node.has_method("is_visible_in_tree") and not node.is_visible_in_tree():
				continue
			if entry.is_text and report.texts.size() < MOST_TEXTS and node.text != "":
				report.texts.append(_nodes.plain(node.text))
			if node.can_process():
				for path in [] if entry.is_autoload else entry.own:
					scripts[path] = true
				if entry.widget != "" or entry.is_thing:
					_list(entry, type + ("#%d" % (index + 1) if index else ""), report)
	report.scripts = scripts.keys()


# For rules: each node with variables or a text, under its name if no other has that.
func list_entities(report):
	var found = {}
	report.entities = []
	for type in _census.types:
		for entry in _census.types[type]:
			var has_text = entry.is_text or entry.widget == "button"
			if entry.is_there() and (has_text or entry.variables.size() or entry.is_thing):
				var id = _entity_id(entry, type, found)
				var names = entry.variables + ["text"] if has_text else entry.variables
				var properties = _nodes.properties(names, _nodes.values_of(entry.node, names))
				if entry.node.has_method("is_visible_in_tree"):
					properties.visible = entry.node.is_visible_in_tree()
				var entity = [id, _kind(entry), _point(entry), properties]
				found[id] = str(entity)
				if found[id] != _entities.get(id):
					report.entities.append(entity)
				if entry == _player:
					report.own = properties
	report.gone = []
	for id in _entities:
		if not found.has(id):
			report.gone.append(id)
	_entities = found


# In pixels of the window, or null if it is not in view. `within` is a share of its rectangle.
func spot_on(entry, within):
	var node = entry.node
	var share = Vector2(0.5, 0.5) if within == null else within
	var spot = null
	var viewport = node.get_viewport()
	if node is Viewport:
		spot = share * Vector2(node.size.x, node.size.y) if node.visible else null
	elif node is Control:
		var local = share * node.get_rect().size / _engine.scale_of(node)
		spot = node.get_global_transform_with_canvas() * local if node.is_visible_in_tree() else null
	elif node is Node2D:
		spot = _anchor(entry).get_global_transform_with_canvas() * _middle(entry)
	elif _engine.is_a(node, "Spatial"):
		spot = _projected(_engine.active_camera(node), _anchor(entry).global_transform.origin)
	if spot == null or not viewport.get_visible_rect().has_point(spot):
		return null
	return _engine.in_the_window(viewport, spot)


func _projected(camera, position):
	if camera == null or not camera.is_inside_tree():
		return null
	var ahead = -camera.global_transform.basis.z.dot(position - camera.global_transform.origin)
	return camera.unproject_position(position) if ahead > 0.05 else null


func _list(entry, id, report):
	var node = entry.node
	if _player and not node is Control and _engine.holds(_player.node, node) and entry.widget == "":
		return
	var is_in_view = spot_on(entry, null) != null
	if entry.is_thing and not (_player and _engine.holds(node, _player.node)):
		var is_tangible = entry.anchor != null
		report.things.append([id, _point(entry), entry.is_body, is_in_view, entry.scripts, is_tangible])
	if entry.widget != "" and is_in_view and _hooks.mouse_mode != CAPTURED:
		if not (node.get("disabled") or node.get("mouse_filter") == IGNORES_THE_MOUSE):
			var label = _nodes.plain(node.get("text")) if entry.widget == "button" else null
			report.widgets.append([id, entry.widget, label if label else "", entry.scripts])


# Fractions are left out, since most are clocks and speeds.
func _read_variables(entry, type, changed):
	var values = []
	for name in entry.variables:
		var value = entry.node.get(name)
		var kind = typeof(value)
		if kind == TYPE_ARRAY or kind == TYPE_DICTIONARY:
			value = value.size()
		elif kind == _engine.FLOAT:
			value = int(value) if value == floor(value) and abs(value) < 1e15 else ""
		elif kind != TYPE_BOOL and kind != TYPE_INT and kind != TYPE_STRING:
			value = ""
		values.append(value)
	if values.hash() != entry.values.hash():
		for index in range(values.size()):
			var is_new = index >= entry.values.size() or hash(values[index]) != hash(entry.values[index])
			if is_new and str(values[index]) != "":
				changed["%s.%s" % [type, entry.variables[index]]] = _nodes.plain(values[index])
		entry.values = values


func player():
	_choose_the_player()
	return _player.node if _player else null


func _choose_the_player():
	var best = _player if _player and _can_play(_player) else null
	for index in range(_census.players.size() - 1, -1, -1):
		var entry = _census.players[index]
		if not is_instance_valid(entry.node):
			_engine.remove_at(_census.players, index)
		elif (best == null or entry.score > best.score) and _can_play(entry):
			best = entry
	if best and best != _player:
		_body = best.own[0] if best.own.size() else str(best.node.name)
		_size = _nodes.height_of(best.node)
	_player = best


func _can_play(entry):
	return entry.is_there() and entry.node.is_visible_in_tree()


func _pose():
	var node = _player.node
	var is_grounded = node.has_method("is_on_floor") and node.is_on_floor() == true
	var camera = _engine.active_camera(node)
	if node is Node2D:
		var heading = _nodes.number(-node.global_rotation)
		return [_body, _point(_player), _size, true, heading, 0, 0, null, is_grounded]
	var view = (camera if camera and camera.is_inside_tree() else node).global_transform
	var pitch = _nodes.number(asin(clamp(-view.basis.z.normalized().y, -1, 1)))
	var angles = [_yaw(node.global_transform), _yaw(view), pitch]
	return [_body, _point(_player), _size, false] + angles + [_nodes.point(view.origin), is_grounded]


# Of what faces along -z.
func _yaw(transform):
	return _nodes.number(atan2(-transform.basis.x.z, transform.basis.x.x) + PI / 2)


# Many games keep one scene, and put each level into it.
func _scene():
	var current = _tree.current_scene
	var scene = _engine.file_of(current) if current else ""
	for index in range(_census.levels.size() - 1, -1, -1):
		if not is_instance_valid(_census.levels[index]):
			_engine.remove_at(_census.levels, index)
	for level in _census.levels:
		if level != current and level.is_inside_tree() and level.is_visible_in_tree():
			return "%s > %s" % [scene, _engine.file_of(level)]
	return scene


func _anchor(entry):
	var is_usable = is_instance_valid(entry.anchor) and entry.anchor.is_inside_tree()
	return entry.anchor if is_usable else entry.node


func _middle(entry):
	var corners = _anchor(entry).get("polygon") if _anchor(entry) is CollisionPolygon2D else []
	var sum = Vector2()
	for corner in corners:
		sum += corner / corners.size()
	return sum


func _point(entry):
	if entry.node is Node2D:
		var at = _anchor(entry).global_transform * _middle(entry)
		return [_nodes.number(at.x), _nodes.number(-at.y), 0]
	if _engine.is_a(entry.node, "Spatial"):
		return _nodes.point(_anchor(entry).global_transform.origin)
	return [0, 0, 0]


func _kind(entry):
	if entry.is_text or entry.widget == "button":
		return "label" if entry.is_text else "button"
	return "body" if entry.is_body else "area" if entry.node.has_signal("area_entered") else "node"


func _entity_id(entry, type, taken):
	var name = type if str(entry.node.name).begins_with("@") else str(entry.node.name)
	var id = name
	var number = 1
	while taken.has(id):
		number += 1
		id = "%s_%d" % [name, number]
	return id
