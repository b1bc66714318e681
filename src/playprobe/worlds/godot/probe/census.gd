# The nodes that matter to a player, by type, in the order in which they came.
# An id is a type, with "#2" and so on for the later ones. Nothing here depends on being looked at.

const Nodes = preload("nodes.gd")

const POINTER_SIGNALS = ["gui_input", "input_event", "mouse_entered"]
const POINTER_METHODS = [
	"_gui_input",
	"_input_event",
	"_mouse_enter",
	"_get_drag_data",
	"_can_drop_data",
	"get_drag_data",
	"can_drop_data"
]
const TOUCH_SIGNALS = ["body_entered", "area_entered", "body_exited"]
const WIDGET_SIGNALS = ["pressed", "toggled", "value_changed", "item_selected"]
const LISTS = ["ItemList", "TabBar", "Tabs", "Tree", "PopupMenu"]
const LEAST_SCORE_OF_A_PLAYER = 6
const SCORE_OF_THE_NAMED_PLAYER = 100

var types = {}
var players = []
var levels = []
var avoided_nodes = []
var nodes

var _engine
var _tree
var _hooks
var _arrivals = []
var _known = {}
var _scripts = {}
var _avoided = null
var _named_player
var _level_name = RegEx.new()
var _directions = RegEx.new()
var _numbering = RegEx.new()
var _punctuation = RegEx.new()


class Entry:
	var node
	# The kind of widget, or "".
	var widget = ""
	var is_thing = false
	var is_body = false
	var is_text = false
	var is_autoload = false
	var score = 0
	# Its own script with what that extends, and those that may answer to it.
	var own = []
	var scripts = []
	var variables = []
	var values = []
	var anchor = null

	func is_there():
		return is_instance_valid(node) and node.is_inside_tree()


func _init(hooks, avoided, player):
	_named_player = player
	_hooks = hooks
	_engine = hooks.engine
	_tree = hooks.get_tree()
	nodes = Nodes.new(_engine)
	_level_name.compile("^(?!.*(?i:manager|select|door|mini|icon|button))(.*[^A-Za-z])?(?i:level|room|stage|map|world|arena)")
	_directions.compile("Input\\.(get_vector|get_axis|\\w+\\(&?\"\\w*left)")
	_numbering.compile("[ _-]*\\d+$")
	_punctuation.compile("[\\W_]")
	if avoided != "":
		_avoided = RegEx.new()
		_avoided.compile(avoided)
	_arrivals = _engine.all_under(_tree.root)
	_engine.on(_tree, "node_added", self, "_arrive", [])


# If that one is gone, the last of its type stands in. "button:PATH" names a node by its path.
func find(id):
	if id.begins_with("button:"):
		return entry_of(_below_the_scene(id.trim_prefix("button:")))
	var entries = living(id.split("#")[0])
	var number = int(id.split("#")[1]) if id.find("#") >= 0 else 1
	return entries[int(min(number, entries.size())) - 1] if entries.size() else null


func entry_of(node):
	return _known.get(node.get_instance_id()) if node else null


func living(type):
	var entries = types.get(type, [])
	for index in range(entries.size() - 1, -1, -1):
		if not is_instance_valid(entries[index].node):
			_engine.remove_at(entries, index)
	return entries


func admit_arrivals():
	for node in _arrivals:
		if is_instance_valid(node) and node.is_inside_tree() and not _known.has(node.get_instance_id()):
			_admit(node)
	_arrivals = []


func _below_the_scene(path):
	return _tree.current_scene.get_node_or_null(path) if _tree.current_scene else null


func _arrive(node):
	_arrivals.append(node)


func _admit(node):
	var facts = _facts_of(node)
	var is_solid = node is CollisionObject2D or _engine.is_a(node, "CollisionObject")
	var is_placed = node is Node2D or _engine.is_a(node, "Spatial")
	var widget = _widget_kind(node, facts) if is_solid or not is_placed else ""
	widget = "button" if node is TouchScreenButton else widget
	var is_text = node is Label or node is RichTextLabel
	if is_placed and _level_name.search(_engine.file_of(node).get_file()):
		levels.append(node)
	if not (facts or is_solid or is_text or widget != "") or _engine.holds(_hooks, node):
		return
	var entry = Entry.new()
	entry.node = node
	entry.widget = widget
	entry.is_text = is_text
	entry.is_autoload = node.get_parent() == _tree.root and node != _tree.current_scene
	entry.own = facts.paths if facts else []
	entry.variables = facts.variables if facts else []
	entry.scripts = _answering(node, entry.own) if is_solid or widget != "" else entry.own
	if is_placed:
		_place(entry, facts, is_solid)
	var type = _type_of(node, widget != "" and not is_placed)
	if _avoided and _is_avoided(node):
		avoided_nodes.append(node)
		# Or a click at random would press it.
		node.set("disabled", true)
		node.set("input_pickable", false)
		node.set("input_ray_pickable", false)
	elif facts or is_text or widget != "" or entry.is_thing or entry.score:
		_known[node.get_instance_id()] = entry
		types[type] = types.get(type, [])
		types[type].append(entry)


