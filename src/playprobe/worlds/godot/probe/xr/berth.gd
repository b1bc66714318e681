# Keeps the hands, and their clicks, away from what `avoid` names.

const FAR = 1000.0

var _census
var _rig
# By side, the last pose in the game's world that touched none of it.
var _clear = {}
var _boxes = []


func _init(census, rig):
	_census = census
	_rig = rig
	rig.replaced.connect(func(): _clear = {})


# Once in each frame. A hand that would touch stays where it was. Poses are in the play area.
func kept(poses):
	_boxes = _avoided_boxes() if _rig.is_there() else []
	if _boxes.is_empty():
		_clear = {}
		return poses
	var space = _rig.space()
	var found = poses.duplicate()
	for side in ["left", "right"]:
		var reach = _rig.reach(side, _census.nodes)
		var pose = space * poses[side]
		if not _is_near(pose.origin, reach):
			_clear[side] = pose
		elif _clear.has(side):
			found[side] = (space.affine_inverse() * _clear[side]).orthonormalized()
	return found


# Sticks choose nothing, and must be able to lead away.
func allows(control):
	var side = control.get_slice(":", 0)
	var ray = _rig.ray(side) if _boxes and side != "xr" and "stick_" not in control else null
	if ray == null:
		return true
	var end = ray.origin - ray.basis.z.normalized() * FAR
	return not _boxes.any(func(box): return box.intersects_segment(ray.origin, end) != null)


func _is_near(point, reach):
	return _boxes.any(func(box): return box.grow(reach).has_point(point))


func _avoided_boxes():
	_census.avoided_nodes = _census.avoided_nodes.filter(is_instance_valid)
	var boxes = []
	for node in _census.avoided_nodes:
		if node is Node3D and node.is_inside_tree() and not _rig.holds(node):
			for each in [node] + node.find_children("*", "CollisionObject3D", true, false):
				if each is CollisionObject3D and not _rig.holds(each):
					boxes.append(_census.nodes.box_of(each, _census.nodes.shapes_of(each)))
	return boxes
