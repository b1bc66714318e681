extends StaticBody2D

const LOOT := {"gems": 3}

var health := 12


func _ready() -> void:
	add_to_group("foes")


func _draw() -> void:
	draw_circle(Vector2.ZERO, 14, Color.INDIAN_RED)


func take_a_hit() -> void:
	health -= 1
	if health == 0:
		queue_free()
		var loot: Dictionary = LOOT
		Purse.gems += loot.gem
