"""Gives an imported note the properties of a page. Its own stay as they are."""

import re

from kbgit.features.importing.formats.entry import Entry
from kbgit.privacy.redact import redact
from kbgit.wiki.frontmatter import written_value
from kbgit.wiki.page import DEFAULT_TYPE, Page, implied_title, page_name
from kbgit.wiki.schema import Schema
from kbgit.wiki.writing import set_meta

_SYNONYMS = {
    **dict.fromkeys(("adr", "decision-record"), "decision"),
    **dict.fromkeys(("synthesis", "moc", "index", "topic"), "overview"),
    **dict.fromkeys(("debugging", "lesson", "gotcha", "insight", "til"), "learning"),
    **dict.fromkeys(("person", "people", "tool", "entitie", "organization"), "entity"),
    **dict.fromkeys(("howto", "how-to", "guide", "runbook", "procedure"), "process"),
    **dict.fromkeys(("source", "raw-source", "summary"), "source-summary"),
    **dict.fromkeys(("faq", "question"), "qa"),
    "antipattern": "anti-pattern",
}


def as_page(entry: Entry, place: str, schema: Schema) -> bytes:
    """Return the note as a page.

    Where kb must replace a value, the note's own is kept as `original_<key>`.
    """
    page = entry.page
    offered = {key: value for key, value in entry.properties.items() if value}
    needed: dict[str, object] = {
        "title": page.value("title") or offered.get("title") or _title(page, place),
        "type": _type(entry, schema),
    }
    if "status" in offered:
        needed["status"] = offered["status"]
    offered.setdefault("summary", page.value("description"))
    missing = {key: value for key, value in offered.items() if key not in {*page.meta, *needed}}
    origin = page.value("imported_from") or entry.part_of or entry.path
    updates = {**needed, **missing, **_originals(page, needed), "imported_from": origin}
    if page.flag("guard"):  # Only a person turns a guard on.
        updates |= {"guard": None, "original_guard": True}
    data = set_meta(entry.data, updates)
    # The note has been masked, but lines that a summary joins or cuts can look like a new secret.
    if "summary" in missing and redact(data.decode()) != data.decode():
        return set_meta(entry.data, {**updates, "summary": None})
    return data


def _type(entry: Entry, schema: Schema) -> str:
    """Return the page type that the note, its format or its folder suggests, in that order."""
    folder = entry.path.rpartition("/")[0].rpartition("/")[2]
    for name in (entry.page.type, entry.type, folder):
        if known := _known(name, schema):
            return known
    return DEFAULT_TYPE


def _originals(page: Page, replacements: dict[str, object]) -> dict[str, object]:
    originals = {}
    for key, value in replacements.items():
        own = page.meta.get(key) or written_value(page.yaml or "", key).strip("\"' ")
        if own and str(own).strip().lower() != str(value).lower():
            originals[f"original_{key}"] = own
    return originals


def _title(page: Page, place: str) -> str:
    """Notes that only their folders told apart get titles that still do."""
    title, name = implied_title(page), page_name(place)
    return name if title == page.name and len(name) > len(title) else title


def _known(name: str, schema: Schema) -> str:
    name = re.sub(r"[\s_]+", "-", name.lower())
    forms = (name, name.removesuffix("s"))
    choices = (*forms, *(_SYNONYMS.get(form, "") for form in forms))
    return next((choice for choice in choices if choice in schema.types), "")
