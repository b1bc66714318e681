# The game's first autoload. It holds the counters and the stand-ins that the game's rewritten
# scripts call (see substitutions.py), and starts the driver, raw.gd.
# All files here are in the part of GDScript that Godot 3 and 4 share, unless they say otherwise.
extends Node

const NEW_YEAR_2025 = 1735689600
const MICROSECONDS_A_FRAME = 16667
# So that a loop which waits for the clock comes to an end.
const MICROSECONDS_A_READING = 2

var engine
var folder
var mouse_mode = 0
var run_seed
var xr_runtime = null

var _hits = []
var _media = null
var _clock = 0


func _init():
	folder = get_script().resource_path.get_base_dir()
	engine = load("%s/godot%d.gd" % [folder, Engine.get_version_info().major]).new()
	run_seed = int(OS.get_environment("PLAYPROBE_SEED"))
	seed(run_seed)
	for _block in range(int(OS.get_environment("PLAYPROBE_BLOCKS"))):
		_hits.append(0)
	Engine.set_meta("playprobe", self)
	Engine.set_meta("playprobe_hits", _hits)
	if Engine.get_version_info().major > 3 and not engine.is_packed():
		xr_runtime = load(folder + "/xr/interface.gd").new().install()


func _enter_tree():
	engine.act_as_if_on_a_screen(get_tree())
	if Engine.get_version_info().major > 3:
		_media = load(folder + "/media.gd").new()
		add_child(_media)


func _ready():
	add_child(load(folder + ("/xr/raw.gd" if xr_runtime else "/raw.gd")).new())


func counters():
	return Marshalls.variant_to_base64(engine.packed(_hits))


func generator():
	var made = RandomNumberGenerator.new()
	made.seed = randi()
	return made


func microseconds():
	_clock = int(max(_clock + MICROSECONDS_A_READING, engine.frames() * MICROSECONDS_A_FRAME))
	return _clock


func unix_time():
	return NEW_YEAR_2025 + run_seed % 86400 + microseconds() / 1000000.0


func succeed(_target, _flag = null):
	return OK


func size(_which = null):
	return get_tree().root.size


func await_loading(path, progress = []):
	return _media.await_loading(path, progress)


func picture():
	return _media.picture()


func is_on_screen(node):
	return _media.is_on_screen(node)


func played(node):
	return _media.played(node)
