"""Lists what is known about a file, a folder or a symbol."""

from dataclasses import asdict, dataclass
from typing import Any

from kbgit.base.repositories import differ
from kbgit.base.verdicts import contradiction, label, remarked
from kbgit.base.wrapper import one_line, tier_of, wrap
from kbgit.code.findings import Finding
from kbgit.features.freshness.anchoring import typed_ref
from kbgit.features.freshness.claims import pages_to_check
from kbgit.features.freshness.states import check_pages
from kbgit.features.query.search_results import disputed_label
from kbgit.rank.card import Card
from kbgit.vault.index import open_index
from kbgit.vault.later_decisions import later_decisions
from kbgit.vault.repositories import learn_marks
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import WIKI
from kbgit.wiki.refs import Ref, parse_refs
from kbgit.wiki.triggers import applies_to_path, applies_within

_ONLY_APPLIES = (3, 0)  # Further than any of `_distances`.


@dataclass(frozen=True)
class Known:
    path: str
    title: str
    type: str
    summary: str
    state: str
    status: str
    stated_by: str
    refs: tuple[str, ...]
    # What is wrong with any of the page's refs.
    change: str
    disputed: bool
    tier: str
    applies_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class Why:
    path: str
    symbol: str
    pages: tuple[Known, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_context_string(self) -> str:
        if not self.pages:
            return f"No page refers to {Ref(self.path, self.symbol)}"
        return wrap("\n\n".join(map(_rendered, self.pages)))


def why(ws: Workspace, target: str) -> Why:
    """Pages on exactly this code come first, then those on its parts, then on what holds it.

    Pages that only apply to the place, and describe no code in it, come last.
    """
    asked = typed_ref(ws, target)
    pages = {page.path: page for page in pages_to_check(ws, (WIKI, "packs/"))}
    ranked = []
    later = later_decisions(ws)
    own = learn_marks(ws.places, ws.checkout) if ws.checkout else []
    with open_index(ws) as index:
        applying = {
            card["path"]: card
            for card in index.having("applies_to")
            if not differ(card["repositories"], own)
            if applies_to_path(card["applies_to"], asked.path)
            or applies_within(card["applies_to"], asked.path)
        }
        # All pages are checked, since a ref may name the place that this code moved from.
        for report in check_pages(ws, pages.values()):
            page = pages[report.path]
            findings = report.refs or [Finding(r.path, r.symbol, "") for r in parse_refs(page.refs)]
            near = {
                str(found.location): min(distances)
                for found in findings
                if (distances := _distances(asked, found))
            }
            is_relevant = near or page.path in applying
            if is_relevant and (card := index.card(page.path)) and card["injectable"]:
                applying.pop(page.path, None)
                state = remarked(report.state, later.get(page.path, ""))
                known = _known(card, state, tuple(near), report.describe())
                distance = min(near.values(), default=_ONLY_APPLIES)
                ranked.append(((not page.is_current, distance, -len(near), page.path), known))
    for path, card in applying.items():
        if card["injectable"]:
            rank = (not card["is_current"], _ONLY_APPLIES, 0, path)
            ranked.append((rank, _known(card, remarked("unanchored", later.get(path, "")), (), "")))
    return Why(asked.path, asked.symbol, tuple(known for _, known in sorted(ranked)))


def _known(card: Card, state: str, refs: tuple[str, ...], change: str) -> Known:
    return Known(
        card["path"],
        card["title"],
        card["type"],
        card["summary"],
        state,
        "" if card["is_current"] else card["status"],
        "" if card["is_trusted"] else card["stated_by"],
        refs,
        change,
        card["disputed"],
        tier_of(card["path"]),
        tuple(card["applies_to"]),
    )


def _rendered(page: Known) -> str:
    source = f"according to the {page.stated_by}" if page.stated_by else ""
    standing = (page.status, disputed_label(page.disputed), source, label(page.state))
    notes = "; ".join(filter(None, (page.type, *standing)))
    scope = f"applies to {', '.join(page.applies_to)}" if page.applies_to else ""
    if contradiction(page.state):
        return one_line(f"{page.path} ({notes})", 1000)
    lines = (f"{page.path}: {page.title} ({notes})", page.summary, _by_file(page.refs), scope)
    return "\n  ".join(one_line(line, 400) for line in lines if line)


def _by_file(refs: tuple[str, ...]) -> str:
    symbols: dict[str, list[str]] = {}
    for ref in parse_refs(refs):
        symbols.setdefault(ref.path, []).extend(filter(None, [ref.symbol]))
    return "; ".join(f"{path}: {', '.join(n)}" if n else path for path, n in symbols.items())


def _distances(asked: Ref, finding: Finding) -> list[tuple[int, int]]:
    found = []
    for ref in {finding.ref, finding.location}:
        if ref == asked:
            found.append((0, 0))
        elif asked.covers(ref):
            found.append((1, ref.path.count("/")))
        elif ref.covers(asked):
            found.append((2, -len(str(ref))))
    return found
