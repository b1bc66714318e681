# One hand's trackers: a controller and, where the game has hand tracking on, the joints.

const Bindings = preload("bindings.gd")

const TICKS_A_SECOND = 60
const FIRST_JOINTS = [2, 6, 11, 16, 21, 26]
const ALL_VALID = 15
# Godot turns the joints of OpenXR to suit a humanoid skeleton.
const AS_A_BONE = Basis(Vector3.LEFT, Vector3.FORWARD, Vector3.DOWN)

var bindings
var down = []
var is_tracked = false

var _side
var _controller = XRControllerTracker.new()
var _joints = null
var _is_bare = false
var _pose = null
var _is_moving = false


func _init(side):
	_side = side
	_controller.name = side + "_hand"
	_controller.hand = XRPositionalTracker.TRACKER_HAND_LEFT + int(side == "right")
	XRServer.add_tracker(_controller)
	if ProjectSettings.get_setting("xr/openxr/extensions/hand_tracking", false):
		_joints = XRHandTracker.new()
		_joints.name = "/user/hand_tracker/" + side
		_joints.hand = _controller.hand
		XRServer.add_tracker(_joints)


func can_be_bare():
	return _joints != null


func take_up(map, is_bare):
	if bindings:
		lose()
	_is_bare = is_bare
	var device = Bindings.profile_in(map, Bindings.HANDS if is_bare else Bindings.CONTROLLERS)
	bindings = Bindings.new(map, device, _side)
	_controller.profile = bindings.profile


func lose():
	press([], {})
	is_tracked = false
	_pose = null
	for name in bindings.poses:
		_controller.invalidate_pose(name)
	if _joints:
		_joints.has_tracking_data = false
		_joints.invalidate_pose("default")


func press(controls, active_sets):
	down = controls
	var values = bindings.values(controls, active_sets)
	for action in values:
		_controller.set_input(action, values[action])
	if _is_bare and _pose != null:
		_place_the_joints(_pose)


func move(pose):
	if pose == _pose and not _is_moving:
		return
	var before = pose if _pose == null else _pose
	var velocity = (pose.origin - before.origin) * TICKS_A_SECOND
	var spin = (pose.basis * before.basis.inverse()).get_euler() * TICKS_A_SECOND
	_is_moving = pose != before
	_pose = pose
	is_tracked = true
	for name in bindings.poses:
		_controller.set_pose(name, pose * bindings.poses[name], velocity, spin, XRPose.XR_TRACKING_CONFIDENCE_HIGH)
	if _is_bare:
		_place_the_joints(pose)


# A flat hand, palm down. A pinch joins the tips of thumb and index finger, and a grip bends all.
func _place_the_joints(aim):
	var palm = aim * Bindings.FROM_THE_AIM.palm_ext
	var inwards = 1 if _side == "left" else -1
	var places = [Vector3(), Vector3(0, 0, 0.05)]
	for finger in 5:
		var count = FIRST_JOINTS[finger + 1] - FIRST_JOINTS[finger]
		for joint in count:
			var along = 0.03 * joint - 0.03
			var bend = max(0, along) if "grip" in down else 0
			places.append(Vector3(inwards * (0.045 - 0.02 * finger), -bend / 2, bend - along))
	if "trigger" in down:
		places[XRHandTracker.HAND_JOINT_THUMB_TIP] = places[XRHandTracker.HAND_JOINT_INDEX_FINGER_TIP]
	for joint in places.size():
		_joints.set_hand_joint_transform(joint, palm * Transform3D(AS_A_BONE, places[joint]))
		_joints.set_hand_joint_radius(joint, 0.01)
		_joints.set_hand_joint_flags(joint, ALL_VALID)
	_joints.has_tracking_data = true
	_joints.hand_tracking_source = XRHandTracker.HAND_TRACKING_SOURCE_UNOBSTRUCTED
	_joints.set_pose("default", palm * Transform3D(AS_A_BONE), Vector3(), Vector3(), XRPose.XR_TRACKING_CONFIDENCE_HIGH)
