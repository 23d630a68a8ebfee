"""Moved to `kbgit.privacy.redact`."""

from kbgit.privacy.redact import MASK, find_secrets, redact

__all__ = ["MASK", "find_secrets", "redact"]
