# What an OpenXR runtime does for a game: the session's states, the trackers and the actions.
# Controls and events are named as in core/headset.py.

const Bindings = preload("bindings.gd")
const Hand = preload("hand.gd")

const EYES = Vector3(0, 1.65, 0)
enum State { IDLE = 1, READY, SYNCHRONIZED, VISIBLE, FOCUSED, STOPPING }
const SIGNALS = {
	State.READY: "session_begun", State.SYNCHRONIZED: "session_synchronized",
	State.VISIBLE: "session_visible", State.FOCUSED: "session_focussed",
	State.STOPPING: "session_stopping",
}

var hands = {}
var is_worn = true
# Where the feet are at first. A seated game has its origin at the eyes.
var start = Vector3()

var _interface
var _map = Bindings.action_map()
var _head = XRPositionalTracker.new()
var _are_hands_bare = false
var _held = []


func _init(interface):
	_interface = interface
	interface.has_runtime = true
	interface.state = State.IDLE
	XRServer.primary_interface = interface
	for action_set in _map.action_sets:
		interface.action_sets[action_set.resource_name] = true
	_head.type = XRServer.TRACKER_HEAD
	_head.name = "head"
	XRServer.add_tracker(_head)
	if interface.get_play_area_mode() == XRInterface.XR_PLAY_AREA_SITTING:
		start = -EYES
	move_the_head(Transform3D(Basis(), start + EYES))
	for side in ["right", "left"]:
		hands[side] = Hand.new(side)
		hands[side].take_up(_map, false)


func controls():
	var found = []
	for side in hands:
		for control in hands[side].bindings.controls:
			found.append("%s:%s" % [side, control])
	return found


func events():
	if not is_worn:
		return ["xr:enter"]
	var found = ["xr:menu", "xr:left_off", "xr:right_off", "xr:recentre", "xr:exit"]
	if hands.left.can_be_bare():
		found.append("xr:controllers" if _are_hands_bare else "xr:hands")
	return found


func is_holding_other_than(controls):
	return _held.any(func(control): return control not in controls)


func still_held(controls):
	return controls.filter(func(control): return control in _held)


func hold(controls):
	for control in controls:
		if control not in _held:
			_befall(control)
	_held = controls


# Once in each frame, with poses in the play area.
func update(poses):
	_change_state()
	move_the_head(poses.head)
	for side in hands:
		var hand = hands[side]
		if _interface.state != State.FOCUSED or "xr:%s_off" % side in _held:
			if hand.is_tracked:
				hand.lose()
			continue
		var was_tracked = hand.is_tracked
		hand.move(poses[side])
		var down = []
		for control in _held:
			if control.begins_with(side):
				down.append(control.get_slice(":", 1))
		if down != hand.down or not was_tracked:
			hand.press(down, _interface.action_sets)


func _befall(event):
	if event == "xr:exit" or event == "xr:enter":
		is_worn = event == "xr:enter"
	elif event == "xr:recentre":
		_interface.pose_recentered.emit()
	elif event in ["xr:hands", "xr:controllers"] and event in events():
		_are_hands_bare = not _are_hands_bare
		for hand in hands.values():
			hand.take_up(_map, _are_hands_bare)


# One state in a frame, in the order that the standard gives.
func _change_state():
	var state = _interface.state
	var goal = State.IDLE if not is_worn else State.VISIBLE if "xr:menu" in _held else State.FOCUSED
	if state == goal:
		return
	if state == State.STOPPING:
		state = State.IDLE
	elif state == State.SYNCHRONIZED and not is_worn:
		state = State.STOPPING
	else:
		state += 1 if state < goal or state == State.READY else -1
	_interface.state = state
	if state in SIGNALS:
		_interface.emit_signal(SIGNALS[state])


func move_the_head(pose):
	if pose != _interface.head:
		_interface.head = pose
		_head.set_pose("default", pose, Vector3(), Vector3(), XRPose.XR_TRACKING_CONFIDENCE_HIGH)
