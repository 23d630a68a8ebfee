"""Moved to `kbgit.privacy.tags`."""

from kbgit.privacy.tags import cut_elements

__all__ = ["cut_elements"]
