"""Benchmarks on the real sessions that some public projects commit beside their code."""
