# What is reported of a game in a headset: the person for its player, and panels for its screen.
extends "../sight.gd"

const Target = preload("target.gd")

const HEIGHT = 1.7

var rig
var person

# These last for one look.
var _senses
var _senses_by_layers
var _are_shown


func glance(report, hold):
	super(report, hold)
	if not rig.is_in_use():
		return
	var level = _level()
	if not report.scene.ends_with(level):
		report.scene += " > " + level
	var head = person.in_the_world("head")
	var middle = person.legs.frame() * Vector3(0, HEIGHT / 2, 0)
	var is_grounded = is_instance_valid(rig.body) and rig.body is CharacterBody3D and rig.body.is_on_floor()
	var angles = [_yaw(head), _yaw(head), _nodes.number(head.basis.get_euler().x)]
	# Each level may have a rig of its own, with other ways to move.
	var body = [level, _nodes.point(middle), _nodes.number(HEIGHT * XRServer.world_scale), false]
	report.pose = body + angles + [_nodes.point(head.origin), is_grounded]


func look(report):
	_senses = {}
	_senses_by_layers = {}
	_are_shown = {}
	super(report)
	report.senses = _senses


func _list(entry, id, report):
	var node = entry.node
	if not rig.is_in_use():
		super(entry, id, report)
	elif node is Control:
		var is_live = not (node.get("disabled") or node.mouse_filter == IGNORES_THE_MOUSE)
		if is_live and _is_shown(node):
			var label = _nodes.plain(node.get("text")) if entry.widget == "button" else null
			report.widgets.append([id, entry.widget, label if label else "", entry.scripts])
	elif entry.is_thing and node is Node3D and _is_of_its_own(node):
		var senses = _senses_of(node) if node is CollisionObject3D else []
		# Of what the player wears, only such as a holster.
		if not rig.holds(node) or ("grasp" in senses and rig.side_of(node) == ""):
			report.things.append([id, _point(entry), entry.is_body, true, entry.scripts, true])
			var is_heeded = entry.own or node is RigidBody3D or _census._listening(node, _census.TOUCH_SIGNALS)
			if is_heeded and node is CollisionObject3D:
				_senses[id] = senses


func _is_shown(widget):
	var middle = widget.get_global_transform_with_canvas() * (widget.size / 2)
	var viewport = widget.get_viewport()
	if not _are_shown.has(viewport):
		_are_shown[viewport] = Target.new(_nodes, widget, null).is_there()
	return _are_shown[viewport] and viewport.get_visible_rect().has_point(middle)


func _senses_of(node):
	var key = [node.get_class(), node.collision_layer, node.collision_mask]
	if not _senses_by_layers.has(key):
		_senses_by_layers[key] = rig.senses(node)
	return _senses_by_layers[key]


# A collider stands for its markers, highlights and holder, and widgets for their panel.
func _is_of_its_own(node):
	if node is StaticBody3D and _is_a_panel(node):
		return false
	if node is CollisionObject3D:
		return _nodes.is_enabled(node, _nodes.shapes_of(node))
	if node.get_parent() is CollisionObject3D or node.is_ancestor_of(rig.origin):
		return false
	var children = node.get_children()
	var is_drawn = node is GeometryInstance3D or children.any(func(child): return child is GeometryInstance3D)
	return is_drawn and not children.any(func(child): return child is CollisionObject3D)


func _is_a_panel(body):
	var holder = body.get_parent()
	var parts = body.get_children() + ([] if holder.is_ancestor_of(rig.origin) else holder.get_children())
	return parts.any(func(part): return part is SubViewport)


# The file of the scene that the player was put into.
func _level():
	var node = rig.origin.get_parent()
	while node and (node.scene_file_path == "" or node == rig.body):
		node = node.get_parent()
	return node.scene_file_path if node else rig.origin.scene_file_path
