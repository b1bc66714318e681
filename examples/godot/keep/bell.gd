extends Area

const PEALS = ["Ding", "Dong"]

var rings = 0

onready var player = $"../Player"


func _unhandled_input(event):
	if event.is_action_pressed("interact") and overlaps_body(player):
		$"../Message".text = PEALS[rings]
		rings += 1
