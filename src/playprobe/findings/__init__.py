"""From a fault to a finding: checks, replay and shrinking."""
