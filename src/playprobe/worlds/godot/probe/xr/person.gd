# Puts the head and the hands where a hold's limbs want them. An order is a `Limb` with its `target`.

signal ticked

const Legs = preload("legs.gd")

const RESTS = {"head": Vector3(0, 1.65, 0), "left": Vector3(-0.21, 1.23, -0.27), "right": Vector3(0.2, 1.25, -0.31)}
# No person is exactly upright or has both hands in one spot, and games divide by such differences.
const FLAWS = {
	"head": Transform3D(Basis(Vector3(0.48, 0.6, 0.64), 0.003), Vector3()),
	"left": Transform3D(Basis(Vector3(0.6, 0.64, 0.48), 0.0004), Vector3(-0.002, 0.001, 0.0005)),
	"right": Transform3D(Basis(Vector3(0.64, 0.48, 0.6), 0.0004), Vector3(0.002, 0.0005, -0.001)),
}
const CHEST = Vector3(0, 1.3, 0)
# With leaning, bending and standing on tiptoe.
const ARM = 1.1
const HIGHEST = 2.3
const HANDY = 0.6
const LEGIBLE = 4.0
const STAND_OFF = 0.12
const INTO_A_PANEL = 0.02
const WIDEST_AIM = 1.3
const RADIANS_A_PIXEL = 0.005
const TICKS_TO_REACH = 5
# A pose gets to the game's colliders in one frame, and what they have found to its scripts in the next.
const TICKS_TO_SETTLE = 3

var legs

var _rig
# Each from the person.
var _limbs = {}
var _orders = []
var _shown = {}


func _init(rig):
	_rig = rig
	legs = Legs.new(rig, ticked)


func stand_at(spot):
	legs.stand = Transform3D(Basis(), spot)
	_orders = []
	for name in RESTS:
		_limbs[name] = Transform3D(Basis(), RESTS[name])


# In the play area.
func poses():
	for name in _limbs:
		_shown[name] = legs.stand * _limbs[name] * FLAWS[name]
	return _shown


func in_the_world(name):
	return (_rig.space() * _shown[name]).orthonormalized()


func look(pixels):
	legs.turn(-pixels.x * RADIANS_A_PIXEL)
	var pitch = clamp(_limbs.head.basis.get_euler().x - pixels.y * RADIANS_A_PIXEL, -1.4, 1.4)
	_limbs.head.basis = Basis(Vector3.RIGHT, pitch)


# It takes some ticks. Limbs that glide only get ready for `advance`.
func take_up(orders):
	_orders = []
	for order in orders:
		if _can(order):
			await _approach(order)
	var jumps = orders.filter(func(order): return not order.glides)
	for stand_off in [STAND_OFF, 0] if jumps.any(func(order): return order.touches) else []:
		for tick in TICKS_TO_REACH:
			for order in jumps.filter(_can):
				_limbs[order.name] = _limbs[order.name].interpolate_with(_goal(order, stand_off), 1.0 / (TICKS_TO_REACH - tick))
			await ticked
	for _tick in TICKS_TO_SETTLE if jumps else 0:
		for order in jumps.filter(_can):
			_limbs[order.name] = _goal(order)
		await ticked
	_orders = orders.filter(_can)
	for order in _orders.filter(func(order): return order.glides):
		order.from = _limbs[order.name]
		order.to = _goal(order, 0, 0)


func advance(share):
	for order in _orders:
		if order.glides:
			var pose = order.from.interpolate_with(order.to, share)
			_limbs[order.name] = Transform3D(_turned(pose.basis, order.turn * share), pose.origin)
		elif order.target and not (order.touches or order.offset or order.turn) and _can(order):
			# Any other pose would chase what the hand has taken hold of.
			_limbs[order.name] = _goal(order)


# The collider of the hand that its target would notice, or null.
func part_for(order):
	var node = order.target.node
	var part = _rig.grasp(order.name, node)
	if part == null and (node is Control or node is CollisionObject3D):
		part = _rig.finger(order.name, node if node is Area3D else null, in_the_world(order.name))
	return part


func _can(order):
	return _rig.is_there() and (order.target == null or order.target.is_there())


func _approach(order):
	var target = order.target
	if target == null:
		if order.name == "head":
			await legs.walk(legs.frame() * order.offset, Legs.METRES_A_TICK / 2)
		return
	if _rig.holds(target.panel if target.is_a_widget() else target.node):
		return
	var eye = in_the_world("head").origin
	if order.touches and order.name == "head":
		await legs.walk(target.point(), 0.05)
	elif target.is_a_widget():
		var seen = eye - target.point()
		var is_legible = seen.length() < LEGIBLE * XRServer.world_scale and seen.normalized().dot(target.normal()) > 0.3
		if order.touches or not is_legible:
			await legs.walk(target.point() + target.normal() * HANDY * XRServer.world_scale, 0.1 if order.touches else 1.0)
	elif order.touches:
		await legs.walk(target.point(legs.frame() * CHEST), HANDY)
	var bearing = legs.bearing(target.point(legs.frame() * CHEST)) if _can(order) else 0.0
	if order.name == "head" or abs(bearing) > WIDEST_AIM:
		legs.turn(bearing)
		await ticked


func _goal(order, stand_off = 0, turning = 1):
	var goal = _limbs[order.name] if order.glides else Transform3D(Basis(), RESTS[order.name])
	if order.target == null:
		goal.origin += Vector3(0, order.offset.y, 0) if order.name == "head" else order.offset
	elif order.name == "head":
		goal = Transform3D(_facing(_local(order.target.point()) - RESTS.head), RESTS.head)
	else:
		goal = _touching(order, stand_off) if order.touches else _aiming(order)
	var around = Vector2(goal.origin.x, goal.origin.z).limit_length(ARM)
	var reached = Vector3(around.x, clamp(goal.origin.y, 0.02, HIGHEST), around.y)
	return Transform3D(_turned(goal.basis, order.turn * turning), reached)


# The game's ray may leave the hand anywhere, and in any direction.
func _aiming(order):
	var ray = _rig.ray(order.name)
	var from_the_hand = Transform3D() if ray == null else _from_the_hand(order.name, ray)
	var point = _local(order.target.point()) + order.offset
	var goal = Transform3D(Basis(), RESTS[order.name])
	for _round in 3:
		goal.basis = _facing(point - goal * from_the_hand.origin) * from_the_hand.basis.inverse()
	return goal


func _touching(order, stand_off):
	var target = order.target
	var part = part_for(order)
	var tip = _from_the_hand(order.name, part.global_transform).origin if part else Vector3()
	var point = _local(target.point(legs.frame() * CHEST)) + order.offset
	var along = (point - CHEST).normalized()
	if target.is_a_widget():
		along = (_local(target.point() - target.normal()) - _local(target.point())).normalized()
		point += along * INTO_A_PANEL
	var basis = _facing(along)
	return Transform3D(basis, point - along * stand_off - basis * tip)


func _from_the_hand(name, transform):
	var found = ((_rig.space() * _shown[name]).affine_inverse() * transform).orthonormalized()
	return found if found.origin.length() < _rig.HAND_SPAN else Transform3D()


func _local(point):
	return legs.frame().affine_inverse() * point


func _facing(way):
	return Basis.from_euler(Vector3(atan2(way.y, Vector2(way.x, way.z).length()), atan2(-way.x, -way.z), 0))


# By degrees to the left, up and anticlockwise.
func _turned(basis, turn):
	var by = turn * PI / 180
	return (Basis(Vector3.UP, by.x) * basis * Basis(Vector3.RIGHT, by.y) * Basis(Vector3.BACK, by.z)).orthonormalized()
