# The game's own player: its origin, its body, and the colliders and rays that its hands carry.

signal replaced

# Further from a controller, a collider is not on the hand but held back or left behind.
const HAND_SPAN = 0.35
const SHORTEST_POINTER = 1.0

var origin = null
var body = null
# How many origins have come since the start.
var levels = 0

var _origins = []
# By side, each node under its controllers that collides or casts a ray.
var _parts = {"left": [], "right": []}
var _controllers = {}
var _own = []


func _init(tree):
	_origins = tree.root.find_children("*", "XROrigin3D", true, false)
	tree.node_added.connect(_admit)


func is_there():
	return is_instance_valid(origin) and origin.is_inside_tree()


# Whether the game draws to the headset now.
func is_in_use():
	return is_there() and origin.get_viewport().use_xr


func refresh():
	_origins = _origins.filter(is_instance_valid)
	origin = null
	for each in _origins:
		if each.is_inside_tree() and (origin == null or each.current):
			origin = each
	if origin == null:
		return
	body = _find_the_body()
	_own = []
	for node in _whole().find_children("*", "CollisionObject3D", true, false) + ([body] if body else []):
		_own.append(node.get_rid())
	_parts = {"left": [], "right": []}
	_controllers = {}
	for node in origin.find_children("*", "XRNode3D", true, false):
		var side = "left" if "left" in str(node.tracker) else "right" if "right" in str(node.tracker) else ""
		if side != "" and (node.get_is_active() or node is XRController3D):
			_controllers[side] = _controllers.get(side, node)
			_parts[side] += node.find_children("*", "CollisionObject3D", true, false)
			_parts[side] += node.find_children("*", "RayCast3D", true, false)


func holds(node):
	return node == _whole() or _whole().is_ancestor_of(node)


# The side of the controller that a node is under or follows, or "".
func side_of(node):
	var found = ""
	var least = HAND_SPAN * XRServer.world_scale
	for side in _controllers if holds(node) else []:
		if is_instance_valid(_controllers[side]) and _controllers[side].is_inside_tree():
			var gap = _controllers[side].global_position.distance_to(node.global_position)
			if _controllers[side].is_ancestor_of(node):
				return side
			if gap < least and not (is_instance_valid(body) and body.is_ancestor_of(node)):
				found = side
				least = gap
	return found


# From the play area, in metres, to the game's world.
func space():
	var scaled = Transform3D(Basis.from_scale(Vector3.ONE * XRServer.world_scale))
	return origin.global_transform * XRServer.get_reference_frame() * scaled


# The first body on a line that is no part of the player.
func hit(from, to, mask = 0xFFFFFFFF):
	var query = PhysicsRayQueryParameters3D.create(from, to, mask)
	var excluded: Array[RID] = []
	excluded.assign(_own)
	query.exclude = excluded
	return origin.get_world_3d().direct_space_state.intersect_ray(query)


func pointer(side):
	for part in _living(side):
		if part is RayCast3D and part.target_position.length() >= SHORTEST_POINTER:
			return part
	return null


# Where a hand points from, along -z, in the game's world. Null if the game has no such hand.
func ray(side):
	var cast = pointer(side)
	if cast == null:
		return _controllers[side].global_transform if is_instance_valid(_controllers.get(side)) else null
	var along = cast.target_position.normalized()
	return cast.global_transform * Transform3D(Basis.looking_at(along, Vector3.UP if abs(along.y) < 0.9 else Vector3.BACK))


# How far from its controller a hand's colliders go, in the game's world.
func reach(side, nodes):
	var most = 0.05 * XRServer.world_scale
	for part in _living(side) if is_instance_valid(_controllers.get(side)) else []:
		if part is CollisionObject3D:
			var box = nodes.box_of(part, nodes.shapes_of(part))
			most = max(most, box.get_center().distance_to(_controllers[side].global_position) + box.size.length() / 2)
	return min(most, HAND_SPAN * XRServer.world_scale)


# An area of the hand that notices a thing.
func grasp(side, thing):
	for part in _living(side) if thing is CollisionObject3D else []:
		if part is Area3D and part.monitoring and part.collision_mask & thing.collision_layer:
			return part
	return null


# The foremost collider of the hand that a thing notices or stops. Without a thing, of any.
func finger(side, thing, aim):
	var best = null
	for part in _living(side):
		if part is RayCast3D or part.global_position.distance_to(aim.origin) > HAND_SPAN * XRServer.world_scale:
			continue
		var is_felt = thing == null or thing.collision_mask & part.collision_layer
		if is_felt and (best == null or (part.global_position - best.global_position).dot(aim.basis.z) < 0):
			best = part
	return best


# By which of "grasp", "poke", "ray" and "body" the player and a thing can notice each other.
func senses(thing):
	var found = {}
	for side in _parts:
		if grasp(side, thing):
			found.grasp = true
		for part in _living(side):
			if part is RayCast3D:
				var takes_it = part.collide_with_areas if thing is Area3D else part.collide_with_bodies
				if takes_it and part.collision_mask & thing.collision_layer:
					found.ray = true
			elif thing is Area3D and thing.collision_mask & part.collision_layer:
				found.poke = true
			elif part is PhysicsBody3D and part.collision_mask & thing.collision_layer and thing is StaticBody3D:
				found.poke = true
	if thing is Area3D and is_instance_valid(body) and thing.collision_mask & body.collision_layer:
		found.body = true
	return found.keys()


func _admit(node):
	if node is XROrigin3D and node not in _origins:
		_origins.append(node)
		levels += 1
		replaced.emit()


func _living(side):
	return _parts[side].filter(func(part): return is_instance_valid(part) and part.is_inside_tree())


func _whole():
	return body if is_instance_valid(body) and body.is_ancestor_of(origin) else origin


# It carries the origin, or follows the head as a child of the origin.
func _find_the_body():
	var above = origin.get_parent()
	for node in [above, above.get_parent()] + origin.get_children():
		if node is CharacterBody3D or (node is RigidBody3D and node.is_ancestor_of(origin)):
			return node
	return null
