extends StaticBody3D

var health := 8
var _shields := [1.0, 0.8, 0.6, 0.4, 0.2]


func take_a_hit() -> void:
	scale = Vector3.ONE * (1 + _shields[mini(8 - health, _shields.size() - 1)])
	health -= 1
	if health == 0:
		queue_free()
