extends StaticBody3D

var calls := 0
var _gate: Node


func _ready() -> void:
	_gate = get_tree().get_first_node_in_group("gates")


func use() -> void:
	calls += 1
	print("Calling base. Beacons left: %d" % (_gate.beacons if is_instance_valid(_gate) else 0))
