extends Area

var open = false

onready var player = $"../Player"


func _unhandled_input(event):
	if event.is_action_pressed("interact") and overlaps_body(player):
		open = Satchel.key.metal == "brass"
