# Freezes the engine as a snapshot; see fork.c and forks.py. Godot 4 on Linux only.

var _extension = OS.get_environment("PLAYPROBE_FORK")
var _usual_files = _open_files()


# Returns in each copy, once that has a line of its own.
func freeze(line):
	var server = TCPServer.new()
	# Copies would share the game's files and sockets.
	if _extension == "" or _open_files() > _usual_files or server.listen(0, "127.0.0.1") != OK:
		line.send({})
		return
	line.send({"port": server.get_local_port()})
	var frozen = OS.get_process_id()
	var prints = Engine.print_error_messages
	Engine.print_error_messages = false
	GDExtensionManager.load_extension(_extension)
	Engine.print_error_messages = prints
	if OS.get_process_id() == frozen:
		_extension = ""
	line.accept(server)
	line.receive()
	line.send({"pid": OS.get_process_id()})


func _open_files():
	var files = DirAccess.open("/proc/self/fd")
	var count = 0
	if files and files.list_dir_begin() == OK:
		while files.get_next() != "":
			count += 1
	return count
