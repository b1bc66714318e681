"""A model's tests on a world: playing them, cutting a mismatch down, and scoring them."""
