"""Turns a target and options into a run. `import playprobe` offers the public names."""
