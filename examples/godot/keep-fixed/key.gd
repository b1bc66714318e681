extends Area


func _on_body_entered(body):
	if body.name == "Player":
		Satchel.key = {"metal": "brass"}
		queue_free()
