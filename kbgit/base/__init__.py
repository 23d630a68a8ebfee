"""What every layer shares: paths, files, errors, git, and the reading of shell commands.

It uses the standard library alone, so that hooks can import it. Start with `paths`, which finds a
vault, and `local_files`, which lists what kb keeps outside git.
"""
