"""The ways to recognise a secret in text, one in each file. `privacy/redact.py` runs them all."""
