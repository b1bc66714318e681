# Stands in for the engine's OpenXRInterface, which needs a runtime. See openxr.py.
# All files in this folder are for Godot 4 only.
extends XRInterfaceExtension

signal session_begun
signal session_synchronized
signal session_visible
signal session_focussed
signal session_stopping
signal session_loss_pending
signal instance_exiting
signal pose_recentered
signal refresh_rate_changed(refresh_rate)
signal cpu_level_changed(sub_domain, from_level, to_level)
signal gpu_level_changed(sub_domain, from_level, to_level)

# Games set their physics to it, and the engine runs at a fixed 60 frames a second.
const REFRESH_RATE = 60.0
const BETWEEN_THE_EYES = 0.064
const HALF_THE_PLAY_AREA = 2.5
# By reference space: local, stage and local floor.
const AREA_MODES = [XR_PLAY_AREA_SITTING, XR_PLAY_AREA_STAGE, XR_PLAY_AREA_ROOMSCALE]

var display_refresh_rate := REFRESH_RATE
var render_target_size_multiplier := 1.0
var foveation_level := 0
var foveation_dynamic := false
var vrs_min_radius := 20.0
var vrs_strength := 1.0

# These are the runtime's to set.
var has_runtime := false
var head := Transform3D()
var state := 0
var action_sets := {}

var _area_mode := XR_PLAY_AREA_STAGE
var _motion_ranges := {}


# Returns the runtime, or null where no headset is worn or the game has OpenXR off.
func install():
	var built_in = XRServer.find_interface("OpenXR")
	if built_in:
		XRServer.remove_interface(built_in)
	XRServer.add_interface(self)
	_area_mode = AREA_MODES[int(ProjectSettings.get_setting("xr/openxr/reference_space", 1))]
	if not ProjectSettings.get_setting_with_override("xr/openxr/enabled"):
		return null
	return load(get_script().resource_path.get_base_dir() + "/runtime.gd").new(self)


func _get_name(): return &"OpenXR"
func _get_capabilities(): return XR_VR | XR_STEREO
func _is_initialized(): return has_runtime
func _initialize(): return has_runtime
func _get_system_info(): return {&"XRRuntimeName": "Playprobe", &"XRRuntimeVersion": "1.0.0"}
func _get_tracking_status(): return XR_NORMAL_TRACKING
func _get_render_target_size(): return Vector2(1024, 1024)
func _get_view_count(): return 2
func _supports_play_area_mode(_mode): return true
func _get_play_area_mode(): return _area_mode


func _set_play_area_mode(mode):
	_area_mode = mode
	return true


func _get_play_area():
	var corners = PackedVector3Array()
	for corner in [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(1, 0, 1), Vector3(-1, 0, 1)]:
		corners.append(corner * HALF_THE_PLAY_AREA)
	return corners


func _get_camera_transform():
	return Transform3D(head.basis, head.origin * XRServer.world_scale)


func _get_transform_for_view(view, origin):
	var aside = Vector3((view - 0.5) * BETWEEN_THE_EYES * XRServer.world_scale, 0, 0)
	return origin * XRServer.get_reference_frame() * _get_camera_transform().translated_local(aside)


func _get_projection_for_view(_view, aspect, near, far):
	var projection = Projection.create_perspective(100, aspect, near, far)
	var numbers = PackedFloat64Array()
	for index in 16:
		numbers.append(projection[index / 4][index % 4])
	return numbers


# Games infer types from what follows, so each has that of the real method.
func get_session_state() -> int: return state
func get_display_refresh_rate() -> float: return REFRESH_RATE
func set_display_refresh_rate(_rate: float) -> void: pass
func get_available_display_refresh_rates() -> Array: return [REFRESH_RATE]
func get_render_target_size_multiplier() -> float: return render_target_size_multiplier
func set_render_target_size_multiplier(value: float) -> void: render_target_size_multiplier = value
func is_foveation_supported() -> bool: return false
func get_foveation_level() -> int: return foveation_level
func set_foveation_level(value: int) -> void: foveation_level = value
func get_foveation_dynamic() -> bool: return foveation_dynamic
func set_foveation_dynamic(value: bool) -> void: foveation_dynamic = value
func get_vrs_min_radius() -> float: return vrs_min_radius
func set_vrs_min_radius(value: float) -> void: vrs_min_radius = value
func get_vrs_strength() -> float: return vrs_strength
func set_vrs_strength(value: float) -> void: vrs_strength = value
func set_cpu_level(_level: int) -> void: pass
func set_gpu_level(_level: int) -> void: pass
func get_action_sets() -> Array: return action_sets.keys()
func is_action_set_active(set_name: String) -> bool: return action_sets.get(set_name, false)
func set_action_set_active(set_name: String, active: bool) -> void: action_sets[set_name] = active
func is_eye_gaze_interaction_supported() -> bool: return false
func is_hand_tracking_supported() -> bool: return _hand(0) != null
func is_hand_interaction_supported() -> bool: return _hand(0) != null
func get_motion_range(hand: int) -> int: return _motion_ranges.get(hand, 0)
func set_motion_range(hand: int, motion_range: int) -> void: _motion_ranges[hand] = motion_range
func get_hand_tracking_source(hand: int) -> int: return _hand(hand).hand_tracking_source if _hand(hand) else 0
func get_hand_joint_flags(hand: int, joint: int) -> int: return _hand(hand).get_hand_joint_flags(joint) if _hand(hand) else 0
func get_hand_joint_radius(hand: int, joint: int) -> float: return _hand(hand).get_hand_joint_radius(joint) if _hand(hand) else 0.0
func get_hand_joint_position(hand: int, joint: int) -> Vector3: return _joint(hand, joint).origin
func get_hand_joint_rotation(hand: int, joint: int) -> Quaternion: return _joint(hand, joint).basis.get_rotation_quaternion()
func get_hand_joint_linear_velocity(_side: int, _which: int) -> Vector3: return Vector3()
func get_hand_joint_angular_velocity(_side: int, _which: int) -> Vector3: return Vector3()


func _hand(hand):
	return XRServer.get_tracker("/user/hand_tracker/" + ["left", "right"][hand])


func _joint(hand, joint):
	return _hand(hand).get_hand_joint_transform(joint) if _hand(hand) else Transform3D()
