extends Node3D

const TILE := 3.0
const MAP := [
	"#########",
	"#@..#..B#",
	"#.B.#.#.#",
	"#.....#.#",
	"#####G###",
	"#R.....D#",
	"#########",
]
const PIECES := {
	"@": [preload("res://player.tscn"), 0.9],
	"B": [preload("res://beacon.tscn"), 3.0],
	"G": [preload("res://gate.tscn"), 2.0],
	"R": [preload("res://radio.tscn"), 1.0],
	"D": [preload("res://drone.tscn"), 2.6],
}


func _ready() -> void:
	_add_block(Vector3(4, -0.2, 3) * TILE, Vector3(9, 0.4, 7) * TILE)
	for z in MAP.size():
		for x in MAP[z].length():
			_place(MAP[z][x], Vector3(x, 0, z) * TILE)


func _place(symbol: String, at: Vector3) -> void:
	if symbol == "#":
		_add_block(at + Vector3.UP * 2, Vector3(TILE, 4, TILE))
	elif symbol in PIECES:
		var piece: Node3D = PIECES[symbol][0].instantiate()
		piece.position = at + Vector3.UP * PIECES[symbol][1]
		add_child(piece)


func _add_block(at: Vector3, size: Vector3) -> void:
	var block := CSGBox3D.new()
	block.position = at
	block.size = size
	block.use_collision = true
	add_child(block)
