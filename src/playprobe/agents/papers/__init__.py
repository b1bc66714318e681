"""The published algorithms, each faithful to its paper."""
