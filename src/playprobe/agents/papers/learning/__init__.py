"""Explorers that learn over episodes: TESTAR's `scriptless`, RLbT's `curiosity` and `cmarl`."""
