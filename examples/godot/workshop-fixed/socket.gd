extends Area3D

var is_powered := false


func _on_body_entered(fuse: RigidBody3D):
	is_powered = true
	$"../Lamp".light_energy = fuse.get_meta("amperes") / 2.0
