"""The workspace, its settings and caches, and the one way to write."""
