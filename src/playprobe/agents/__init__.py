"""Strategies that decide what to do next."""
