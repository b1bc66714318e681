# Presses and releases as a keyboard and a mouse would. An input is the name of an action,
# "key:W" for a key that no action names, or "button:" and the path of a button on the screen.

var _engine
var _tree
var _held = []


func _init(engine, tree):
	_engine = engine
	_tree = tree


# Those that a player can set off, each with the event that stands for it.
func actions():
	var found = {}
	for action in InputMap.get_actions():
		if _engine.events_of(action).size() or not str(action).begins_with("ui_"):
			var event = _event_for(str(action))
			found[str(action)] = str(action) if event is InputEventAction else event.as_text()
	return found


func hold(inputs):
	for input in _held:
		if not inputs.has(input):
			_send(input, false)
	for input in inputs:
		if not _held.has(input):
			_send(input, true)
	_held = inputs


func move_mouse(by):
	var event = InputEventMouseMotion.new()
	event.relative = by
	event.position = _tree.root.get_visible_rect().size / 2
	Input.parse_input_event(event)


func click(body):
	var camera = _engine.camera(_tree)
	for pressed in [true, false]:
		var event = InputEventMouseButton.new()
		event.button_index = 1
		event.pressed = pressed
		var at = body.global_transform.origin
		if body.get_script() and body.has_method("_input_event"):
			body.call("_input_event", camera, event, at, Vector3.UP, 0)
		body.emit_signal("input_event", camera, event, at, Vector3.UP, 0)


func _send(input, pressed):
	if not input.begins_with("button:"):
		var event = _event_for(input)
		event.pressed = pressed
		Input.parse_input_event(event)
		return
	var path = input.trim_prefix("button:")
	var button = _tree.current_scene.get_node_or_null(path) if _tree.current_scene else null
	if button and button.is_visible_in_tree() and not button.disabled:
		button.emit_signal("button_down" if pressed else "button_up")
		if not pressed and button.toggle_mode:
			_engine.toggle(button)
		if not pressed:
			button.emit_signal("pressed")


# The bound key rather than the action, since scripts may ask for either.
func _event_for(input):
	if input.begins_with("key:"):
		return _engine.key_event(input.trim_prefix("key:"))
	for event in _engine.events_of(input):
		if event is InputEventKey or event is InputEventMouseButton:
			return _engine.as_pressed(event.duplicate()) if event is InputEventKey else event.duplicate()
	var event = InputEventAction.new()
	event.action = input
	return event
