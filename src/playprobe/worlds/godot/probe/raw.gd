# The driver for raw controls: it holds the game still between steps, and carries out each `Hold`.
# The first request has the settings instead. reports.py reads the replies. A request of
# the open protocol hands the game over to walker.gd.
extends Node

const Census = preload("census.gd")
const Devices = preload("devices.gd")
const Line = preload("line.gd")
const Sight = preload("sight.gd")

const POSE = 1
const SCREEN = 2
const ENTITIES = 3

var _hooks
var _line
var _forker = null
var _devices
var _census
var _sight
var _hold = null
var _tick = 0
var _target = null
var _from = Vector2()
var _glides = false


func _ready():
	_hooks = get_parent()
	_hooks.engine.never_pause(self)
	_line = Line.new(_hooks.engine)
	var settings = _line.receive()
	if settings == null:
		get_tree().quit(1)
		return
	# Under a launcher, a fork would be out of Playprobe's reach.
	if OS.get_environment("PLAYPROBE_FORK") != "" and OS.get_process_id() == settings.pid:
		_forker = load(_hooks.folder + "/fork.gd").new()
	_devices = Devices.new(_hooks, settings.controls)
	_census = Census.new(_hooks, settings.avoid, settings.player)
	_sight = Sight.new(_hooks, _census)
	_hold = {"ticks": 0, "rest": 2, "at": "", "detail": SCREEN, "watching": "", "way_to": null}


func _process(_delta):
	if _hold == null:
		return
	if _tick >= _hold.ticks + _hold.rest:
		_census.admit_arrivals()
		_line.send(_report())
		_begin(_next_hold())
	if _hold == null:
		get_tree().quit()
	elif _hold.has("type"):
		_hand_over()
	elif _tick < _hold.ticks:
		_act()
	elif _tick == _hold.ticks:
		_devices.hold([], true)
	_tick += 1


# The game has quit.
func _exit_tree():
	if _hold != null:
		_line.send({"over": true, "hits": _hooks.counters()})


func _next_hold():
	var request = _line.receive()
	while request != null and request.has("freeze"):
		if _forker:
			_forker.freeze(_line)
		else:
			_line.send({})
		request = _line.receive()
	return request


func _hand_over():
	var walker = load(_hooks.folder + "/walker.gd").new(_line, _devices, _census, _sight)
	_hooks.add_child(walker)
	walker.handle(_hold)
	_hold = null


func _begin(hold):
	_hold = hold
	_tick = 0
	if hold == null or hold.has("type"):
		return
	if _hooks.engine.is_packed():
		# Undoes the randomize() of scripts that could not be tied to the seed.
		seed(hash([_hooks.run_seed, _hooks.engine.frames()]))
	_target = _census.find(hold.at) if hold.at != "" else null
	hold.missed = hold.at != "" and _goal() == null
	_from = _devices.pointer
	_glides = _devices.is_dragging()


func _act():
	var goal = null if _hold.missed else _goal()
	var moves = goal != null and _devices.move_to(
		_from + (goal - _from) * (_tick + 1) / _hold.ticks if _glides else goal
	)
	if _hold.look[0] != 0 or _hold.look[1] != 0:
		_devices.look(Vector2(_hold.look[0], _hold.look[1]) / _hold.ticks)
	if _tick < 2:
		_devices.hold(_hold.controls, _tick == 1 or _hold.ticks == 1 or not moves)
	if _tick < _hold.text.length():
		_devices.type(_hold.text[_tick])


# Where the pointer should be, in pixels of the window, or null to leave it.
func _goal():
	var within = Vector2(_hold.pointer[0], _hold.pointer[1]) if _hold.pointer else null
	if _hold.at != "":
		return _sight.spot_on(_target, within) if _target and _target.is_there() else null
	return null if within == null else within * Vector2(get_tree().root.size.x, get_tree().root.size.y)


func _report():
	var report = {}
	if _hold.get("missed"):
		report.missed = true
	if _hold.detail >= POSE:
		report.hits = _hooks.counters()
		_sight.glance(report, _hold)
	if _hold.detail >= SCREEN:
		_devices.list(report)
		_sight.look(report)
	if _hold.detail >= ENTITIES:
		_sight.list_entities(report)
	return report
