extends StaticBody

var open = false


func toggle():
	open = not open
	visible = not open
	$Shape.disabled = open
