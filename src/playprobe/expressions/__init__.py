"""The one grammar for rules, goals, guards and temporal formulas."""
