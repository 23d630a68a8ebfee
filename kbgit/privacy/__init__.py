"""Keeps secrets, private passages and excluded files out of all that kb stores, shows or sends.

Every command uses it. Start with `screen.py`, which callers pass their text through. It cuts
`<private>` passages (`passages.py`) and masks secrets (`redact.py`, which runs those of
`detectors/` whose cues, found by `cues.py`, are in the text).
`exclusions.py` and `ignored.py` say which files must not be read at all.
"""
