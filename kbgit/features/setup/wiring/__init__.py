"""Adds kb to an agent's user settings, and takes it out again."""
