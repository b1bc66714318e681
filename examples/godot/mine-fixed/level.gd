extends Node2D

const TILE := 32
const PIECES := {
	"@": preload("res://miner.tscn"),
	"*": preload("res://gem.tscn"),
	"k": preload("res://key.tscn"),
	"L": preload("res://ladder.tscn"),
	"G": preload("res://golem.tscn"),
	"T": preload("res://trader.tscn"),
}

@export_multiline var map := ""

var _walls: Array[Rect2] = []


func _ready() -> void:
	var rows := map.split("\n")
	for y in rows.size():
		for x in rows[y].length():
			_place(rows[y][x], Vector2(x + 0.5, y + 0.5) * TILE)
	add_child(preload("res://pause.tscn").instantiate())


func _draw() -> void:
	for wall in _walls:
		draw_rect(wall, Color.SADDLE_BROWN)


func _place(symbol: String, at: Vector2) -> void:
	var piece: Node2D = PIECES[symbol].instantiate() if symbol in PIECES else null
	if symbol == "#":
		piece = StaticBody2D.new()
		var collider := CollisionShape2D.new()
		collider.shape = RectangleShape2D.new()
		collider.shape.size = Vector2(TILE, TILE)
		piece.add_child(collider)
		_walls.append(Rect2(at - collider.shape.size / 2, collider.shape.size))
	if piece:
		piece.position = at
		add_child(piece)
