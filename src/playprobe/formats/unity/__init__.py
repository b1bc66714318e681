"""Unity's text scenes and prefabs, read without Unity."""
