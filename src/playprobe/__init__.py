"""Playprobe tests games, VR/AR apps and human-robot cells by playing them."""
