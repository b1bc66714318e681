# The driver for an OpenXR game. While the game draws to the headset, a person in one plays it.
extends "../raw.gd"

const Berth = preload("berth.gd")
const Person = preload("person.gd")
const Rig = preload("rig.gd")
const Survey = preload("survey.gd")
const Target = preload("target.gd")
const SightInXR = preload("sight.gd")

# On a widget, this is the trigger of a hand that points at it, or else a poke.
const CLICK = "mouse:left"
const TOUCHING = 0.15

var _runtime
var _rig
var _person
var _berth
var _is_in_xr = false
var _is_getting_ready = false
var _extra_ticks = 0
var _used = []
# By widget, what listens for a press of it during this hold.
var _heard = {}


func _ready():
	super()
	if _hold == null:
		return
	_runtime = _hooks.xr_runtime
	_rig = Rig.new(get_tree())
	_person = Person.new(_rig)
	_berth = Berth.new(_census, _rig)
	_rig.replaced.connect(_start_in_the_middle)
	_start_in_the_middle()
	_sight = SightInXR.new(_hooks, _census)
	_sight.rig = _rig
	_sight.person = _person
	# The session takes these to get the focus.
	_hold.rest += 6


func _process(delta):
	if _hold == null:
		return
	if _is_getting_ready:
		_extra_ticks += 1
		_person.ticked.emit()
	else:
		super(delta)
	if _hold != null and _tick > _hold.ticks:
		_runtime.hold([])
	_runtime.update(_berth.kept(_person.poses()))


# A walk may have led far out of any real room, and the next level must not start out there.
func _start_in_the_middle():
	_person.stand_at(_runtime.start)
	_runtime.move_the_head(_person.poses().head)


func _next_hold():
	var request = super()
	while request != null and request.has("survey"):
		_line.send(Survey.new(_census, _rig, _person).call(request.survey, request.of))
		request = super()
	return request


func _begin(hold):
	_is_in_xr = hold != null and _rig.is_in_use()
	if not _is_in_xr:
		super(hold)
		return
	_devices.hold([], true)
	_hold = hold
	_tick = 0
	_get_ready()


func _get_ready():
	var orders = _orders()
	_is_getting_ready = true
	if orders and _runtime.is_holding_other_than(_hold.controls):
		# The game must see a button come up before the hand is elsewhere.
		_runtime.hold(_runtime.still_held(_hold.controls))
		if orders.any(func(order): return not order.glides):
			await _person.ticked
	for order in orders:
		if order.target and order.target.is_a_widget() and not _heard.has(order.target.node):
			_heard[order.target.node] = _hear.bind(order.at)
			order.target.node.gui_input.connect(_heard[order.target.node])
	await _person.take_up(orders)
	for order in orders:
		if order.target and (order.touches or _hold.controls) and _has_reached(order):
			_used.append(order.at)
	_is_getting_ready = false
	_tick = 0


func _act():
	if not _is_in_xr:
		super()
	elif not _is_getting_ready:
		if _hold.look[0] or _hold.look[1]:
			_person.look(Vector2(_hold.look[0], _hold.look[1]) / _hold.ticks)
		_person.advance((_tick + 1.0) / _hold.ticks)
		_runtime.hold(_hold.controls.filter(_is_down).filter(_berth.allows))


func _is_down(control):
	for limb in _hold.limbs:
		if limb.taps and control.begins_with(limb.name):
			return fmod(_tick * limb.taps, _hold.ticks) < _hold.ticks / 2.0
	return true


func _orders():
	var orders = []
	for limb in _hold.limbs + ([_pointing()] if _hold.at != "" else []):
		var order = limb.duplicate()
		order.offset = Vector3(limb.offset[0], limb.offset[1], limb.offset[2])
		order.turn = Vector3(limb.turn[0], limb.turn[1], limb.turn[2])
		var entry = _census.find(limb.at) if limb.at != "" else null
		order.target = Target.new(_census.nodes, entry.node, limb.spot) if entry and entry.is_there() else null
		if limb.at == "" or (order.target and order.target.is_there()):
			orders.append(order)
		else:
			_hold.missed = true
	return orders


# The limb that `Hold.at` is short for. A panel on one wrist is for the other hand.
func _pointing():
	var entry = _census.find(_hold.at)
	var is_a_widget = entry != null and entry.is_there() and entry.node is Control
	var panel = Target.panel_of(entry.node) if is_a_widget else null
	var wrist = _rig.side_of(panel) if panel else ""
	var has_only_a_left_ray = _rig.pointer("left") and not _rig.pointer("right")
	var side = "left" if wrist == "right" or (has_only_a_left_ray and wrist == "") else "right"
	var pokes = is_a_widget and CLICK in _hold.controls and _rig.pointer(side) == null
	if CLICK in _hold.controls and is_a_widget:
		_hold.controls.erase(CLICK)
		_hold.controls += [] if pokes else [side + ":trigger"]
	var spot = _hold.pointer + [0.5] if _hold.pointer else null
	var none = [0, 0, 0]
	return {"name": side, "at": _hold.at, "spot": spot, "touches": pokes, "offset": none, "turn": none, "glides": false}


# Whether the game's own colliders and rays say so.
func _has_reached(order):
	if not (_rig.is_there() and order.target.is_there()) or order.glides or order.target.is_a_widget():
		return false
	var node = order.target.node
	if order.name == "head":
		return order.touches and node is Area3D and is_instance_valid(_rig.body) and _overlap(node, _rig.body)
	if not order.touches:
		var pointer = _rig.pointer(order.name)
		return pointer != null and pointer.get_collider() == node
	var part = _person.part_for(order)
	var area = part if part is Area3D and part == _rig.grasp(order.name, node) else node
	if part and area is Area3D:
		return _overlap(area, node if area == part else part)
	var tip = part.global_position if part else _person.in_the_world(order.name).origin
	return tip.distance_to(order.target.point(tip)) < TOUCHING * XRServer.world_scale


func _overlap(area, other):
	return area.monitoring and (area.overlaps_area(other) if other is Area3D else area.overlaps_body(other))


func _hear(event, id):
	if (event is InputEventMouseButton or event is InputEventScreenTouch) and id not in _used:
		_used.append(id)


func _report():
	_rig.refresh()
	var report = super()
	if _rig.is_in_use() and _hold.detail >= POSE:
		report.headset = [_runtime.is_worn, _runtime.events(), _runtime.controls()]
	if _is_in_xr:
		report.used = _used
	report.extra_ticks = _extra_ticks
	for widget in _heard:
		if is_instance_valid(widget):
			widget.gui_input.disconnect(_heard[widget])
	_heard = {}
	_used = []
	_extra_ticks = 0
	return report
