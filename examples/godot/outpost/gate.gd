extends StaticBody3D

var beacons := 2


func _ready() -> void:
	add_to_group("gates")


func lose_a_beacon() -> void:
	beacons -= 1
	if beacons == 0:
		queue_free()
