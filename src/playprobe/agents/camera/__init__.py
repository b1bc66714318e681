"""Strategies that move and turn a camera to click each interactable once."""
