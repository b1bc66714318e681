"""Parses arguments, calls the library and shows progress."""
