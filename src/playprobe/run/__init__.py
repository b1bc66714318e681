"""The loop, its trace and coverage, findings, replay and shrinking."""
