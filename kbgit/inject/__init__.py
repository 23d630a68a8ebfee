"""Chooses and words what an agent is given. It serves `kb hook` and `kb context`.

Start with the module for the occasion: `inject_start` for a session's brief, which the `brief`
modules compose; `inject_pages` for a prompt; `inject_action` for a tool call; and `inject_failure`
for a failed command. The `recall` modules find the pages for the last three.

The package is flat because every subpackage would cost each hook another import.
"""
