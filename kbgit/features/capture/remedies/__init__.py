"""The remedies feature."""
