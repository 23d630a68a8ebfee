"""Has the vault's git tell kb of the changes that plain git makes."""

import os
import shlex
import sys
from pathlib import Path

from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.paths import bundled
from kbgit.store.repository import Store

_OWN_MARK = b"Installed by kb"


def watch_plain_git(store: Store) -> None:
    """Install the hooks that run after a commit, merge or checkout. The user's own ones stay."""
    template = Path(bundled("hooks", "git", "after-change")).read_text(encoding="utf-8")
    script = os.fsencode(template.replace("{python}", shlex.quote(sys.executable)))
    for name in ("post-commit", "post-merge", "post-checkout"):
        path = str(store.git_dir / "hooks" / name)
        present = read_bytes(path)
        if present is None or (_OWN_MARK in present and present != script):
            write_atomic(path, script, mode=0o777)
