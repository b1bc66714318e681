"""Model checking: LTL formulas through Büchi automata, and dead ends."""
