"""From the text of a rule file to terms and formulas."""
