"""Rules and the monitors that judge timed events by them."""
