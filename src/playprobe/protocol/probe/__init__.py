"""The open protocol between Playprobe and a probe in an engine; see docs/protocol.md."""
