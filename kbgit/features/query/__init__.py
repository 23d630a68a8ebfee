"""Reads the vault for people and agents: `kb search`, `show`, `ask`, `map`, `why` and `context`.

Each command has the module of its name. Start with `search`, which `ask` and `map` build on.
"""
