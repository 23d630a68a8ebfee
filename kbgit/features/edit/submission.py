"""Turns the pages that an agent wrote in conversation into edits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kbgit.base.errors import NotFound, UsageError
from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.compile.editing.apply_drafts import merge_drafts
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki import clock, ledger
from kbgit.wiki.change import Change
from kbgit.wiki.evidence import read_evidence
from kbgit.wiki.model import TEXT, list_of
from kbgit.wiki.names import file_name
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import is_page, page_name
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import new_page, set_body, set_meta

MADE_BY = "agent"


def _fields(*required: str, **fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(required),
        "additionalProperties": False,
    }


_TEXTS = list_of(TEXT)
_FACT = _fields("text", "evidence", text=TEXT, evidence=_TEXTS, section=TEXT, replaces=TEXT)
_PAGE = _fields(
    **dict.fromkeys(("page", "title", "type", "summary", "text"), TEXT),
    **dict.fromkeys(("tags", "aliases", "refs", "supersedes", *TRIGGERS), _TEXTS),
    facts=list_of(_FACT),
)
SUBMISSION = _fields("reason", "pages", reason=TEXT, source=TEXT, pages=list_of(_PAGE))


@dataclass(frozen=True)
class Submitted:
    change: Change
    refused: tuple[Refusal, ...]


def plan_submission(
    snapshot: Snapshot, submission: Mapping[str, Any], find: Callable[[str], str]
) -> Submitted:
    """Facts that cite the source are compiled. A new page of free text is the agent's claim.
    Free text that rewrites or supersedes a page waits for a person.
    """
    source = find(submission["source"]) if submission.get("source") else ""
    if source and not (source.startswith(NOTE_FOLDERS) and source in snapshot):
        raise UsageError(f"{source} is not a source note", "`kb sources --pending` lists them")
    cited = [page for page in submission["pages"] if page.get("facts")]
    if cited and not source:
        raise UsageError(
            "facts cite evidence, but no source is named", 'add "source", or use "text"'
        )
    evidence = read_evidence(snapshot.page(source)).values() if source else ()
    merged = merge_drafts(snapshot, [_draft(page, find) for page in cited], evidence, MADE_BY)
    edits: dict[str, bytes | None] = dict(merged.edits)
    approvals = [merged.approval]
    for page in submission["pages"]:
        if not page.get("facts"):
            written = _free_text(snapshot.with_edits(edits), page, find)
            approvals += [f"an agent changed {path}" for path in written if path in snapshot]
            edits |= written
    if source and merged.dropped < max(sum(len(page["facts"]) for page in cited), 1):
        edits |= ledger.consume(snapshot, source, MADE_BY)
    change = Change(
        "submit",
        submission["reason"],
        snapshot.commit,
        edits,
        sources=(source,) if source else (),
        model=MADE_BY,
        approval="; ".join(filter(None, approvals)),
    )
    return Submitted(change, merged.refused)


def _draft(page: Mapping[str, Any], find: Callable[[str], str]) -> Draft:
    return Draft(
        action="update" if page.get("page") else "create",
        page=find(page["page"]) if page.get("page") else "",
        facts=tuple(
            Fact(**{**fact, "evidence": tuple(fact["evidence"])}) for fact in page["facts"]
        ),
        supersedes=tuple(map(find, page.get("supersedes", ()))),
        title=page.get("title", ""),
        type=page.get("type", ""),
        summary=page.get("summary", ""),
        tags=tuple(page.get("tags", ())),
        aliases=tuple(page.get("aliases", ())),
        refs=tuple(page.get("refs", ())),
        applies_to=tuple(page.get("applies_to", ())),
        commands=tuple(page.get("commands", ())),
        errors=tuple(page.get("errors", ())),
    )


def _free_text(
    snapshot: Snapshot, page: Mapping[str, Any], find: Callable[[str], str]
) -> dict[str, bytes | None]:
    types = snapshot.schema.writable_types
    if page.get("type", types[0]) not in types:
        raise UsageError(f"{page['type']} is not a page type", f"use one of {', '.join(types)}")
    keys = ("title", "type", "summary", "tags", "aliases", "refs", *TRIGGERS)
    meta = {key: page[key] for key in keys if page.get(key)}
    replaced = [_committed(snapshot, find(name)) for name in page.get("supersedes", ())]
    if replaced:
        meta["supersedes"] = [f"[[{page_name(path)}]]" for path in replaced]
    if page.get("page"):
        path = _committed(snapshot, find(page["page"]))
        data = set_meta(snapshot.read(path) or b"", {**meta, "updated": clock.now()})
        data = set_body(data, page["text"]) if page.get("text") else data
    elif page.get("title") and page.get("text"):
        path = file_name(page["title"], snapshot.page_paths(""))
        provenance = {"stated_by": "assistant", "created": clock.now(), "updated": clock.now()}
        data = new_page({"title": "", "type": "learning", **meta, **provenance}, page["text"])
    else:
        raise UsageError("a page has no content", 'give "title" and "text", or name a "page"')
    retired = {
        old: set_meta(snapshot.read(old) or b"", {"status": "superseded"}) for old in replaced
    }
    return {**retired, path: data}


def _committed(snapshot: Snapshot, path: str) -> str:
    if not is_page(path) or path not in snapshot:
        raise NotFound(f"{path} is not a committed page", "only pages under wiki/ can be changed")
    return path
