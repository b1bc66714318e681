"""Learns what raw controls do to the player's body, and steers it with them."""
