# Questions about nodes: what lies under them, how large they are, and what their scripts hold.

const MOST_VARIABLES = 24
const LONGEST_TEXT = 200
const FAR = 1000.0

var _engine
var _unprintable = RegEx.new()
# Reading a variable that has a getter would run the game's code, which no player does.
var _getter = RegEx.new()
var _variables = {}


func _init(engine):
	_engine = engine
	_unprintable.compile("[[:cntrl:]]")
	_getter.compile("(?m)^\\S.*?(?<=var )(\\w+)(?:.*setget.*,|.*:\\s*get\\b|(?:.*\\n(?=\\s))+?\\s+get\\s*[:=(])")


func under(root):
	var found = [root]
	var index = 0
	while index < found.size():
		for child in found[index].get_children():
			found.append(child)
		index += 1
	return found


func shapes_of(body):
	var shapes = []
	for child in body.get_children():
		if _engine.is_a(child, "CollisionShape") and child.shape:
			shapes.append(child)
		elif _engine.is_a(child, "CollisionPolygon"):
			shapes.append(child)
	return shapes


func is_enabled(body, shapes):
	for shape in shapes:
		if is_instance_valid(shape) and not shape.disabled:
			return body.collision_layer != 0 or body.collision_mask != 0
	return body.get("use_collision") == true


func box_of(body, shapes):
	var box = null
	for shape in shapes:
		if is_instance_valid(shape) and shape.is_inside_tree():
			box = _shape_box(shape) if box == null else box.merge(_shape_box(shape))
	if box == null and _engine.is_a(body, "CSGShape"):
		return placed(body.get_aabb(), body.global_transform)
	return AABB(body.global_transform.origin, Vector3()) if box == null else box


func placed(box, transform):
	var points = []
	for corner in range(8):
		points.append(box.get_endpoint(corner))
	return _around(points, transform)


func source_of(node):
	var text = ""
	var script = node.get_script()
	while script:
		text += script.source_code
		script = script.get_base_script()
	return text


func variables_of(node):
	var names = []
	for name in script_variables(node) if node.get_script() else []:
		if plain(node.get(name)) != null:
			names.append(name)
	return names


# All that may come to hold a number, a text or a list, whatever they hold now.
func script_variables(node):
	var script = node.get_script()
	if _variables.has(script):
		return _variables[script]
	var names = []
	var computed = []
	for found in _getter.search_all(source_of(node)):
		computed.append(found.get_string(1))
	for property in node.get_property_list():
		var is_own = property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE
		var is_plain = property.type <= TYPE_STRING or property.type in [TYPE_ARRAY, TYPE_DICTIONARY]
		if is_own and is_plain and names.size() < MOST_VARIABLES and not str(property.name) in computed:
			names.append(str(property.name))
	_variables[script] = names
	return names


func height_of(body):
	if not body is Node2D:
		var height = box_of(body, shapes_of(body)).size.y
		return height if height > 0.01 else 1.8
	for child in body.get_children():
		if child is CollisionShape2D and child.shape:
			var size = _engine.flat_size(child.shape) * child.global_scale.abs()
			return max(4.0, max(size.x, size.y))
	return 32.0


func values_of(node, names):
	var values = []
	for name in names:
		values.append(node.get(name))
	return values


func properties(names, values):
	var found = {}
	for index in range(names.size()):
		var value = plain(values[index])
		if value != null:
			found[names[index]] = value
	return found


# The value as JSON can carry it, or null.
func plain(value):
	var type = typeof(value)
	if type == _engine.FLOAT:
		return number(value)
	if type == TYPE_STRING:
		return _unprintable.sub(value.left(LONGEST_TEXT), " ", true)
	return value if type == TYPE_BOOL or type == TYPE_INT else null


func number(value):
	if is_nan(value):
		return "NaN"
	if is_inf(value):
		return "Infinity" if value > 0 else "-Infinity"
	return round(value * 1000) / 1000


func point(vector):
	return [number(vector.x), number(vector.y), number(vector.z)]


func _shape_box(holder):
	var transform = holder.global_transform
	var shape = holder.get("shape")
	if shape == null:
		var points = []
		for corner in holder.polygon:
			points.append(Vector3(corner.x, corner.y, holder.depth / 2))
			points.append(Vector3(corner.x, corner.y, -holder.depth / 2))
		return _around(points, transform)
	if _engine.is_a(shape, "BoxShape"):
		var half = _engine.half_size(shape)
		return placed(AABB(-half, 2 * half), transform)
	if _engine.is_a(shape, "PlaneShape") or _engine.is_a(shape, "HeightMapShape"):
		return placed(AABB(Vector3(-FAR, 0, -FAR), Vector3(2 * FAR, 0, 2 * FAR)), transform)
	if shape.get("radius") == null:
		return _around(_engine.corners(shape), transform)
	var radius = shape.radius * transform.basis.x.length()
	if _engine.is_a(shape, "CylinderShape"):
		var top = Vector3(0, shape.height / 2, 0)
		var axis = transform.basis.y.normalized()
		var spread = (Vector3.ONE - axis * axis) * radius
		var spine = _around([top, -top], transform)
		return AABB(spine.position - spread, spine.size + 2 * spread)
	var tip = _engine.capsule_tip(shape) if _engine.is_a(shape, "CapsuleShape") else Vector3()
	return _around([tip, -tip], transform).grow(radius)


func _around(points, transform):
	var box = AABB(transform * points[0] if points.size() else transform.origin, Vector3())
	for each in points:
		box = box.expand(transform * each)
	return box
