"""Folds one page into another. A statement goes only if one that stays says it too."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from kbgit.features.compile.editing.statements import (
    BULLET,
    extend_lists,
    remove_statements,
    replace_statement,
)
from kbgit.features.upkeep.comparing.losses import LIST_KEYS, OWN_KEYS
from kbgit.features.upkeep.comparing.wording import claims, is_twin, without_links
from kbgit.features.upkeep.fixes.links import add_link
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import Step, digest
from kbgit.wiki.evidence import citations
from kbgit.wiki.links import find_section
from kbgit.wiki.markdown import BLOCK_ID, Link, Statement
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.refs import anchors_by_ref
from kbgit.wiki.relink import retargeted, unlink
from kbgit.wiki.writing import append_to_section, set_body, set_meta

_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]^]+\]: .+$", re.MULTILINE)


def statement_id(statement: Statement) -> str:
    return digest(without_links(statement.text))


def merge(editor: StepEditor, step: Step) -> None:
    """Move what the step's first page says into its second, and remove the first.

    `step.details["same"]` may list statements that a model found equal, with one text for them.
    """
    old, new = step.pages
    if not (editor.has(old) and editor.has(new)):
        return
    keeper, extra = editor.page(new), editor.page(old)
    data, unmatched = _join_twins(editor.read(new), new, extra, step.details.get("same", ()))
    data = _with_statements(data, unmatched, is_hearsay=keeper.is_trusted and not extra.is_trusted)
    data = _with_link_definitions(data, keeper, extra)
    editor.put(new, _with_properties(data, keeper, extra, step.details, is_same=not unmatched))
    for link in extra.links:
        target = editor.target(link, old)
        if link.offset >= 0 and not link.block and target not in ("", old, new):
            add_link(editor, new, target)
    editor.remove(old, new)
    _redirect_links(editor, old, new)


def _join_twins(
    data: bytes, path: str, extra: Page, same: Iterable[Mapping[str, Any]]
) -> tuple[bytes, list[Statement]]:
    """Join each of `extra`'s statements to its twin in `data`. Also return those with no twin."""
    groups = {found: group for group in same for found in group["ids"]}
    unmatched = []
    for statement in claims(extra):
        group = groups.get(statement_id(statement), {"ids": (), "text": ""})
        twins = [
            known
            for known in claims(parse_page(path, data))
            if is_twin(known, statement) or statement_id(known) in group["ids"]
        ]
        if twins and not _have_two_block_ids(twins[0], statement):
            data = _joined(data, twins[0], statement, group["text"])
        else:
            unmatched.append(statement)
    return data, unmatched


def _have_two_block_ids(one: Statement, other: Statement) -> bool:
    """Return True if joining the two would drop a block id, which a link may point at."""
    return len(set(BLOCK_ID.findall(f"{one.text}\n{other.text}"))) > 1


def _with_link_definitions(data: bytes, keeper: Page, extra: Page) -> bytes:
    missing = [row for row in _DEFINITION.findall(extra.body) if row not in keeper.body]
    if not missing:
        return data
    return set_body(data, "\n".join([parse_page(keeper.path, data).body.rstrip(), "", *missing]))


def _joined(data: bytes, kept: Statement, dropped: Statement, text: str) -> bytes:
    """Return `data` with the citations and block id of `dropped` added to the statement `kept`.

    `text`, if given, replaces its wording.
    """
    both = f"{kept.text}\n{dropped.text}"
    start = bullet.end() if (bullet := BULLET.match(kept.text)) else 0
    text = text or BLOCK_ID.sub("", kept.text[start:])
    cited = (f"([[{c.target}#^{c.id}|{c.speaker}]])" for c in dict.fromkeys(citations(both)))
    blocks = (f"^{block}" for block in BLOCK_ID.findall(both)[:1])
    text = " ".join([text, *(found for found in cited if found not in text), *blocks])
    return data if text == kept.text[start:] else replace_statement(data, kept, text)


def _with_statements(data: bytes, statements: list[Statement], *, is_hearsay: bool) -> bytes:
    for statement in statements:
        text, heading = statement.text, statement.heading
        if is_hearsay:
            heading = "Said by an agent or a document"
        sections = parse_page("", data).sections
        if not heading and sections and sections[0].level == 1:
            heading = sections[0].heading
        data = append_to_section(data, heading, text.split("\n"))
    return data


def _with_properties(
    data: bytes, keeper: Page, extra: Page, details: Mapping[str, Any], *, is_same: bool
) -> bytes:
    """Return `data` with the properties of both pages. The keeper's win where only one can."""
    title = details.get("title") or keeper.title
    summary = details.get("summary") or keeper.summary
    if not summary and keeper.is_trusted == extra.is_trusted:
        summary = extra.summary
    is_same = is_same and len(claims(keeper)) == len(claims(extra))
    meta = _missing_properties(keeper, extra)
    meta |= {"title": title, "summary": summary}
    meta["anchors"] = _anchors(keeper, extra, is_same=is_same)
    if extra.pinned:
        meta["pinned"] = True
    if extra.created and extra.created < keeper.created:
        meta |= {"created": extra.created, "updated": keeper.updated}
    return set_meta(extend_lists(data, {**_lists_to_add(keeper, extra, title)}), meta)


def _missing_properties(keeper: Page, extra: Page) -> dict[str, object]:
    return {k: v for k, v in extra.meta.items() if k not in OWN_KEYS and k not in keeper.meta}


def _lists_to_add(keeper: Page, extra: Page, title: str) -> dict[str, tuple[str, ...]]:
    lists = {key: extra.values(key) for key in LIST_KEYS}
    names = (keeper.title, extra.title, *extra.aliases)
    lists["aliases"] = tuple(name for name in names if name.casefold() != title.casefold())
    for key, value in extra.meta.items():
        if key in OWN_KEYS or key not in keeper.meta:
            continue
        if isinstance(value, list) or isinstance(keeper.meta[key], list):
            lists[key] = extra.values(key)
    return lists


def _anchors(keeper: Page, extra: Page, *, is_same: bool) -> list[str]:
    """Return the merged page's anchors.

    Unless the pages say the same, the older one's win, so that a merge makes nothing look fresh.
    """
    if is_same:
        return list(dict.fromkeys((*keeper.anchors, *extra.anchors)))
    older, newer = sorted((keeper, extra), key=lambda p: max(p.updated, p.value("verified")))
    by_ref = anchors_by_ref(newer.anchors) | anchors_by_ref(older.anchors)
    return [str(anchor) for anchors in by_ref.values() for anchor in anchors]


def _redirect_links(editor: StepEditor, old: str, new: str) -> None:
    editor.put(new, unlink(editor.read(new), lambda link: editor.target(link, new) == old))
    keeper = editor.page(new)

    def markup(link: Link, source: str) -> str:
        is_there = link.heading and find_section(keeper, link.heading) is not None
        moved = link if is_there else replace(link, heading="")
        return retargeted(moved, editor.link_target(new, source))

    before = set(editor.originals)
    editor.repoint(old, markup)
    for source in set(editor.originals) - before:
        editor.put(
            source, _without_repeated_links(editor.read(source), editor.link_target(new, source))
        )


def _without_repeated_links(data: bytes, target: str) -> bytes:
    """Remove repeats of `[[target]]` from a list that named both of the merged pages."""
    alone = [
        s for s in parse_page("", data).statements if BULLET.sub("", s.text) == f"[[{target}]]"
    ]
    repeats = [s for at, s in enumerate(alone) if s.heading in (o.heading for o in alone[:at])]
    return remove_statements(data, repeats)
