"""MiniGrid, whose doors, keys and goals become entities."""
