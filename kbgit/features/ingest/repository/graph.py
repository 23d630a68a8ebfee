"""The pages that the phases have drafted so far, and the verified quotes behind them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from kbgit.features.compile.checks.grounding import is_fact_borne_out
from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.compile.language.sentences import Quotable, verify
from kbgit.features.compile.refusals import Refusal
from kbgit.features.ingest.repository.mapping import RepoMap
from kbgit.features.ingest.repository.named_code import NamedCode
from kbgit.wiki.evidence import Evidence, make_evidence
from kbgit.wiki.links import fold
from kbgit.wiki.model import TEXT, Answer, list_of, record

CLAIMS = list_of(record(text=TEXT, quote=TEXT))
FLAG = {"type": "boolean"}
_LONGEST_QUOTE = 1000
_NEIGHBOURS = 3
_BLOCK_START = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+\.) )")
_COMMENT_MARK = re.compile(r"^[ \t]*(?:#:?|//[/!]?|/?\*+)(?: |$)", re.MULTILINE)
_SYMBOL = re.compile(r"Symbol: .*#(.+)")


@dataclass
class Graph:
    repo: RepoMap
    note: str  # the path of the note that will hold the evidence
    drafts: dict[str, Draft] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    by_model: set[str] = field(default_factory=set)
    refused: list[Refusal] = field(default_factory=list)

    @cached_property
    def code(self) -> NamedCode:
        return NamedCode(self.repo)

    def cite(self, text: str) -> str:
        found = make_evidence("document", text, self.note)
        return self.evidence.setdefault(found.id, found).id

    def facts(
        self, claims: Iterable[Answer], shown: str, *, is_prose: bool = False, section: str = ""
    ) -> tuple[Fact, ...]:
        """The claims whose quotes are in what the model was shown. The others are refused."""
        facts = []
        for claim in claims:
            whole = _sentences(claim["quote"], shown) if is_prose else ""
            whole = whole or _code(claim, shown)  # A guide has code in it too.
            if not whole:
                reason = "its quote is not in the source, or shares almost no words with it"
                self.refused.append(Refusal(claim["text"], reason))
            elif len(whole) > _LONGEST_QUOTE:
                self.refused.append(Refusal(claim["text"], "its quote is too long to check"))
            else:
                facts.append(Fact(claim["text"], (self.cite(whole),), section))
        return tuple(facts)

    def add(self, key: str, draft: Draft) -> str:
        """Add a model's draft. One that has the key of an earlier draft extends it."""
        if known := self.drafts.get(key):
            facts = tuple(dict.fromkeys([*known.facts, *draft.facts]))
            draft = replace(known, facts=facts, refs=tuple(dict.fromkeys(known.refs + draft.refs)))
        if draft.facts:
            self.drafts[key] = draft
            self.by_model.add(key)
        return key

    def link(self, key: str, link_type: str, target: str) -> None:
        if key in self.drafts and target in self.drafts and key != target:
            draft = self.drafts[key]
            links = dict.fromkeys([*draft.links, (link_type, target)])
            self.drafts[key] = replace(draft, links=tuple(links))

    def of_type(self, page_type: str) -> dict[str, Draft]:
        return {key: draft for key, draft in self.drafts.items() if draft.type == page_type}


def _sentences(quote: str, shown: str) -> str:
    """Return the sentences of `shown` that hold the quote, which may run on into a list."""
    parts = [verify(part, shown) or "" for part in _BLOCK_START.split(quote.strip())]
    if whole := verify(quote, shown):
        return whole
    if all(parts):
        return " ".join(parts)
    return ""


def _code(claim: Answer, shown: str) -> str:
    """The quoted lines with their symbol, and as few neighbours as bear the claim out.

    A line such as `shell=False,` shares too few words with even a true claim about it.
    """
    lines = [line.strip() for line in shown.split("\n") if line.strip()]
    symbol = _SYMBOL.match(shown)
    # A model quotes a comment of several lines with or without the mark that starts each.
    bare = [_COMMENT_MARK.sub("", line) for line in lines]
    found = Quotable(bare).find(_COMMENT_MARK.sub("", claim["quote"]))
    found = found or Quotable(lines).find(claim["quote"])
    if not found:
        return ""
    for reach in range(_NEIGHBOURS + 1):
        start = max(found.start - reach, min(found.start, 1))  # The first line is only a label.
        quote = as_code(" ".join(lines[start : found.stop + reach]))
        if symbol:
            quote = f"{as_code(symbol[1])} has {quote}"
        if is_fact_borne_out(claim["text"], quote):
            return quote
    return ""


def titled(page_type: str, title: str) -> str:
    """The key of a page that is known by its title."""
    return f"{page_type}:{' '.join(fold(title).split())}"


def as_code(text: str) -> str:
    text = " ".join(text.replace("`", "'").split())
    return f"`{text}`" if text else ""
