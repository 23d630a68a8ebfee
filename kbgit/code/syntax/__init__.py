"""Parses source files with tree-sitter, to find their definitions and to fingerprint them.

Start with `symbols.py`, which finds the named definitions in a file. `fingerprints.py` hashes a
definition so that only a change of meaning shows, and `languages.py` describes each grammar.
Nothing here knows about git or about pages.
"""
