"""A run that a test directs, goal by goal."""
