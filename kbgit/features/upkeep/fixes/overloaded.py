"""Finds pages that hold too much, and splits them. Text is moved, never reworded."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from kbgit.base.repositories import REPOSITORY
from kbgit.base.tokens import count_tokens
from kbgit.features.compile.editing.statements import RELATED
from kbgit.features.compile.language.claims import words
from kbgit.features.compile.language.sameness import said
from kbgit.features.upkeep.comparing.wording import claims
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import SPLIT, Step, page_key
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki.evidence import citations
from kbgit.wiki.links import find_section
from kbgit.wiki.markdown import Link
from kbgit.wiki.page import Page, page_name, parse_page
from kbgit.wiki.refs import anchors_by_ref, parse_ref
from kbgit.wiki.relink import retargeted, rewrite_links
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import append_to_section, new_page, set_body, set_meta

# A long page is worth a model's look. One that lint calls oversized is split without it.
_LONG_TOKENS, _OVERSIZED_TOKENS = 2_500, 5_000
_MANY_STATEMENTS = 8
# Likewise a few unrelated topics are worth a look, and many are split without one.
_FEW_TOPICS, _MANY_TOPICS = 3, 4
_SMALLEST_PART = 12  # tokens
_MOST_SHARED = 0.06
# Long sections share more words by chance. Those of a manual on one subject share about 0.25.
_MOST_SHARED_IF_ASKING = 0.12
# These are the aspects of one subject, not subjects.
_ASPECTS = re.compile(
    r"(?i)(related|see also|summary|overview|intro\w*|details?|context|background|decision|status"
    r"|consequences|why\b.*|what\b.*|how\b.*|when\b.*|reasons?|rationale|alternatives.*|options"
    r"|examples?|notes|sources|references|evidence.*|worked|failed|rejected|steps?\b.*|\d.*|cause"
    r"|fix|symptoms?|problem|solution|usage|pros|cons|caveats|limits)"
)
# A footnote or a link definition must stay on the page that uses it.
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]]+\]: ", re.MULTILINE)
_LEAD_IN = re.compile(r"(?:[-*] )?\*\*([^*\n]+?)[.:]?\*\*")
_LABEL = re.compile(rf"\n(?:#+ +(.+)|{_LEAD_IN.pattern})")
_STEP = re.compile(r"\s*\d+[.)] ")
_INHERITED = ("type", "tags", "status", "pinned", "stated_by", "accepted", "made_by", REPOSITORY)
_DATES = ("created", "updated", "verified")


@dataclass(frozen=True)
class Unit:
    """What moves as one: a main section with those below it, or else a statement."""

    heading: str
    rows: range  # of the page's text
    text: str


def units(page: Page) -> list[Unit]:
    """Return the page's main sections, or its statements if it has no such sections."""
    level = _main_level(page)
    if not level:
        return [Unit("", range(s.start_line - 1, s.end_line), s.text) for s in claims(page)]
    rows = page.text.split("\n")
    sections = [section for section in page.sections if 0 < section.level <= level]
    starts = [section.start_line - 1 for section in sections]
    stops = [*starts[1:], len(rows)]
    return [
        Unit(section.heading, range(start, stop), "\n".join(rows[start:stop]))
        for section, start, stop in zip(sections, starts, stops, strict=True)
        if section.level == level and section.heading != RELATED
    ]


def _main_level(page: Page) -> int:
    """Return the highest level of heading that the page uses more than once, or 0."""
    levels = Counter(s.level for s in page.sections if s.level and s.heading != RELATED)
    return min((level for level, count in levels.items() if count > 1), default=0)


def find_overloaded(survey: Survey) -> Iterator[Step]:
    for page in survey.pages:
        text = survey.prose[page.path]
        is_long = len(text) * 2 > _LONG_TOKENS and count_tokens(text) > _LONG_TOKENS
        # Counted in the raw text, since parsing every page would cost more than all the rest.
        labels = _LABEL.findall(f"\n{text}")
        is_varied = sum(not _ASPECTS.fullmatch(a or b) for a, b in labels) >= _FEW_TOPICS
        is_list = max(text.count("\n- "), text.count("\n\n")) >= _MANY_STATEMENTS - 1
        if (is_long or is_varied or is_list) and not _DEFINITION.search(text):
            yield from _split_step(page, count_tokens(text) if is_long else 0)


def _split_step(page: Page, tokens: int) -> Iterator[Step]:
    """Yield a step if the page should, or perhaps should, be split. `tokens` is 0 unless long."""
    found = units(page)
    topics = {number: unit for number, unit in enumerate(found) if _is_topic(unit)}
    key = page_key(SPLIT, page.path)
    if why := _why_split(page, list(topics.values()), tokens):
        parts = [
            {"title": f"{page.title}: {said(unit.heading)}", "units": [number]}
            for number, unit in topics.items()
        ]
        reason = f"Split {page.name} into {len(parts)} pages: {why}"
        yield Step(SPLIT, (page.path,), reason, key, {"parts": parts})
    elif (tokens and len(found) > 1) or _may_be_mixed(page, found, list(topics.values())):
        yield Step(SPLIT, (page.path,), f"{page.name} may hold several topics", key, is_sure=False)


def _is_topic(unit: Unit) -> bool:
    if not unit.heading or _ASPECTS.fullmatch(unit.heading):
        return False
    return count_tokens(said(unit.text)) >= _SMALLEST_PART


def _why_split(page: Page, topics: list[Unit], tokens: int) -> str:
    """Return why the page can be split by its topics without asking a model, or ""."""
    if len(topics) >= _MANY_TOPICS and _are_unrelated(page, topics):
        return "its sections share few words"
    if tokens > _OVERSIZED_TOKENS and len(topics) > 1:
        return f"it is about {tokens:,} tokens long"
    return ""


