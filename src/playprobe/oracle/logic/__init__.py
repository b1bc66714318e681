"""From signals to the truth and the margin of formulas over time."""
