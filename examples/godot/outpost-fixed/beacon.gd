extends StaticBody3D

var health := 3


func take_a_hit() -> void:
	health -= 1
	if health == 0:
		get_tree().call_group("gates", "lose_a_beacon")
		queue_free()
