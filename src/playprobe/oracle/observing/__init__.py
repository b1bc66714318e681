"""From events to the values of signals over time."""
