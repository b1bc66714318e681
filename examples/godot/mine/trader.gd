extends StaticBody2D

var _lines := ["Down here, are you?", "Mind the golem.", "That is all I know."]
var _said := 0

@onready var _bubble := Label.new()


func _ready() -> void:
	add_to_group("folk")
	add_child(_bubble)


func _draw() -> void:
	draw_circle(Vector2.ZERO, 10, Color.LIME_GREEN)


func talk() -> void:
	_bubble.text = _lines[_said]
	_said += 1
