"""The one loop through which everything is played, and what it measures."""
