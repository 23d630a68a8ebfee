"""Chooses and words what an agent is given. It serves `kb hook` and `kb context`.

Start with `inject_start` for a session's brief, which the `brief` modules compose; `inject_pages`
for a prompt or a file, whose pages the `recall` modules find; and `inject_failure` for a failed
command. The package is flat because every subpackage would cost each hook another import.
"""
