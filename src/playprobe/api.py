"""Turns a target and options into a world, an agent and a run."""
