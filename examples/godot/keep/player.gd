extends KinematicBody

const SPEED = 5.0
const JUMP_SPEED = 7.5
const GRAVITY = 20.0

var is_held = false
var velocity = Vector3()


func _physics_process(delta):
	var way = Vector3()
	if not is_held:
		way.x = Input.get_action_strength("right") - Input.get_action_strength("left")
		way.z = Input.get_action_strength("back") - Input.get_action_strength("forward")
		if is_on_floor() and Input.is_action_just_pressed("jump"):
			velocity.y = JUMP_SPEED
	way = way.normalized() * SPEED
	velocity = move_and_slide(Vector3(way.x, velocity.y - GRAVITY * delta, way.z), Vector3.UP)


func _unhandled_input(event):
	if event.is_action_pressed("leave"):
		get_tree().quit()
