# The driver for walking, which takes over from raw.gd. It holds the game still between steps
# and speaks Playprobe's protocol. Requests whose type starts with "godot." and the action
# "push" are its own.
extends Node

const Player = preload("player.gd")
const Roles = preload("roles.gd")
const Scene = preload("scene.gd")
const Surfaces = preload("surfaces.gd")
const Survey = preload("survey.gd")

const STEP_SECONDS = 0.05
const CLICK = "mouse:left"
const FLAT = Vector3(1, 0, 1)

var engine
var nodes
var devices
var roles
var settings
var player = null
var scene = null

var _peer
var _census
var _sight
var _home = 0
var _home_file = ""
var _action = null
var _from = Vector3()
var _frames = 0
var _all_frames = 0
var _step_frames
var _seed
var _view = {"position": [0, 0, 0]}


func _init(line, own_devices, census, sight):
	_peer = line
	devices = own_devices
	_census = census
	_sight = sight
	nodes = census.nodes


func _ready():
	engine = get_parent().engine
	_seed = get_parent().run_seed
	engine.never_pause(self)
	_step_frames = int(max(2, round(STEP_SECONDS * engine.frames_per_second())))


func _physics_process(delta):
	if player and player.is_present():
		player.track(delta)
	if _action and not _carry_on(delta):
		_reply(_frame())
	while _peer and _action == null:
		handle(_peer.receive())
		if _action:
			_carry_on(delta)


# The game has quit.
func _exit_tree():
	if _peer and _action:
		_reply(_last_frame("The game quit."))


func handle(request):
	if typeof(request) != TYPE_DICTIONARY:
		_peer = null
		get_tree().quit()
	elif request.type == "hello":
		_reply(_welcome())
	elif request.type == "reset":
		_adopt()
		_reply(_frame())
	elif request.type == "step":
		_begin(request.actions.get("player", {"type": "wait"}))
	elif request.type == "godot.configure":
		settings = request.settings
		roles = Roles.new(self)
		_reply({})
	elif request.type == "godot.counters":
		_reply({"counters": get_parent().counters()})
	elif request.type == "godot.status":
		_reply(_status())
	elif request.type == "godot.body":
		_reply({"body": _body() if _is_playing() else null})
	elif request.type == "godot.survey":
		_reply(Survey.new(self, request.spacing).run(request.most))
	elif request.type == "godot.surfaces":
		_reply(Surfaces.new(self).at(request.levels, request.tolerance))
	else:
		_reply({"error": "This probe has no request '%s'." % request.type})


func _welcome():
	var traits = {"agents": ["player"], "speed": 0, "radius": 0, "height": 0, "reach": 0}
	traits.step_seconds = float(_step_frames) / engine.frames_per_second()
	return {
		"protocol": 1,
		"name": "Godot " + Engine.get_version_info().string,
		"traits": traits,
		"actions": ["move", "turn", "press", "key", "push"],
		"capabilities": ["places", "sight", "truth"]
	}


func _begin(action):
	# Undoes the randomize() of a pack, whose scripts cannot be tied to the seed.
	seed(hash([_seed, _all_frames]))
	_action = action
	_frames = 0
	if action.get("towards") != null:
		action.target = Vector3(action.towards[0], action.towards[1], action.towards[2])
	if not _is_playing():
		action.erase("target")
		return
	_from = player.feet()
	if action.type == "press":
		_press(scene.find(action.entity))


func _press(thing):
	if thing and is_instance_valid(thing.node):
		if roles.is_clickable(thing.node):
			_action.clicks = _point_at(_census.entry_of(thing.node))
			if not _action.clicks:
				return
		var is_aimed_at = thing.role != "touch" and roles.is_usable(thing.node, player)
		if is_aimed_at or thing.kind == "body" or scene.is_inside(thing):
			scene.used.append(thing.id)


func _point_at(entry):
	var spot = _sight.spot_on(entry, null) if entry and entry.is_there() else null
	if spot != null:
		devices.move_to(spot)
	return spot != null


# Sets the inputs for the coming frame. Returns false instead if the step is over.
func _carry_on(delta):
	var held = _inputs_for(delta)
	if held == null:
		return false
	devices.hold(held, true)
	_frames += 1
	_all_frames += 1
	return true


