"""Notices that code has changed under a guide's words, which making the page again would hide.

A page from a guide records a digest of those words (`wording`) and the defaults that they speak
of (`defaults`). While the words stay the same, so does that record.
"""

import hashlib
import re
from dataclasses import replace

from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.regenerate import Anchor
from kbgit.features.ingest.repository.graph import as_code
from kbgit.features.ingest.repository.named_code import NamedCode
from kbgit.features.ingest.repository.outline import Entry
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.writing import set_meta

_NOTICE = "Out of date?"
_BRACKETS = re.compile(r"\[[^\[\]]*\]")
_DEFAULT = re.compile(r"(\w+)\s*(?::[^=,()]*)?=(?![>=])\s*([^,()#;]+)")


def watched(draft: Draft, words: str, code: NamedCode, about: list[str]) -> Draft:
    """Return the draft with a record of a guide's `words`, and of the defaults that they mention.

    `about` are the refs of the definitions that the words are about.
    """
    said = set(re.findall(r"\w+(?:\.\d+)?", words.lower()))
    defaults, refs = [], list(draft.refs)
    for ref in (each for named in about for each in code.with_settings(named)):
        for name, value in _defaults(code.definitions[ref]).items():
            is_telling = value.lower() not in ("none", "null", "true", "false")
            is_value_said = is_telling and value.strip("\"'").lower().removesuffix(".0") in said
            if is_value_said or name.rpartition(" ")[2].lower() in said:
                defaults.append(f"{name}={value}")
                refs.append(ref)
    meta = {
        "wording": "w" + hashlib.sha256(words.encode(errors="replace")).hexdigest()[:10],
        "defaults": list(dict.fromkeys(defaults)),
    }
    return replace(draft, refs=tuple(dict.fromkeys(refs)), meta={**draft.meta, **meta})


def with_drift_notice(draft: Draft, last: Page, code: NamedCode) -> Draft:
    """Return the draft with a notice if a default has changed since its words were first read."""
    if draft.meta.get("wording") != last.value("wording"):
        return draft
    changes = []
    for recorded in last.values("defaults"):
        name, _, old = recorded.partition("=")
        symbol = name.partition(" ")[0]
        entries = [entry for entry in code.definitions.values() if entry.name == symbol]
        values = [_defaults(entry).get(name, "") for entry in entries]
        if old not in values:
            new = as_code(next(filter(None, values), "")) or "gone"
            changes.append(f"{as_code(name)} was {as_code(old)} and is now {new}")
    if not changes:
        return draft
    notice = f"{_NOTICE} The code has changed and this text has not: {'; '.join(changes)}."
    return replace(
        draft,
        summary=f"{_NOTICE} {draft.summary}",
        body=f"{notice}\n\n{draft.body}".strip(),
        meta={**draft.meta, "defaults": list(last.values("defaults"))},
    )


def keeping_old_anchors(anchor: Anchor) -> Anchor:
    """Return `anchor`, except that advice stays tied to the code that it was written for."""

    def anchor_unless_unchecked(path: str, data: bytes, last: bytes | None) -> bytes:
        data = anchor(path, data, last)
        if b"\nwording: " not in data:
            return data
        page, before = parse_page(path, data), parse_page(path, last or b"")
        is_about_symbols = page.type != "concept" and any("#" in ref for ref in before.refs)
        is_unchecked = is_about_symbols or page.body.startswith(_NOTICE)
        if is_unchecked and page.value("wording") == before.value("wording"):
            return set_meta(data, {"refs": before.refs, "anchors": before.anchors})
        return data

    return anchor_unless_unchecked


def _defaults(entry: Entry) -> dict[str, str]:
    """Return the values of parameters, under names such as "fetch timeout", or of a constant."""
    signature = entry.signature
    while _BRACKETS.search(signature):  # The commas of a type would split its parameter.
        signature = _BRACKETS.sub("", signature)
    found = {}
    for name, value in _DEFAULT.findall(signature):
        label = name if name == entry.name else f"{entry.name} {name}"
        if value.strip():
            found[label] = value.strip()
    return found
