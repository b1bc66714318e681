# What a screen and a sound card would do for a game, by the game's own clock. Godot 4 only.
extends Node

const FRAMES_BETWEEN_CHECKS = 6
const SOUNDS = ["AudioStreamPlayer", "AudioStreamPlayer2D", "AudioStreamPlayer3D"]
const ENABLED_MODES = [PROCESS_MODE_INHERIT, PROCESS_MODE_ALWAYS, PROCESS_MODE_WHEN_PAUSED]

# By instance id: the playback that is under way, and for how many seconds it has been.
var _sounds = {}
# By instance id: whether a notifier is on the screen.
var _notifiers = {}


func _enter_tree():
	process_mode = PROCESS_MODE_ALWAYS
	# The dummy driver plays in real time, so it would end sounds at any frame.
	AudioServer.playback_speed_scale = 0.0001
	get_tree().node_added.connect(_admit)


func _process(delta):
	if Engine.get_process_frames() % FRAMES_BETWEEN_CHECKS:
		return
	for id in _sounds.keys():
		var player = instance_from_id(id)
		if player == null:
			_sounds.erase(id)
		elif player.playing and player.is_inside_tree() and player.has_stream_playback():
			_play_on(player, _sounds[id], delta * FRAMES_BETWEEN_CHECKS)
	for id in _notifiers.keys():
		var notifier = instance_from_id(id)
		if notifier == null or not notifier.is_inside_tree():
			_notifiers.erase(id)
		elif _is_seen(notifier) != _notifiers[id]:
			_notifiers[id] = not _notifiers[id]
			_notify(notifier, _notifiers[id])


func await_loading(path, progress):
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		# A loading thread may wait for the servers, which run on this one.
		RenderingServer.force_sync()
		OS.delay_msec(1)
	return ResourceLoader.load_threaded_get_status(path, progress)


func picture():
	var size = get_tree().root.size
	return Image.create(size.x, size.y, false, Image.FORMAT_RGBA8)


func is_on_screen(node):
	var id = node.get_instance_id()
	return _notifiers[id] if _notifiers.has(id) else node.is_on_screen()


func played(node):
	var id = node.get_instance_id()
	if not _sounds.has(id):
		return node.get_playback_position()
	return _sounds[id].seconds if node.playing else 0.0


func _admit(node):
	if node.get_class() in SOUNDS:
		_sounds[node.get_instance_id()] = {"playback": 0, "seconds": 0.0}
	elif node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		_notifiers[node.get_instance_id()] = false
	elif node is LinkButton:
		node.set_deferred("uri", "")


func _play_on(player, sound, seconds):
	var playback = player.get_stream_playback().get_instance_id()
	if playback != sound.playback:
		sound.playback = playback
		sound.seconds = 0.0
	sound.seconds += seconds * player.pitch_scale
	var length = player.stream.get_length()
	if length > 0 and sound.seconds >= length:
		if player.stream.get("loop") or player.stream.get("loop_mode"):
			sound.seconds = fmod(sound.seconds, length)
		else:
			player.stop()
			player.finished.emit()


func _is_seen(notifier):
	if not notifier.is_visible_in_tree():
		return false
	var viewport = notifier.get_viewport()
	if notifier is Node2D:
		var rect = notifier.get_global_transform_with_canvas() * notifier.rect
		return rect.intersects(viewport.get_visible_rect())
	var camera = viewport.get_camera_3d()
	var box = notifier.global_transform * notifier.aabb
	for plane in camera.get_frustum() if camera else []:
		if plane.distance_to(box.get_center()) > box.size.length() / 2:
			return false
	return camera != null


func _notify(notifier, is_seen):
	var path = notifier.get("enable_node_path")
	var target = notifier.get_node_or_null(path) if path else null
	if target:
		target.process_mode = ENABLED_MODES[notifier.enable_mode] if is_seen else PROCESS_MODE_DISABLED
	notifier.emit_signal("screen_entered" if is_seen else "screen_exited")
