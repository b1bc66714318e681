"""Paths and visibility. No engines, no sockets."""
