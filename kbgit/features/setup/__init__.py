"""Sets kb up, checks it and takes it out: `kb init`, `status`, `doctor`, `uninstall` and `demo`.

Start with `init.py`. `wiring/` edits each agent's settings, and `ci.py` and
`pre_commit_config.py` write the checks that a project commits.
"""
