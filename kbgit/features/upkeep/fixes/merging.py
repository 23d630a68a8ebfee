"""Folds one page into another. A statement goes only if one that stays says it too."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kbgit.features.compile.editing.statements import (
    BULLET,
    extend_lists,
    remove_statements,
    replace_statement,
)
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
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import append_to_section, set_body, set_meta

_LISTS = ("tags", "aliases", "questions", "refs", "sources", *TRIGGERS)
# These describe the page that goes, and would be false of the one that stays.
OWN_KEYS = (
    *("title", "type", "summary", "status", "stated_by", "accepted", "made_by", "pinned"),
    *("created", "updated", "verified", "anchors", *_LISTS),
)
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]^]+\]: .+$", re.MULTILINE)


def statement_id(statement: Statement) -> str:
    return digest(without_links(statement.text))


def merge(editor: StepEditor, step: Step) -> None:
    """`details` may have a model's `same`: statements of both pages, with one text for them."""
    old, new = step.pages
    if not (editor.has(old) and editor.has(new)):
        return
    keeper, extra = editor.page(new), editor.page(old)
    data, left = editor.read(new), []
    same = {found: group for group in step.details.get("same", ()) for found in group["ids"]}
    for statement in claims(extra):
        group = same.get(statement_id(statement), {"ids": (), "text": ""})
        twins = [
            s
            for s in claims(parse_page(new, data))
            if is_twin(s, statement) or statement_id(s) in group["ids"]
        ]
        if twins and len({*BLOCK_ID.findall(f"{twins[0].text}\n{statement.text}")}) < 2:
            data = _joined(data, twins[0], statement, group["text"])
        else:
            left.append(statement)
    data = _with_statements(data, left, is_hearsay=keeper.is_trusted and not extra.is_trusted)
    if missing := [row for row in _DEFINITION.findall(extra.body) if row not in keeper.body]:
        data = set_body(data, "\n".join([parse_page(new, data).body.rstrip(), "", *missing]))
    editor.put(new, _with_properties(data, keeper, extra, step.details, is_same=not left))
    for link in extra.links:
        target = editor.target(link, old)
        if link.offset >= 0 and not link.block and target not in ("", old, new):
            add_link(editor, new, target)
    editor.remove(old, new)
    _follow(editor, old, new)


def _joined(data: bytes, kept: Statement, dropped: Statement, text: str) -> bytes:
    """The statement that stays, with the citations and the block id of both."""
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
    title = details.get("title") or keeper.title
    lists = {key: extra.values(key) for key in _LISTS}
    names = (keeper.title, extra.title, *extra.aliases)
    lists["aliases"] = tuple(name for name in names if name.casefold() != title.casefold())
    others = {key: value for key, value in extra.meta.items() if key not in OWN_KEYS}
    for key, value in others.items():
        if key in keeper.meta and list in (type(value), type(keeper.meta[key])):
            lists[key] = extra.values(key)
    is_same_voice = keeper.is_trusted == extra.is_trusted
    meta = {key: value for key, value in others.items() if key not in keeper.meta} | {
        "title": title,
        "summary": details.get("summary") or keeper.summary or is_same_voice * extra.summary,
        "anchors": _anchors(
            keeper, extra, is_same=is_same and len(claims(keeper)) == len(claims(extra))
        ),
    }
    if extra.pinned:
        meta["pinned"] = True
    if extra.created and keeper.created and extra.created < keeper.created:
        meta |= {"created": extra.created, "updated": keeper.updated}
    return set_meta(extend_lists(data, {**lists}), meta)


def _anchors(keeper: Page, extra: Page, *, is_same: bool) -> list[str]:
    """Unless they say the same, the older page's anchors win: a merge makes nothing fresh."""
    if is_same:
        return list(dict.fromkeys((*keeper.anchors, *extra.anchors)))
    older, newer = sorted((keeper, extra), key=lambda p: max(p.updated, p.value("verified")))
    by_ref = anchors_by_ref(newer.anchors) | anchors_by_ref(older.anchors)
    return [str(anchor) for anchors in by_ref.values() for anchor in anchors]


def _follow(editor: StepEditor, old: str, new: str) -> None:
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
    """A list that named both pages would now name one twice."""
    alone = [
        s for s in parse_page("", data).statements if BULLET.sub("", s.text) == f"[[{target}]]"
    ]
    repeats = [s for at, s in enumerate(alone) if s.heading in (o.heading for o in alone[:at])]
    return remove_statements(data, repeats)
