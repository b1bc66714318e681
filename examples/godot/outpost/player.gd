extends CharacterBody3D

const SPEED := 6.0
const RADIANS_A_PIXEL := 0.003
const ARMS_LENGTH := 3.0

@onready var _camera: Camera3D = $Camera
@onready var _ray: RayCast3D = $Camera/Ray


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	_ray.add_exception(self)


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotate_y(-event.relative.x * RADIANS_A_PIXEL)
		_camera.rotation.x = clampf(_camera.rotation.x - event.relative.y * RADIANS_A_PIXEL, -1.4, 1.4)


func _physics_process(delta: float) -> void:
	var way := Input.get_vector("left", "right", "forward", "back") * SPEED
	velocity = basis * Vector3(way.x, velocity.y - 20 * delta, way.y)
	move_and_slide()
	var target := _ray.get_collider()
	if Input.is_action_just_pressed("fire") and target and target.has_method("take_a_hit"):
		target.take_a_hit()
	if Input.is_action_just_pressed("use") and target and target.has_method("use"):
		if position.distance_to(target.position) < ARMS_LENGTH:
			target.use()
