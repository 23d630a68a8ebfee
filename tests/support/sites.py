"""A small vault with a past, and ways to read the site that is made from it."""

import json

from kbgit.features.site.run import view
from kbgit.vault.publish import write
from kbgit.wiki.change import Change
from kbgit.wiki.evidence import cite, make_evidence
from kbgit.wiki.note import Note, render_note
from tests.support.anchored import CHANGED, CODE, FILE, REF, anchor_page
from tests.support.vaults import commit_code, commit_files, git, page, write_files

NOTE = "sessions/2025-03-01/093000-zanzibar-talk.md"
QUOTE = make_evidence("user", "Quokka says to retry three times.", NOTE)


def change(ws, op, reason, files, **fields):
    return write(ws, lambda head: Change(op, reason, head.commit, files, **fields))


def commit_unchecked(ws, files, message="Edit with git"):
    """Commit with plain git, past the gate."""
    write_files(ws.vault, files)
    git(ws.vault, "add", "-A")
    git(ws.vault, "commit", "-q", "--no-verify", "-m", message)


def furnish(ws):
    """Five pages in every state, a session that one of them cites, and a proposal."""
    commit_code(ws.code_root, {FILE: CODE})
    note = render_note(Note("Zanzibar talk", evidence=(QUOTE,)))
    change(ws, "capture", "Capture: Zanzibar talk", {NOTE: note})
    body = f"Retry three times. {cite(QUOTE)}\n\n## Why\n\n- Networks drop packets."
    retry = page("Retry policy", body, "pattern", tags=["domain/net"], sources=[f"[[{NOTE[:-3]}]]"])
    files = {"wiki/retry.md": retry}
    change(ws, "compile", "Compile: Zanzibar talk", files, sources=(NOTE,), cost=0.25)
    anchor_page(ws, REF, body="Tokens are single-use. See [[retry#Why]].", type="learning")
    commit_files(
        ws,
        {
            "wiki/cookies.md": page("Use cookies", type="decision", status="superseded"),
            "wiki/jwt.md": page("Use JWT", "[[tokens]]", "decision", supersedes=["[[cookies]]"]),
            "wiki/pool.md": page("Pool size", "It is twenty.", disputed=True),
        },
    )
    commit_files(ws, {"wiki/retry.md": retry.replace(b"drop packets", b"drop and delay packets")})
    commit_code(ws.code_root, {FILE: CHANGED}, "Rotate twice")
    proposed = {"wiki/pool.md": page("Pool size", "It is thirty.", disputed=True)}
    change(ws, "refresh", "Refresh pool", proposed, approval="a person wrote it")


class Built:
    def __init__(self, ws, out=None, **options):
        self.site = view(ws, out, **options)
        self.index = self.part("index")
        self.paths = [card["path"] for card in self.index["pages"]]

    def part(self, name):
        text = (self.site.folder / "data" / f"{name}.js").read_text(encoding="utf-8")
        return json.loads(text.partition(",")[2].removesuffix(");\n"))

    def card(self, path):
        return self.index["pages"][self.paths.index(path)]

    def article(self, path):
        return self.part("pages-0")[self.paths.index(path)]

    @property
    def text(self):
        """All that the site holds of the vault, in lower case."""
        files = (
            p for p in self.site.folder.rglob("*") if p.is_file() and p.parent.name != "assets"
        )
        return "\n".join(p.name + p.read_text("utf-8", "replace") for p in files).lower()
