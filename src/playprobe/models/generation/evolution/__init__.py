"""EvoMBT's searches (Ferdous and others, 2021), which evolve paths and keep the feasible ones."""
