extends CanvasLayer


func _input(event: InputEvent) -> void:
	if event.is_action_pressed("pause"):
		_pause(not visible)


func _pause(is_paused: bool) -> void:
	visible = is_paused
	get_tree().paused = is_paused


func _on_resume_pressed() -> void:
	_pause(false)


func _on_leave_pressed() -> void:
	_pause(false)
	if Purse.depth > 0:
		print("Farewell, with %d gems." % Purse.gems)
	get_tree().change_scene_to_file("res://title.tscn")
