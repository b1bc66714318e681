"""A Unity scene as it was saved, with no script running."""
