"""The command line. Each command parses its options, calls one feature and prints the result.

Start with `main.py`, and then any file in `commands/`. `registry.py` lists the commands, and
`invocation.py` is what each of them is given.
"""
