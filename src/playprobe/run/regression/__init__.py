"""What an earlier run means for this one: its model as a baseline, and its findings."""
