"""Readers for the transcripts of each agent. They extract what was said, and judge nothing."""
