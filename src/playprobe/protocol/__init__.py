"""Wire protocols and live streams."""
