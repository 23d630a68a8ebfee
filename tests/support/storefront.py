"""The memory of a small shop's team over half a year, for tests and pictures of the site."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from kbgit.features.upkeep.proposals import propose
from kbgit.features.upkeep.steps import MERGE, Step
from kbgit.vault.workspace import open_workspace
from kbgit.wiki.change import Change, Item
from tests.support.anchored import CHANGED, CODE, FILE, REF, anchor_page, commit_on
from tests.support.running import run_in_process as kb
from tests.support.sites import change
from tests.support.vaults import git, page

DAY = 86_400
IMPORTED_PAGES = 45
RUNBOOKS = 41
SERVICES = "billing cart catalogue checkout email invoices ledger search shipping".split()
TASKS = "Restart|Scale|Roll back|Drain|Back up".split("|")

# Days ago, author, file name, type, title, text, and more properties.
PAGES = [
    (180, "platform", "architecture", "overview", "Storefront architecture",
     "One API, a worker and a web client share a database.", {}),
    (172, "platform", "postgres", "decision", "Postgres is the only datastore",
     "One database is enough for our load. See [[architecture]].", {}),
    (165, "payments", "cents", "tenet", "Money is integer cents",
     "Floats lose cents when totals are summed. Columns in [[postgres]] are bigint.",
     {"applies_to": ["src/billing/**"], "pinned": True}),
    (150, "web", "cookies", "decision", "Sessions live in cookies",
     "The first design. See [[architecture]].", {"status": "superseded"}),
    (141, "platform", "fork", "tenet", "Push to fork, never to origin",
     "The origin remote is the upstream project. See [[release]].",
     {"commands": ["git push origin"], "errors": ["protected branch hook declined"],
      "applies_to": ["deploy/**"], "guard": True}),
    (128, "payments", "idempotency", "pattern", "Every charge has an idempotency key",
     "A retried request must not charge twice. Amounts follow [[cents]].", {}),
    (112, "web", "jwt", "decision", "Access tokens last 15 minutes",
     "Short tokens make revocation rare. See [[architecture]].", {"supersedes": ["[[cookies]]"]}),
    (97, "platform", "queue", "decision", "Jobs run from a Postgres queue",
     "It saves running a broker beside [[postgres]].", {}),
    (84, "platform", "index-lock", "anti-pattern", "Adding an index inside a transaction",
     "It locks the table in [[postgres]] until the migration ends.",
     {"applies_to": ["migrations/**"]}),
    (71, "payments", "logs", "tenet", "Never log a token or card number",
     "Logs are kept for a year, and support can read them.", {}),
    (58, "payments", "refunds", "decision", "Refunds go through the ledger",
     "Every movement of money has one entry, in [[cents]].", {}),
    (44, "web", "flags", "tenet", "Ship behind a flag",
     "A release must be safe to turn off without a deploy. See [[release]].", {}),
    (30, "platform", "pool", "learning", "Pool size is capped at 20",
     "More connections made [[postgres]] slower.", {"disputed": True}),
    (16, "payments", "backoff", "pattern", "Retry with backoff and jitter",
     "Retries use the same key: see [[idempotency]].", {}),
    (9, "web", "ssr", "decision", "Product pages render on the server",
     "Search engines must see prices without running scripts. See [[architecture]].", {}),
]  # fmt: skip


@contextmanager
def back_then(ws, days_ago, team="platform"):
    """Yield the workspace opened afresh, with its commits dated in the past and made by a team."""
    moment = time.time() - days_ago * DAY
    git(ws.code_root, "config", "user.name", f"{team}-team")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: moment)
        yield open_workspace(cwd=ws.code_root)


def date_of(days_ago):
    return datetime.fromtimestamp(time.time() - days_ago * DAY, UTC).date().isoformat()


def summarised(title, text, kind, **meta):
    summary = text.partition(". ")[0].replace("[[postgres]]", "Postgres").replace("[[", "")
    return page(title, text, kind, summary=summary.replace("]]", "").rstrip(".") + ".", **meta)


def runbooks():
    titles = [f"{task} the {service} service" for service in SERVICES for task in TASKS]
    files = {}
    for number, title in enumerate(titles[:IMPORTED_PAGES]):
        kind = "runbook" if number < RUNBOOKS else "note"
        steps = "\n".join(f"- Step {step} of {kind} {number}." for step in range(1, 41))
        text = f"Follow [[release]] first.\n\n{steps}"
        files[f"wiki/ops-{number:02}.md"] = page(title, text, "process", tags=[title.split()[-2]])
    return files


def write_history(ws):
    """Pages by three teams, an import of 45, a stale page, a rename and a merge."""
    for root, days_ago in ((ws.code_root, 200), (ws.vault, 190)):
        git(
            root,
            "commit",
            "-q",
            "--amend",
            "--no-edit",
            "--no-verify",
            f"--date={date_of(days_ago)}T12:00",
        )
    commit_on(ws.code_root, date_of(195), {FILE: CODE})
    with back_then(ws, 185) as then:
        release = page("Release checklist", "Tag, deploy, then watch the error rate.", "process")
        change(then, "remember", "Remember the release checklist", {"wiki/release.md": release})
    for days_ago, team, name, kind, title, text, meta in PAGES:
        with back_then(ws, days_ago, team) as then:
            files = {f"wiki/{name}.md": summarised(title, text, kind, **meta)}
            change(then, "remember", f"Remember: {title}", files)
            if name == "queue":
                change(then, "import", "Import the runbooks", runbooks())
            if name == "jwt":
                title = "Refresh tokens are single-use"
                anchor_page(then, REF, title=title, body="See [[jwt]].", type="learning")
    commit_on(ws.code_root, date_of(8), {FILE: CHANGED}, "Rotate twice")
    with back_then(ws, 6):
        assert kb("mv", "queue", "job-queue").code == 0
    with back_then(ws, 4, "payments") as then:
        text = "Retries use the same key: see [[idempotency]]."
        copy = page("Back off between retries", text, "pattern")
        change(then, "remember", "Remember: Back off between retries", {"wiki/back-off.md": copy})
    with back_then(ws, 3) as then:
        merge_pages(then, "wiki/back-off.md", "wiki/backoff.md")


def merge_pages(ws, old, new):
    step = Step(MERGE, (old, new), "They say the same", "pair")
    reorganize = Change("reorganize", "Merge two pages on retries", ws.store.head(), {})
    propose(ws, reorganize, ws.head(), [step], accept=True, dry_run=False)


def propose_nine(ws):
    """Return the id of a proposal of nine items, in the reverse of their files' order.

    Item 2 has been accepted, and item 4 is out of date.
    """
    paths = [f"wiki/ops-{number:02}.md" for number in range(9, 0, -1)]
    head = ws.head()
    edits = {
        path: head.read(path).replace(b"Step 1 of", f"Check {number} of".encode())
        for number, path in enumerate(paths, 1)
    }
    items = tuple(Item(f"Reword “{head.page(path).title}”", (path,), path) for path in paths)
    with back_then(ws, 2) as then:
        reason, why = "Refresh nine pages", "people wrote these pages"
        proposal = change(then, "refresh", reason, edits, approval=why, items=items).proposal
        assert kb("review", "accept", proposal, "--item", "2").code == 0
    with back_then(ws, 1, "web") as then:
        later = head.read(paths[3]).replace(b"Step 1 of", b"Skip step 1 of")
        change(then, "commit", "Skip a step that no longer applies", {paths[3]: later})
    return proposal
