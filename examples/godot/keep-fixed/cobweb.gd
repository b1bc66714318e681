extends Area


func _on_body_entered(body):
	if body.name == "Player":
		body.is_held = true
		yield(get_tree().create_timer(1), "timeout")
		body.is_held = false
		queue_free()
