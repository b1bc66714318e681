"""What every other package shares: entities, actions, events and the world contract."""
