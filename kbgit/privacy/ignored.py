"""What git ignores in a folder. People keep such files out of history on purpose."""

import os
from pathlib import Path

from kbgit.base.git import run_git

# A repository's own configuration can name a program for git to run.
_RUN_NOTHING = ("-c", "core.fsmonitor=false")


class IgnoredFiles:
    """A folder that is itself ignored was named on purpose, so nothing in it counts as ignored."""

    def __init__(self, folder: Path) -> None:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listing = run_git(folder, *_RUN_NOTHING, "ls-files", *options, check=False).stdout
        names = {name.rstrip("/") for name in os.fsdecode(listing).split("\0")}
        self._names = names - {"", "."}

    def __contains__(self, path: str) -> bool:
        """Return whether `path`, relative to the folder, or a folder above it is ignored."""
        return not self._names.isdisjoint(
            [path, *(above.as_posix() for above in Path(path).parents)]
        )
