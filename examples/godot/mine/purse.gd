extends Node

var gems := 0
var depth := 0
var has_key := false


func start_over() -> void:
	gems = 0
	depth = 0
	has_key = false
