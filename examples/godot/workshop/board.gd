extends StaticBody3D

const COLOURS = [Color.WHITE, Color.ORANGE, Color.SKY_BLUE]

var _colour := 0


func _ready():
	var material := StandardMaterial3D.new()
	material.albedo_texture = $Viewport.get_texture()
	$Mesh.material_override = material


func click(at: Vector3):
	var local := to_local(at)
	var across: Vector2 = Vector2(local.x, -local.y) / $Mesh.mesh.size + Vector2(0.5, 0.5)
	for is_down in [true, false]:
		var event := InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = across * Vector2($Viewport.size)
		event.pressed = is_down
		$Viewport.push_input(event)


func _on_colour_pressed():
	_colour += 1
	$"../Lamp".light_color = COLOURS[_colour]