func _place(entry, facts, is_solid):
	var node = entry.node
	entry.is_body = is_solid and not node.has_signal("area_entered")
	entry.is_thing = entry.scripts.size() > 0 and node != _tree.current_scene
	entry.is_thing = entry.is_thing and not node.get_class().begins_with("Camera")
	# A hand may pick up what has no script.
	entry.is_thing = entry.is_thing or (_hooks.xr_runtime != null and _engine.is_a(node, "RigidBody"))
	for child in node.get_children() if is_solid else []:
		if entry.anchor == null and child.get_class().begins_with("Collision"):
			entry.anchor = child
	var moves = entry.is_body and node.get_class().find("Static") < 0
	var name = str(node.name) + str(node.get_groups()) + str(entry.own).get_file()
	var score = 3 * int(moves) + 3 * int(name.to_lower().find("player") >= 0)
	score += 3 * int(facts != null and facts.reads_input)
	score += 3 * int(is_solid and facts != null and facts.reads_directions)
	if _named_player != "" and node == _below_the_scene(_named_player):
		score = SCORE_OF_THE_NAMED_PLAYER
	if score >= 3 and node != _tree.current_scene:
		var camera = _engine.active_camera(node)
		score += 2 * int(camera != null and _engine.holds(node, camera)) + int(moves)
		for child in node.get_children() if score < 9 and moves else []:
			var of_child = _facts_of(child)
			score += 2 * int(of_child != null and of_child.reads_input)
		if score >= LEAST_SCORE_OF_A_PLAYER:
			entry.score = score
			players.append(entry)


func _widget_kind(node, facts):
	if node is BaseButton:
		return "button"
	if node is Slider:
		return "slider"
	if node is LineEdit or node is TextEdit:
		return "text"
	if node.get_class() in LISTS:
		return "list"
	if not (node.has_signal("gui_input") or node.has_signal("input_event")):
		return ""
	var is_heeded = facts != null and facts.takes_the_pointer
	return "area" if is_heeded or _listening(node, POINTER_SIGNALS).size() else ""


func _answering(node, own):
	var paths = own + _listening(node, POINTER_SIGNALS + TOUCH_SIGNALS + WIDGET_SIGNALS)
	var parent = node.get_parent()
	var is_part = parent.owner != null or _engine.file_of(parent) != "" or parent.get_script() != null
	var facts = _facts_of(parent) if is_part and parent != _tree.current_scene else null
	return paths + facts.paths if facts and paths.size() == 0 else paths


func _listening(node, events):
	var paths = []
	for event in events:
		for target in _engine.listeners(node, event) if node.has_signal(event) else []:
			var facts = _facts_of(target) if target is Node else null
			for path in facts.paths if facts else []:
				if not paths.has(path):
					paths.append(path)
	return paths


func _facts_of(node):
	var script = node.get_script()
	if script == null:
		return null
	if not _scripts.has(script):
		var facts = {"paths": [], "takes_the_pointer": false, "variables": nodes.script_variables(node)}
		var source = nodes.source_of(node)
		facts.reads_input = source.find("Input.") >= 0 or source.find("is_action") >= 0
		facts.reads_directions = facts.reads_input and _directions.search(source) != null
		for method in POINTER_METHODS:
			facts.takes_the_pointer = facts.takes_the_pointer or source.find("func %s(" % method) >= 0
		var base = script
		while base:
			facts.paths.append(base.resource_path.trim_prefix("res://"))
			base = base.get_base_script()
		_scripts[script] = facts
	return _scripts[script]


# A widget goes by its own name under that of its panel, and a thing by the scene that it is from.
func _type_of(node, is_widget):
	if not is_widget:
		var whole = node.owner if _has_default_name(node) and _engine.file_of(node) == "" else null
		return (_kind_of(whole) + "/" if whole else "") + _kind_of(node)
	var panel = node.get_parent()
	while panel.get_parent() and _has_default_name(panel) and _engine.file_of(panel) == "":
		panel = panel.get_parent()
	var is_whole = _engine.file_of(panel) != "" or panel.owner == null
	var whole = "" if is_whole or panel.owner == _tree.current_scene else _name_of(panel.owner) + "."
	return "%s%s/%s" % [whole, _name_of(panel), _name_of(node)]


func _kind_of(node):
	var file = _engine.file_of(node).get_file().get_basename()
	return file.replace("#", "") if file != "" else _numbering.sub(_name_of(node), "")


func _name_of(node):
	var name = str(node.name)
	if name.begins_with("@"):
		var file = _engine.file_of(node).get_file().get_basename()
		name = file if file != "" else name.split("@")[1]
	return name.replace("#", "") if name != "" else node.get_class()


func _has_default_name(node):
	return str(node.name).begins_with("@") or str(node.name).begins_with(node.get_class())


func _is_avoided(node):
	for text in [str(node.name), str(node.get("text"))]:
		if _avoided.search(_punctuation.sub(text.to_lower(), "", true)):
			return true
	return false
