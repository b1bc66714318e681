"""Adapters that put a system under test behind the world contract."""
