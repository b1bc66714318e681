extends Control


func _on_play_pressed() -> void:
	Purse.start_over()
	get_tree().change_scene_to_file("res://upper.tscn")


func _on_quit_pressed() -> void:
	get_tree().quit()