func _inputs_for(delta):
	var type = _action.type
	var is_due = _frames >= _step_frames
	var has_target = _action.has("target") and _is_playing()
	if has_target and type == "move":
		return null if is_due and _has_got_on(delta) else player.steer(_action.target, delta)
	if has_target and type == "turn" and _frames * delta < player.SECONDS_TO_TURN:
		var turning = player.face(_action.target, delta)
		if turning != null:
			return turning
	if is_due:
		return null
	if type == "push":
		return _action.inputs + (player.steer(_action.target, delta) if has_target else [])
	if type in ["press", "key"] and _frames < _step_frames - 1:
		if type == "press":
			return settings.controls.use + ([CLICK] if _action.get("clicks") else [])
		if _action.key.begins_with("button:"):
			return [CLICK] if _point_at(_census.find(_action.key)) else []
		return [_action.key]
	return player.brake(delta) if _is_playing() else []


# A body that must turn or gather speed first gets longer, or it would seem to be blocked.
func _has_got_on(delta):
	var controls = player.controls
	var left = ((_action.target - player.feet()) * FLAT).length()
	var gained = ((_action.target - _from) * FLAT).length() - left
	var is_there = left < max(player.radius / 2, controls.speed * delta)
	var has_gained = gained > controls.speed * STEP_SECONDS / 4
	return is_there or has_gained or _frames * delta > controls.patience


func _is_playing():
	return player != null and player.is_present()


func _frame():
	var current = get_tree().current_scene
	_census.admit_arrivals()
	if player and current and current.get_instance_id() != _home:
		var file = engine.file_of(current)
		var is_level = file != _home_file and _sight.player() != null
		var change = "went on to the level" if is_level else "loaded the scene"
		return _last_frame("The game %s %s." % [change, file])
	if player and not player.is_present():
		return _last_frame("The game removed the player.")
	var frame = {}
	if player:
		_view = {"position": nodes.point(player.feet()), "properties": player.properties()}
		_view.place = _view.position if player.is_grounded() else null
		if scene.report(frame, _view):
			frame.incidents = [{"type": "effect", "what": "the level changed its shape"}]
	return _finished(frame)


func _last_frame(why):
	_view = {"position": _view.position, "alive": false}
	return _finished({"incidents": [{"type": "effect", "what": why}]})


func _finished(frame):
	if scene:
		_view.used = scene.used
		scene.used = []
	_view.seconds = float(_all_frames) / engine.frames_per_second()
	frame.agents = {"player": _view}
	_action = null
	return frame


func _adopt():
	var current = get_tree().current_scene
	var body = _sight.player()
	if current and body and engine.is_a(body, "Spatial"):
		_home = current.get_instance_id()
		_home_file = engine.file_of(current)
		player = Player.new(body, self)
		scene = Scene.new(self)


func _status():
	var current = get_tree().current_scene
	var status = {"paused": get_tree().paused, "actions": [], "buttons": {}}
	status.scene = engine.file_of(current) if current else ""
	status.player = _path(player.node) if current and _is_playing() else ""
	for action in InputMap.get_actions():
		status.actions.append(str(action))
	for node in nodes.under(get_tree().root) if current else []:
		if node is BaseButton and node.is_visible_in_tree() and not node.disabled:
			var text = nodes.plain(node.get("text"))
			status.buttons["button:" + _path(node)] = text if text else str(node.name)
	if _is_playing():
		status.version = scene.version()
		status.loosened = scene.loosened
		status.lifts = scene.lifts()
		status.steps_since_shown = scene.steps_since_shown
	return status


func _body():
	var body = {"radius": player.radius, "height": player.height}
	body.yaws = {"world": 0, "camera": player.yaw("camera"), "body": player.yaw("body")}
	body.pitch = asin(clamp(player.facing().y, -1, 1))
	body.has_own_eyes = player.has_own_eyes()
	body.is_visible = player.node.is_visible_in_tree()
	return body


func _path(node):
	var current = get_tree().current_scene
	return str(current.get_path_to(node) if engine.holds(current, node) else node.get_path())


func _reply(message):
	_peer.send(message)
