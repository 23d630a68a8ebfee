"""Packs: short, versioned selections of pages to hand to an agent. Serves `kb pack`.

Start with `building.py`. A pack's `scope.py` says which pages belong in it, `entries.py` turns
those pages into its items, `sections.py` groups them, and `versions.py` records them. `reading.py`
and `rendering.py` show a pack, and `exporting.py` and `installing.py` carry one from vault to
vault.
"""
