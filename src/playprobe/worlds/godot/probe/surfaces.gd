# What looks like a floor, whether or not anything collides there.

# Matched against a name's words, with a space round each, since "ResearchLab" is no sea.
const LIQUIDS = ["*water*", "*lava*", "*acid*", "* sea *", "*ocean*", "*cloud*", "*fog*", "*fake*"]

var _engine
var _nodes
var _scene


func _init(session):
	_engine = session.engine
	_nodes = session.nodes
	_scene = session.get_tree().current_scene


# By the path of their node, the triangles that face up within a tolerance of one of the levels.
func at(levels, tolerance):
	var found = {}
	for node in _nodes.under(_scene):
		var meshes = _meshes_of(node)
		var triangles = []
		for index in range(0, meshes.size(), 2):
			var transform = node.global_transform * meshes[index]
			var box = _nodes.placed(meshes[index + 1].get_aabb(), transform).grow(tolerance)
			if _spans(levels, box.position.y, box.end.y):
				_collect(meshes[index + 1].get_faces(), transform, levels, tolerance, triangles)
		if triangles.size() and _is_floor_like(node):
			found[str(_scene.get_path_to(node))] = triangles
	return {"surfaces": found}


# Transforms and meshes in turn.
func _meshes_of(node):
	if not (_engine.is_a(node, "Spatial") and node.is_visible_in_tree()):
		return []
	if _engine.is_a(node, "MeshInstance") and node.mesh:
		var same = node.transform.affine_inverse() * node.transform
		return [same, node.mesh] if _engine.looks_solid(_material_of(node)) else []
	if _engine.is_a(node, "CSGShape") and not _engine.looks_solid(node.get("material")):
		return []
	return node.get_meshes() if node.has_method("get_meshes") else []


func _material_of(instance):
	var own = instance.material_override
	own = own if own else _engine.surface_material(instance)
	return own if own else instance.mesh.get("material")


func _is_floor_like(node):
	var part = node
	while part != _scene:
		for pattern in LIQUIDS:
			if (" %s " % str(part.name).capitalize()).matchn(pattern):
				return false
		if _engine.is_a(part, "Area") or _engine.is_a(part, "RigidBody"):
			return false
		part = part.get_parent()
	return true


func _collect(faces, transform, levels, tolerance, triangles):
	for index in range(0, faces.size(), 3):
		var a = transform * faces[index]
		var b = transform * faces[index + 1]
		var c = transform * faces[index + 2]
		if Plane(a, b, c).normal.y > 0.99 and _spans(levels, a.y - tolerance, a.y + tolerance):
			triangles.append([_nodes.point(a), _nodes.point(b), _nodes.point(c)])


func _spans(levels, low, high):
	for level in levels:
		if low <= level and level <= high:
			return true
	return false
