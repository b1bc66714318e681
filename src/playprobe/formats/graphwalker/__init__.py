"""GraphWalker's JSON models, read and written, and its offline output."""
