"""Promotes what recurs in session notes, and proposes archiving what is idle."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_line, write_atomic
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import Refusal
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.freshness.session_code import moment_of
from kbgit.features.freshness.verify import names_or_count
from kbgit.features.upkeep.asking import MOST_ASKED, Asker, Progress
from kbgit.features.upkeep.dream_archive import propose_archiving
from kbgit.features.upkeep.fixes.idle import DAY
from kbgit.features.upkeep.promotion import promoting
from kbgit.features.upkeep.promotion.recurring import (
    LASTING_SCORE,
    Mention,
    Theme,
    find_themes,
    read_mentions,
)
from kbgit.features.upkeep.proposals import UpkeepItem
from kbgit.features.upkeep.steps import digest
from kbgit.llm.backends import OFFLINE
from kbgit.llm.errors import Paused
from kbgit.vault.index import open_index
from kbgit.vault.models import model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, describe, publish
from kbgit.vault.related.meaning import similar_to_text
from kbgit.vault.related.nearest import nearest_to_text
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot

PROMOTED, KNOWN, LEFT = "promoted", "known", "left"
_RELATED = 6


@dataclass(frozen=True)
class Recurring:
    text: str
    score: float
    sessions: int
    result: str  # PROMOTED, KNOWN or LEFT
    page: str = ""
    reason: str = ""  # why it was left


@dataclass(frozen=True)
class Dreamed:
    recurring: tuple[Recurring, ...]
    items: tuple[UpkeepItem, ...]  # the pages to archive
    promotion: Outcome
    archiving: Outcome
    failed: tuple[str, ...]  # what the model gave no usable answer for, and why
    paused: bool  # whether a cap or a rate limit stopped the model
    use_unknown: int = 0  # old pages that stay, since this machine has too short a record of use

    @property
    def commit(self) -> str | None:
        """The last commit made."""
        return self.archiving.commit or self.promotion.commit

    @property
    def proposal(self) -> str | None:
        return self.archiving.proposal or self.promotion.proposal


def dream(
    ws: Workspace,
    *,
    accept: bool = False,
    dry_run: bool = False,
    unattended: bool = False,
    progress: Progress | None = None,
) -> Dreamed:
    """Commit pages for what recurs, and propose archiving idle ones. `accept` archives at once."""
    base = begin(ws, dry_run)
    asker = Asker(ws, model_for(ws, unattended), MOST_ASKED, progress)
    mentions = read_mentions(base)
    themes = find_themes(mentions)
    run = _Promotion(ws, base, asker, mentions)
    recurring = [run.consider(theme) for theme in themes]
    promotion = run.publish(recurring, dry_run)
    if not dry_run:
        for source, refused in run.refused.items():
            record_refusals(ws.places, source, "dream", refused)
    # An agent that was shown a page says it back, so only the user's words keep a page alive.
    said = {
        found.page: theme.time
        for theme, found in zip(themes, recurring, strict=True)
        if theme.best.is_users
    }
    items, archiving, spared = propose_archiving(ws, said, accept=accept, dry_run=dry_run)
    paused = isinstance(asker.stop, Paused)
    failed = tuple(asker.failed)
    return Dreamed(tuple(recurring), items, promotion, archiving, failed, paused, spared)


def dream_if_due(ws: Workspace) -> None:
    """Run `dream` unattended if `dream.days` have passed since the last such run."""
    days, file = ws.settings.number("dream.days"), ws.places.in_state(local_files.DREAMED_AT)
    last = read_line(file)
    if not days or (last.isdecimal() and 0 <= time.time() - int(last) < days * DAY):
        return
    # Recorded first, so that a run that fails is not repeated at every hook.
    write_atomic(file, str(int(time.time())).encode())
    done = dream(ws, unattended=True)
    if done.paused:
        # Caps are daily, and a rate limit passes: try again in an hour.
        write_atomic(file, str(max(int(time.time() - days * DAY) + 3600, 0)).encode())
    elif done.failed:
        raise KbError(f"the model gave no answer about {done.failed[0]}", "run `kb dream`")


class _Promotion:
    """Collects the edits that turn themes into pages, and commits them together."""

    def __init__(self, ws: Workspace, base: Snapshot, asker: Asker, mentions: Sequence[Mention]):
        self._ws, self._base, self._asker, self._mentions = ws, base, asker, mentions
        self._wiki = base
        self._edits: dict[str, bytes | None] = {}
        self._sources: list[str] = []
        self.refused: dict[str, list[Refusal]] = {}  # by the note that last had the theme
        self._made_by = asker.model.name if asker.model else OFFLINE
        pages = sorted(base.pages() if mentions else (), key=lambda page: page.is_current)
        self._citing = {found: page for page in pages for found in cited_ids(page.body)}

    def consider(self, theme: Theme) -> Recurring:
        """Make a page of the theme if it deserves one, and return what became of it."""
        found = Recurring(theme.best.item.text, theme.score, len(theme.sessions), LEFT)
        related: list[Page] = []
        page = self._page_citing(theme)
        if page is None:
            related = self._related(found.text)
            page = promoting.page_saying(theme, related)
        if page is None:
            return self._consider_new(theme, found, related)
        if page.is_current:
            return replace(found, result=KNOWN, page=page.path)
        return replace(found, page=page.path, reason=f"{page.name} is {page.status}")

    def _page_citing(self, theme: Theme) -> Page | None:
        """Return a page that cites the theme's evidence, a current one if possible."""
        citing = [self._citing[e.id] for e in theme.evidence if e.id in self._citing]
        return max(citing, key=lambda page: page.is_current, default=None)

    def _consider_new(self, theme: Theme, found: Recurring, related: list[Page]) -> Recurring:
        if theme.score < LASTING_SCORE:
            return replace(found, reason="it has not come up often enough")
        if reason := promoting.objection(self._wiki, theme, self._mentions, related):
            return replace(found, reason=reason)
        if path := self._promote(theme, related):
            return replace(found, result=PROMOTED, page=path)
        if self._asker.model and not self._asker.has_declined(_key(theme)):
            return replace(found, reason="it waits for the model")
        return replace(found, reason="it would not make a lasting page")

    def publish(self, recurring: Sequence[Recurring], dry_run: bool) -> Outcome:
        promoted = [found for found in recurring if found.result == PROMOTED]
        if not promoted:
            return Outcome("dream", dry_run=dry_run)
        model = self._asker.model
        reasons = (f"- {found.page} recurs in {found.sessions} sessions" for found in promoted)
        change = Change(
            "dream",
            "\n".join(
                [f"Promote {names_or_count([found.page for found in promoted])}", "", *reasons]
            ),
            self._base.commit,
            self._edits,
            sources=tuple(dict.fromkeys(self._sources)),
            model=self._made_by,
            cost=model.cost if model else 0.0,
        )
        return describe(self._base, change, dry_run) if dry_run else publish(self._ws, change)

    def _promote(self, theme: Theme, related: list[Page]) -> str:
        """Add the edits for the theme's page, and return its path, or "" if none was made."""
        if self._asker.model:
            question = partial(
                promoting.draft_with_model, snapshot=self._wiki, theme=theme, related=related
            )
            draft = self._asker.ask(_key(theme), f"“{theme.best.item.text[:60]}”", question)
        else:
            draft = promoting.draft_offline(self._wiki, theme, related)
        if not draft:
            return ""
        root = self._ws.code_root
        refs = (ref for ref in draft.refs if root and os.path.exists(root / ref.partition("#")[0]))
        draft = replace(draft, refs=tuple(refs))
        path, edits, refused = promoting.promote(self._wiki, theme, draft, related, self._made_by)
        self.refused.setdefault(theme.last.note.path, []).extend(refused)
        if path:
            moment = moment_of(self._ws.places, self._base.page(theme.last.note.path))
            self._edits |= anchor_edits(self._ws, self._wiki, edits, moment=moment)
            self._wiki = self._base.with_edits(self._edits)
            self._sources += (mention.note.path for mention in theme.mentions)
        return path

    def _related(self, text: str) -> list[Page]:
        """Return the pages that search finds for the text, and those that this run just made."""
        with open_index(self._ws) as index:
            paths = nearest_to_text(
                index, text, _RELATED, (), similar_to_text(self._ws, index, text)
            )
        paths = [*dict.fromkeys([*paths, *list(self._edits)[-_RELATED:]])]
        return [self._wiki.page(path) for path in paths if is_page(path) and path in self._wiki]


def _key(theme: Theme) -> str:
    return "promote " + digest(sorted(evidence.id for evidence in theme.evidence))
