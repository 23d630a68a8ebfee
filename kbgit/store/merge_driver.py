"""Run by plain git to merge a page, so that not even `git pull` leaves a conflict marker.

A page on which the sides disagree is marked as disputed, and git is told of the conflict.
"""

import sys
from pathlib import Path

from kbgit.wiki.merge.files import merge_file


def main(base: str, ours: str, theirs: str, path: str) -> int:
    """The first three are git's temporary files; the result replaces `ours`."""
    old, mine, yours = (Path(file).read_bytes() for file in (base, ours, theirs))
    merged = merge_file(path, old or None, mine, yours)
    Path(ours).write_bytes(merged.data or b"")
    return int(bool(merged.conflicts))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
