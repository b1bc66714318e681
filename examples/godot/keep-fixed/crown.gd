extends Area


func _on_body_entered(body):
	if body.name == "Player":
		Satchel.gold += 100
		queue_free()
