extends Area2D


func _draw() -> void:
	draw_circle(Vector2.ZERO, 6, Color.CYAN)


func _on_body_entered(body: Node2D) -> void:
	if body is CharacterBody2D:
		Purse.gems += 1
		queue_free()
