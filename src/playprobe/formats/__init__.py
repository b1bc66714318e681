"""Readers of levels and recordings."""
