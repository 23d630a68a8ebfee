"""Notes to compile, and answers that a model might give."""

from kbgit.wiki.evidence import evidence_id, make_evidence
from kbgit.wiki.note import Note, NoteItem, render_note
from tests.support.vaults import commit_files


def add_note(ws, day, *said, folder="", files=(), **meta):
    """Commit a note of that day in March. Each of `said` is (kind, sentence[, speaker])."""
    evidence = [make_evidence(*(speaker or ["user"]), text) for _, text, *speaker in said]
    items = [NoteItem(row[0], e.text, (e.id,)) for row, e in zip(said, evidence, strict=True)]
    date = f"2026-03-{day:02}"
    meta = {"created": f"{date}T10:00:00Z", **meta}
    note = Note(f"Day {day}", "", (), tuple(items), tuple(evidence), files, meta)
    path = f"{folder or 'sessions/' + date}/day-{day}.md"
    commit_files(ws, {path: render_note(note)}, op="capture")
    return path


def fact(quote, text="", speaker="user", section="", replaces=""):
    evidence = [evidence_id(speaker, quote)]
    return {"evidence": evidence, "text": text or quote, "section": section, "replaces": replaces}


def draft(title, *facts, **fields):
    lists = {key: [] for key in ("tags", "aliases", "questions", "refs", "links", "supersedes")}
    lists |= {"applies_to": [], "commands": [], "errors": []}
    texts = {"action": "create", "page": "", "type": "decision", "title": title, "summary": ""}
    return {**texts, **lists, "facts": list(facts), **fields}


def update(page, *facts, **fields):
    return draft("", *facts, **{"action": "update", "page": page, **fields})


def verdict(page, result, quote, truth="", speaker="user"):
    evidence = [evidence_id(speaker, quote)]
    return {"page": page, "evidence": evidence, "text": quote, "verdict": result, "truth": truth}


def answer(*pages, verdicts=()):
    return {"pages": list(pages), "verdicts": list(verdicts)}


def wiki(ws):
    return {page.name: page for page in ws.head().pages()}


def current(ws):
    return {name: page for name, page in wiki(ws).items() if page.is_current}
