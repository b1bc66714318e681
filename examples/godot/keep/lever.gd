extends Area

onready var player = $"../Player"


func _unhandled_input(event):
	if event.is_action_pressed("interact") and overlaps_body(player):
		$"../Gate".toggle()
