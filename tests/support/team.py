"""A bare remote and clones of one project, each with a vault."""

import zlib
from pathlib import Path

from kbgit.base.git import run_git
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from tests.support.vaults import git, make_project, make_workspace, write_files


class Team:
    def __init__(self, root):
        self.root = root
        self.remote = root / "remote.git"
        git(make_project(root / "start"), "clone", "-q", "--bare", ".", str(self.remote))

    def clone(self, name, *options):
        git(self.root, "clone", "-q", *options, self.remote.as_uri(), name)
        return self.root / name

    def join(self, name):
        """A clone whose vault is level with the remote's."""
        ws = make_workspace(self.clone(name))
        push(ws, private=True)
        return ws

    def tip(self, branch="kb/memory"):
        return git(self.remote, "rev-parse", "-q", "--verify", branch, check=False)


def sync(*clones):
    for ws in clones:
        push(ws)
    for ws in clones[:-1]:
        pull(ws)


def plain_commit(ws, files, message="Edit with git"):
    """A commit that has not been through kb."""
    write_files(ws.vault, files)
    git(ws.vault, "add", "--all", "--force", "--", *files)
    git(ws.vault, "commit", "-q", "--no-verify", "-m", message)


def traces(text, *folders):
    """Every place under `folders` that holds `text`: names, files and git objects."""
    needle = text.lower().encode()
    found = []
    for path in (path for folder in folders for path in Path(folder).rglob("*")):
        data = path.read_bytes() if path.is_file() else b""
        if path.name == "HEAD" and (path.parent / "objects").is_dir():
            everything = ("--git-dir=.", "cat-file", "--batch-all-objects", "--batch")
            data = run_git(path.parent, *everything).stdout
        elif path.parent.parent.name == "objects" and len(path.name) == 38:
            data = zlib.decompress(data)
        if needle in data.lower() or needle in path.name.lower().encode():
            found.append(path)
    return found


def places_of(ws):
    return ws.vault, ws.places.state, ws.places.cache
