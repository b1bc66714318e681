extends XRController3D

var held: RigidBody3D

var _taken_from := Vector3()


func _on_button_pressed(action: String):
	if action == "trigger_click" and $Ray.is_colliding():
		$Ray.get_collider().click($Ray.get_collision_point())
	elif action == "grip_click":
		for body in $Palm.get_overlapping_bodies():
			if held == null and not body.freeze:
				held = body
				held.freeze = true
				_taken_from = body.global_position


func _on_button_released(action: String):
	if action == "grip_click" and held:
		held.freeze = false
		held = null


func _physics_process(_delta):
	if held:
		held.global_transform = global_transform


func put_back():
	held.global_position = _taken_from
	_on_button_released("grip_click")
