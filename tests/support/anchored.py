"""A project with one anchored page, for tests of freshness."""

import time

from kbgit.base import verdicts
from kbgit.base.git import run_git
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.freshness.states import check_pages
from kbgit.vault.workspace import open_workspace
from tests.support.vaults import commit_files, git, page, write_files

PAGE = "wiki/tokens.md"
FILE = "src/tokens.py"
REF = f"{FILE}#Store.refresh"
CODE = """\
class Store:
    def refresh(self, token: str):
        return self.rotate(token, 'once')

    def rotate(self, token, mode):
        return token + mode


def unrelated():
    return 1
"""
CHANGED = CODE.replace("'once'", "'twice'")
CHANGED_AGAIN = CODE.replace("'once'", "'thrice'")
ELSEWHERE = CODE.replace("return 1", "return 2")


def anchor_page(ws, *refs, path=PAGE, body="Tokens are single-use.", touched=None, **meta):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    data = page(body=body, **{"title": path[5:-3].title(), "updated": now, "refs": refs, **meta})
    commit_files(ws, anchor_edits(ws, ws.head(), {path: data}, touched))
    return ws.head().page(path)


def report(ws, path=PAGE):
    return check_pages(ws, [ws.working().page(path)])[0]


def state(ws, path=PAGE):
    return report(ws, path).state


def hook_state(ws, path=PAGE):
    found = ws.working().page(path)
    card = {"path": path, "refs": list(found.refs), "anchors": list(found.anchors)}
    return verdicts.Checker(ws.places, ws.checkout).state(card)


def seen_from(ws, checkout):
    """The same pages in another clone, whose vault is a plain clone of this one."""
    vault = checkout.with_name(f"{checkout.name}-vault")
    git(checkout.parent, "clone", "-q", str(ws.vault), str(vault))
    return open_workspace(vault, checkout)


def commit_on(root, date, files, message="Change the code"):
    write_files(root, files)
    git(root, "add", "-A")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{date}T12:00:00Z")
    run_git(root, "commit", "-qm", message, env=dates)
    return git(root, "rev-parse", "HEAD")
