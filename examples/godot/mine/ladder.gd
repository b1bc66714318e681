extends Area2D


func _draw() -> void:
	draw_rect(Rect2(-10, -10, 20, 20), Color.GRAY)


func _on_body_entered(body: Node2D) -> void:
	if body is CharacterBody2D and Purse.has_key:
		descend()


func descend() -> void:
	Purse.depth += 1
	get_tree().change_scene_to_file.call_deferred("res://lower.tscn")
