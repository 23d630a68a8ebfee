"""Serves vault/prompts.py until its import has moved."""

from kbgit.features.ingest.readers.cleaning import clean_text as decode

__all__ = ["decode"]
