"""Chooses and words what an agent is given."""
