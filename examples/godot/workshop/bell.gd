extends Area3D

var rings := 0


func _on_area_entered(_palm: Area3D):
	rings = mini(rings + 1, 3)
	$Mesh.rotation.z = 0.1 * rings
