"""Scripted play: goals say what must come about, and tactics say how."""
