"""Extended finite state machines: the type, its file, and how one is walked."""
