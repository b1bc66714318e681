"""The memory, skills and plans that all agents share."""
