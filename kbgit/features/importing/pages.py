"""Gives an imported note the properties of a page. Its own stay as they are."""

import re

from kbgit.features.importing.formats.entry import Entry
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
    """Where kb must replace a value, the note's own is kept as `original_<key>`."""
    page = entry.page
    folder = entry.path.rpartition("/")[0].rpartition("/")[2]
    guesses = (page.type, entry.type, folder)
    offered = {key: value for key, value in entry.properties.items() if value}
    needed = {
        "title": page.value("title") or offered.get("title") or _title(page, place),
        "type": next(filter(None, (_known(name, schema) for name in guesses)), DEFAULT_TYPE),
        **({"status": offered["status"]} if "status" in offered else {}),
    }
    offered.setdefault("summary", page.value("description"))
    updates = {
        **needed,
        **{key: value for key, value in offered.items() if key not in {*page.meta, *needed}},
        **{
            f"original_{key}": own
            for key, value in needed.items()
            if (own := page.meta.get(key) or written_value(page.yaml or "", key).strip("\"' "))
            and str(own).strip().lower() != str(value).lower()
        },
        "imported_from": page.value("imported_from") or entry.part_of or entry.path,
    }
    return set_meta(entry.data, updates)


def _title(page: Page, place: str) -> str:
    """Notes that only their folders told apart get titles that still do."""
    title, name = implied_title(page), page_name(place)
    return name if title == page.name and len(name) > len(title) else title


def _known(name: str, schema: Schema) -> str:
    name = re.sub(r"[\s_]+", "-", name.lower())
    forms = (name, name.removesuffix("s"))
    choices = (*forms, *(_SYNONYMS.get(form, "") for form in forms))
    return next((choice for choice in choices if choice in schema.types), "")
