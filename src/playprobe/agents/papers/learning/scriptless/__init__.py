"""TESTAR: observe, derive the actions, select one, carry it out, and keep a model of the states."""
