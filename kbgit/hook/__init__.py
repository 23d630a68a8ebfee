"""Answers the events that agents send. It serves `kb hook`; start reading at `main`.

An agent waits for every hook, so each event loads only the modules that it needs.
"""
