# The connection to Playprobe: a line of JSON each way.

var _engine
var _peer = null


# Waits until Playprobe calls.
func _init(engine):
	_engine = engine
	var server = engine.new_server()
	if server.listen(int(OS.get_environment("PLAYPROBE_PORT")), "127.0.0.1") == OK:
		accept(server)


func accept(server):
	while not server.is_connection_available():
		OS.delay_usec(200)
	_peer = server.take_connection()
	_peer.set_no_delay(true)
	server.stop()


# Null once the connection has ended.
func receive():
	if _peer == null:
		return null
	var read = _peer.get_data(1)
	var line = read[1]
	while read[0] == OK and line[line.size() - 1] != 10:
		read = _peer.get_data(int(max(1, _peer.get_available_bytes())))
		line.append_array(read[1])
	return _engine.decode(line) if read[0] == OK else null


func send(message):
	_peer.put_data(_engine.encode(message))