def _may_be_mixed(page: Page, found: list[Unit], sections: list[Unit]) -> bool:
    led = [u for u in found if (lead := _LEAD_IN.match(u.text)) and not _ASPECTS.fullmatch(lead[1])]
    # The steps of one process have few words in common too.
    steps = sum(bool(_STEP.match(unit.text)) for unit in found)
    if len(found) >= _MANY_STATEMENTS + steps // 3 and _are_unrelated(page, found):
        return True
    return any(
        len(topics) >= _FEW_TOPICS and _are_unrelated(page, topics, _MOST_SHARED_IF_ASKING)
        for topics in (sections, led)
    )


def _are_unrelated(page: Page, parts: list[Unit], most: float = _MOST_SHARED) -> bool:
    """Whether they share few words, and most never name the page's subject."""
    each = [words(said(unit.text)) for unit in parts[:40]]
    shares = [len(a & b) / max(min(len(a), len(b)), 1) for a, b in combinations(each, 2)]
    on_subject = sum(bool(terms & words(page.title)) for terms in each)
    return sum(shares) / len(shares) < most and 2 * on_subject < len(each)


def split(editor: StepEditor, step: Step) -> None:
    """Move each part to a new page. The page stays, with the rest and a link to each part."""
    path = step.pages[0]
    if not editor.has(path):
        return
    page = editor.page(path)
    found, back = units(page), editor.link_target(path, path)
    moved: set[int] = set()
    parts = []
    for part in step.details["parts"]:
        own = [found[number] for number in part["units"]]
        moved.update(row for unit in own for row in unit.rows)
        parts.append(_write_part(editor, page, part, own, back))
    _write_remainder(editor, page, moved, parts)
    editor.parts[path] = parts
    editor.repoint(path, lambda link, _source: _link_to_part(editor, link, path))


def _write_part(
    editor: StepEditor, page: Page, part: dict[str, Any], own: list[Unit], back: str
) -> str:
    """Write one part's page, which links `back` to the page it came from, and return its path."""
    body = f"{_joined(own)}\n\n## {RELATED}\n\n- [[{back}]]"
    data = new_page(_part_meta(editor, page, part, body), body)
    # A link within the page must say which page, now that it is on another.
    data = rewrite_links(data, lambda link: None if link.target else retargeted(link, back))
    path = editor.claim_path(part["title"])
    editor.put(path, data)
    return path


def _write_remainder(editor: StepEditor, page: Page, moved: set[int], parts: list[str]) -> None:
    data = set_body(editor.read(page.path), _without_rows(page, moved))
    if not claims(parse_page(page.path, data)) and "overview" in editor.snapshot.schema.types:
        # It states nothing now, and must not be shown as a rule or a decision.
        data = set_meta(data, {"type": "overview", "summary": None})
    data = append_to_section(data, "Parts", (f"- [[{page_name(part)}]]" for part in parts))
    editor.put(page.path, _without_moved_refs(data, page, [editor.page(part) for part in parts]))


def _link_to_part(editor: StepEditor, link: Link, path: str) -> str | None:
    """Return new markup for a link to a heading or block that has moved, or else None."""
    if _has_place(editor.page(path), link):
        return None
    for part in editor.parts[path]:
        if _has_place(editor.page(part), link):
            return retargeted(link, page_name(part))
    return None


def _joined(own: list[Unit]) -> str:
    texts = [unit.text.strip("\n") for unit in own]
    return ("\n" if all(text.startswith("- ") for text in texts) else "\n\n").join(texts)


def _without_rows(page: Page, moved: set[int]) -> str:
    """Return the body without the `moved` rows, or the blank lines that they would leave."""
    left: list[str] = []
    follows_cut = False
    for at, row in list(enumerate(page.text.split("\n")))[page.body_line - 1 :]:
        is_gap = follows_cut and not row.strip() and not "".join(left[-1:]).strip()
        follows_cut = at in moved or is_gap
        if not follows_cut:
            left.append(row)
    return "\n".join(left)


def _has_place(page: Page, link: Link) -> bool:
    if link.block:
        return link.block.lower() in page.blocks
    return not link.heading or find_section(page, link.heading) is not None


def _part_meta(
    editor: StepEditor, page: Page, part: dict[str, Any], body: str
) -> dict[str, object]:
    """Return the properties of one part. It gets every ref that no text names."""
    cited = {editor.snapshot.resolver.resolve(c.target, page.path) for c in citations(body)}
    refs = [ref for ref in page.refs if _names(body, ref) or not _names(page.body, ref)]
    return {
        "title": part["title"],
        "summary": part.get("summary"),
        **{key: page.meta.get(key) for key in (*_INHERITED, *_DATES, *TRIGGERS)},
        "pinned": page.pinned or None,
        "sources": [source for source in page.sources if source in cited or not cited],
        "refs": refs,
        "anchors": _anchors(page, refs),
    }


def _without_moved_refs(data: bytes, page: Page, parts: list[Page]) -> bytes:
    body = parse_page("", data).body
    taken = {ref for part in parts for ref in part.refs if _names(part.body, ref)}
    refs = [ref for ref in page.refs if ref not in taken or _names(body, ref)]
    return set_meta(data, {"refs": refs, "anchors": _anchors(page, refs)}) if taken else data


def _names(text: str, ref: str) -> bool:
    return re.split("[/#]", ref.rstrip("/"))[-1] in text


def _anchors(page: Page, refs: list[str]) -> list[str]:
    wanted = set(map(parse_ref, refs))
    by_ref = anchors_by_ref(page.anchors)
    return [str(anchor) for ref, anchors in by_ref.items() if ref in wanted for anchor in anchors]
