extends CharacterBody2D

const SPEED := 150.0
const REACH := 44.0


func _physics_process(_delta: float) -> void:
	velocity = Input.get_vector("left", "right", "up", "down") * SPEED
	move_and_slide()
	if Input.is_action_just_pressed("swing"):
		_act_on("foes", "take_a_hit")
	if Input.is_action_just_pressed("talk"):
		_act_on("folk", "talk")


func _draw() -> void:
	draw_circle(Vector2.ZERO, 9, Color.WHITE)


func _act_on(group: String, method: String) -> void:
	for other: Node2D in get_tree().get_nodes_in_group(group):
		if position.distance_to(other.position) < REACH:
			other.call(method)
