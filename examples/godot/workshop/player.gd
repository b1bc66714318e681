extends XROrigin3D

const SPEED = 2.0
const HALF_THE_ROOM = Vector3(3, 0, 3)

var _openxr: OpenXRInterface


func _ready():
	_openxr = XRServer.find_interface("OpenXR")
	if not (_openxr and _openxr.is_initialized()):
		OS.alert("This game needs a headset.")
		get_tree().quit()
		return
	get_viewport().use_xr = true
	_openxr.session_visible.connect(_on_focus_lost)


func _physics_process(delta):
	var stick: Vector2 = $Left.get_vector2("primary")
	var way: Vector3 = $Camera.global_basis * Vector3(stick.x, 0, -stick.y)
	position = (position + way * SPEED * delta).clamp(-HALF_THE_ROOM, HALF_THE_ROOM)


func _on_focus_lost():
	for hand in [$Left, $Right]:
		if hand.held:
			hand.put_back()
