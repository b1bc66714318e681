# A keyboard, a mouse, a touch screen and a gamepad. A control is an input action, or such as
# "key:W", "mouse:left", "touch" and "pad:A". One more is the button that closes the window.

const MOUSE = {
	"mouse:left": 1, "mouse:right": 2, "mouse:middle": 3, "mouse:wheel_up": 4, "mouse:wheel_down": 5
}
const PAD_BUTTONS = {"pad:A": 0, "pad:B": 1, "pad:X": 2, "pad:Y": 3}
const PAD_AXES = {"pad:left": [0, -1], "pad:right": [0, 1], "pad:up": [1, -1], "pad:down": [1, 1]}
const CLOSE = "window:quit"
const CLOSE_REQUEST = 1006
const CAPTURED = 2
const FRAMES_OF_A_DOUBLE_CLICK = 15

var pointer = Vector2()

var _hooks
var _engine
var _asked_for
var _actions = -1
# By control, the event that pressed it.
var _down = {}
var _mask = 0
var _last_click = [0, Vector2(), -1000]


func _init(hooks, asked_for):
	_hooks = hooks
	_engine = hooks.engine
	_asked_for = asked_for


# One control for each key, whenever the input map has changed.
func list(report):
	var actions = InputMap.get_actions()
	if actions.size() == _actions:
		return
	_actions = actions.size()
	var names = []
	report.actions = []
	for action in actions:
		report.actions.append(str(action))
		if not str(action).begins_with("ui_") or _engine.is_set_by_the_game("input/" + str(action)):
			names.append(str(action))
	names.sort()
	var by_event = {}
	for name in names + _asked_for:
		var event = _event_for(name)
		var text = null if event == null else name if name in MOUSE else _engine.spelt(event)
		if text != null and not by_event.has(text):
			by_event[text] = name
	by_event["mouse:left"] = "mouse:left"
	report.controls = by_event.values() + ([CLOSE] if Engine.get_version_info().major > 3 else [])


func hold(controls, may_click):
	if may_click and controls.has(CLOSE):
		var window = _hooks.get_tree().root
		window.propagate_notification(CLOSE_REQUEST)
		window.emit_signal("close_requested")
	for control in _down.keys():
		if not controls.has(control):
			_send(_down[control], false)
			_down.erase(control)
	for control in controls:
		var event = null if _down.has(control) else _event_for(control)
		if event and (may_click or not (event is InputEventMouseButton or control == "touch")):
			_down[control] = event
			_send(event, true)


func is_dragging():
	return _mask != 0 or _down.has("touch")


# Whether it moved. A captured pointer stays in the middle.
func move_to(spot):
	var by = spot - pointer
	if _hooks.mouse_mode == CAPTURED or by.length() < 0.5:
		return false
	pointer = spot
	look(by)
	if _down.has("touch"):
		var drag = InputEventScreenDrag.new()
		drag.position = spot
		drag.relative = by
		Input.parse_input_event(drag)
	return true


func look(by):
	var event = InputEventMouseMotion.new()
	_place(event)
	event.relative = by
	event.set("screen_relative", by)
	Input.parse_input_event(event)


func type(character):
	var event = _engine.key_event({" ": "Space", "\n": "Enter"}.get(character, character.to_upper()))
	event.unicode = 0 if character == "\n" else _engine.code_of(character)
	_send(event, true)
	_send(event, false)


func _place(event):
	if _hooks.mouse_mode == CAPTURED:
		var size = _hooks.get_tree().root.size
		pointer = Vector2(size.x, size.y) / 2
	event.position = pointer
	event.global_position = pointer
	event.button_mask = _mask


func _send(template, pressed):
	var event = template.duplicate()
	event.device = 0
	if event is InputEventJoypadMotion:
		event.axis_value = sign(template.axis_value) if pressed else 0.0
	else:
		event.pressed = pressed
	if event is InputEventMouseButton:
		_click(event)
	elif event is InputEventScreenTouch:
		event.position = pointer
	Input.parse_input_event(event)


func _click(event):
	var bit = 1 << (event.button_index - 1) if event.button_index <= 3 else 0
	_mask = _mask | bit if event.pressed else _mask & ~bit
	_place(event)
	if event.pressed:
		var is_soon = _engine.frames() - _last_click[2] <= FRAMES_OF_A_DOUBLE_CLICK
		var is_double = is_soon and _last_click[0] == event.button_index and _last_click[1] == pointer
		event.set(_engine.DOUBLE_CLICK, is_double)
		_last_click = [event.button_index, pointer, -1000 if is_double else _engine.frames()]


# For an action, what it is bound to, since scripts may ask for either. Null if nothing is.
func _event_for(control):
	var event = null
	if control in MOUSE:
		event = InputEventMouseButton.new()
		event.button_index = MOUSE[control]
	elif control in PAD_BUTTONS:
		event = InputEventJoypadButton.new()
		event.button_index = PAD_BUTTONS[control]
	elif control in PAD_AXES:
		event = InputEventJoypadMotion.new()
		event.axis = PAD_AXES[control][0]
		event.axis_value = PAD_AXES[control][1]
	elif control.begins_with("key:"):
		event = _engine.as_pressed(_engine.key_event(control.trim_prefix("key:")))
	elif InputMap.has_action(control):
		event = _binding(control)
	elif control == "touch":
		event = InputEventScreenTouch.new()
	return event


func _binding(action):
	var events = _engine.events_of(action)
	for event in events:
		if event is InputEventKey:
			return _engine.as_pressed(event.duplicate())
		if event is InputEventMouseButton:
			return event
	for event in events:
		if event is InputEventJoypadButton or event is InputEventJoypadMotion:
			return event
	return null
