"""One module for each command, named after it.

Its `command` function declares the options, and its docstring is the text of `--help`.
"""
