"""Builds, reads, exports and installs packs."""
