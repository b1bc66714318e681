# What the game's action map binds to one hand's device, in terms of our controls.

const CONTROLLERS = ["oculus/touch_controller", "valve/index_controller"]
const HANDS = ["ext/hand_interaction_ext", "microsoft/hand_interaction", "khr/simple_controller"]
const CONTROLS = {
	"trigger": "trigger", "select": "trigger", "pinch_ext": "trigger", "aim_activate_ext": "trigger",
	"squeeze": "grip", "grasp_ext": "grip", "thumbstick": "stick", "trackpad": "stick",
	"a": "a", "b": "b", "x": "x", "y": "y", "menu": "menu",
}
const PUSHES = {
	"stick_up": Vector2(0, 1), "stick_down": Vector2(0, -1),
	"stick_left": Vector2(-1, 0), "stick_right": Vector2(1, 0),
}
# The engine renames these actions.
const POSES = {"default_pose": "default", "aim_pose": "aim", "grip_pose": "grip", "skeleton_pose": "skeleton"}
# From the aim pose, roughly as on a Touch controller. A grip points along the handle.
const FROM_THE_AIM = {
	"grip": Transform3D(Basis(Vector3.RIGHT, PI / 3), Vector3(0, -0.03, 0.09)),
	"palm_ext": Transform3D(Basis(), Vector3(0, -0.03, 0.09)),
	"grip_surface": Transform3D(Basis(), Vector3(0, -0.03, 0.09)),
}

var profile = ""
var controls = []
# By name, the pose from the aim.
var poses = {}

# Each is an action, the name of its set, a control, and a part such as "click".
var _inputs = []


static func action_map():
	var path = ProjectSettings.get_setting("xr/openxr/default_action_map")
	if ResourceLoader.exists(path):
		return load(path)
	var map = OpenXRActionMap.new()
	map.create_default_action_sets()
	return map


# The first of the liked profiles that the map has. A runtime emulates another controller if it must.
static func profile_in(map, liked):
	var found = null
	for name in liked:
		found = found if found else map.find_interaction_profile("/interaction_profiles/" + name)
	for each in map.interaction_profiles if not found and liked == CONTROLLERS else []:
		found = each if not found or each.bindings.size() > found.bindings.size() else found
	return found


func _init(map, device, hand):
	if device == null:
		return
	profile = device.interaction_profile_path
	var prefix = "/user/hand/%s/input/" % hand
	for binding in device.bindings:
		var path = binding.get("binding_path")
		# Before 4.4, a binding has several.
		for each in [path] if path else binding.paths:
			if each.begins_with(prefix):
				_bind(map, binding.action, each.trim_prefix(prefix))
	controls.sort()


# By action, its value while just these controls are down.
func values(down, active_sets):
	var found = {}
	for input in _inputs:
		var action = input[0]
		var value = _value(input[2], input[3], down if active_sets.get(input[1]) else [])
		if action.action_type == OpenXRAction.OPENXR_ACTION_VECTOR2:
			value = value if value is Vector2 else Vector2()
		elif value is Vector2:
			value = value.length()
		if action.action_type == OpenXRAction.OPENXR_ACTION_BOOL:
			value = value > 0.5
		if not found.get(action.resource_name):
			found[action.resource_name] = value
	return found


func _bind(map, action, path):
	var source = path.get_slice("/", 0)
	var part = path.trim_prefix(source).trim_prefix("/")
	if action.action_type == OpenXRAction.OPENXR_ACTION_POSE:
		poses[POSES.get(action.resource_name, action.resource_name)] = FROM_THE_AIM.get(source, Transform3D())
		return
	var control = CONTROLS.get(source, "")
	var owners = map.action_sets.filter(func(each): return action in each.actions)
	_inputs.append([action, owners[0].resource_name if owners else "", control, part])
	var is_pushed = control == "stick" and part not in ["click", "touch", "force"]
	for name in PUSHES.keys() if is_pushed else [control]:
		if name != "" and name not in controls:
			controls.append(name)


func _value(control, part, down):
	var push = Vector2()
	for name in down if control == "stick" else []:
		push += PUSHES.get(name, Vector2())
	push = push.normalized()
	if control == "stick" and part in ["", "x", "y"]:
		return push[part] if part else push
	if part.begins_with("dpad_"):
		return float(part.replace("dpad", "stick") in down)
	return float(control in down or part == "ready_ext" or (part == "touch" and push != Vector2()))
