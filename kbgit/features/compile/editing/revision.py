"""Works one draft into its page. A person's word outranks anything else that was said."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kbgit.features.compile.checks.grounding import Grounded, is_borne_out, misquotes
from kbgit.features.compile.checks.vetting import CHOSEN, SUMMARY_SUPPORT, Vetted, summary_from
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing import bugs, statements
from kbgit.features.compile.editing.ordering import is_older
from kbgit.features.compile.editing.repeats import cite_again
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import main_claim, plain
from kbgit.features.compile.language.sameness import restates
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import citations
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import set_meta

# A page that is often updated would otherwise come to match every search.
_MOST_QUESTIONS = 10
_LISTS = ("tags", "aliases", "questions", "refs", *TRIGGERS)


@dataclass
class PageEditor:
    """Applies checked drafts to pages, and collects what it refused or needs approval for."""

    working: WorkingCopy
    hand_edited: Callable[[str], bool]
    cautious: bool
    approvals: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)

    def revise(self, path: str, vetted: Vetted) -> None:
        """Add the draft's facts, links and properties to the page at `path`."""
        working, draft = self.working, vetted.draft
        before, old_data = working.page(path), working.read(path)
        is_new = path not in working.snapshot and before.body.strip() == draft.body.strip()
        facts = [fact for fact in vetted.facts if is_new or self._may_add(before, fact)]
        if vetted.facts and not facts:
            return
        self._write_content(before, vetted, facts)
        self._extend_lists(before, draft, facts, is_new)
        if is_new:
            return
        self._update_summary(path, vetted)
        if working.read(path) != old_data:
            working.put(path, set_meta(working.read(path), self._new_meta(before, vetted)))

    def _write_content(self, page: Page, vetted: Vetted, facts: list[Grounded]) -> None:
        """Add the facts and links, and retire the pages that the draft supersedes."""
        draft = vetted.draft
        if facts and not page.statements:
            # A page opens with its main claim, under no heading.
            facts = [replace(facts[0], section=""), *facts[1:]]
        for fact in facts:
            self._add_fact(page.path, fact)
        for link_type, name in draft.links:
            self._link(page.path, link_type, self.working.find(name))
        if facts or draft.body:
            for name in draft.supersedes:
                self._supersede(page.path, self.working.find(name), vetted)

    def _extend_lists(
        self, before: Page, draft: Draft, facts: list[Grounded], is_new: bool
    ) -> None:
        working, path = self.working, before.path
        lists = {key: getattr(draft, key) for key in _LISTS}
        room_for_questions = max(_MOST_QUESTIONS - len(before.values("questions")), 0)
        lists["questions"] = draft.questions[:room_for_questions]
        if not is_new and not before.applies_to:
            del lists["applies_to"]  # A scope would narrow a page that holds everywhere.
        if before.flag("guard"):  # Only a person decides what a guard stops.
            lists["commands"] = lists["applies_to"] = ()
            if not (before.commands or before.applies_to):
                lists["refs"] = ()
        if working.page(path).body != before.body:
            lists["sources"] = [e.source for fact in facts for e in fact.evidence if e.source]
        working.put(path, statements.extend_lists(working.read(path), lists))

    def _ask_approval(self, reason: str) -> bool:
        """Record that an edit needs a person's approval, and return True to make it anyway."""
        self.approvals.append(reason)
        return not self.cautious

    def _may_add(self, page: Page, fact: Grounded) -> bool:
        if fact.speaker == "tool" and page.type in CHOSEN and page.path in self.working.snapshot:
            reason = f"tool output alone cannot add to a {page.type}"
            self.refused.append(Refusal(fact.text, reason))
            return False
        is_injected = page.stated_by != "web" or page.value("accepted")
        if fact.speaker == "web" and is_injected and not statements.statement_saying(page, fact):
            return self._ask_approval(f"it adds text from the web to {page.name}")
        return True

    def _add_fact(self, path: str, fact: Grounded) -> None:
        """Add the fact as a new statement, as more evidence for one, or in place of one."""
        working = self.working
        page = working.page(path)
        text = self._markup(page, fact)
        old = statements.statement_like(page, fact.replaces)
        same = statements.statement_saying(page, replace(fact, text=plain(text)))
        if same and (not old or plain(same.text) == plain(text)):
            if fact.speaker != "web" or page.stated_by == "web":
                cite_again(working, path, same, fact.evidence)
        elif not old:
            working.put(path, statements.add_statement(working.read(path), fact.section, text))
        elif self._may_replace(page, old, fact):
            working.put(path, statements.replace_statement(working.read(path), old, text))

    def _markup(self, page: Page, fact: Grounded) -> str:
        def link_target(name: str) -> str:
            target = self.working.find(name)
            if not target or target == page.path:
                return ""
            return self.working.link_target(target, page.path)

        return statements.markup(fact, link_target, attributed=page.is_trusted)

    def _may_replace(self, page: Page, old: Statement, fact: Grounded) -> bool:
        if is_older(self.working.snapshot, fact.evidence, page, old):
            reason = f"it is older than what it would replace in {page.name}"
            self.refused.append(Refusal(fact.text, reason))
            return False
        is_handwritten = page.pinned or not citations(old.text) or self.hand_edited(page.path)
        has_users_authority = statements.is_users(old) or page.value("accepted")
        if is_handwritten or (has_users_authority and fact.speaker != "user"):
            return self._ask_approval(f"it replaces what a person stated in {page.name}")
        return True

    def _link(self, path: str, link_type: str, target: str) -> None:
        """Link to `target` in a property if the schema allows that type, or else in the text."""
        working = self.working
        if not target or target == path:
            return
        page, data = working.page(path), working.read(path)
        link = f"[[{working.link_target(target, path)}]]"
        if self._allows_link(link_type, page, working.page(target)):
            working.put(path, statements.extend_lists(data, {link_type: [link]}))
        elif all(working.find(existing.target) != target for existing in page.links):
            working.put(path, statements.add_statement(data, statements.RELATED, link))

    def _allows_link(self, link_type: str, source: Page, target: Page) -> bool:
        ends = self.working.snapshot.schema.links.get(link_type)
        if not ends or link_type == "supersedes":  # Superseding has checks of its own.
            return False
        return ends[0] in ("any", source.type) and ends[1] in ("any", target.type)

    def _supersede(self, path: str, target: str, vetted: Vetted) -> None:
        """Have the page at `path` supersede `target`, or the reverse if its words are older."""
        working = self.working
        old = working.page(target)
        if not target or target == path or old.problem or not old.is_current:
            return
        if not (vetted.facts and is_older(working.snapshot, vetted.facts[0].evidence, old)):
            reason = _protection(old, vetted.speaker)
            if not reason or self._ask_approval(f"it supersedes {old.name}, which {reason}"):
                self._mark_superseded(target, by=path)
        elif path in working.snapshot:
            reason = f"it is older than {old.name}, which it would supersede"
            self.refused.append(Refusal(vetted.claim, reason, "link"))
        else:
            self._mark_superseded(path, by=target)

    def _mark_superseded(self, path: str, *, by: str) -> None:
        working = self.working
        link = f"[[{working.link_target(path, by)}]]"
        working.put(by, statements.extend_lists(working.read(by), {"supersedes": [link]}))
        working.put(path, set_meta(working.read(path), {"status": "superseded"}))

    def _update_summary(self, path: str, vetted: Vetted) -> None:
        """Give the page the draft's summary, if that is new and the page bears it out."""
        page, summary = self.working.page(path), vetted.offered_summary
        if summary and bugs.is_open_bug(page):
            summary = bugs.labelled(summary)
        # A draft that only happens to duplicate the page was written without reading it.
        if vetted.draft.action != "update" or summary in ("", page.summary):
            return
        if objection := self._objection_to_summary(page, vetted):
            self.refused.append(Refusal(summary, objection, "summary"))
        else:
            self.working.put(path, set_meta(self.working.read(path), {"summary": summary}))

    def _objection_to_summary(self, page: Page, vetted: Vetted) -> str:
        if page.pinned or (page.summary and self.hand_edited(page.path)):
            return f"a person pinned or edited {page.name}"
        quotes = [quote for fact in vetted.facts for quote in fact.evidence]
        if is_older(self.working.snapshot, quotes, page):
            return f"it is older than {page.name}"
        said = _said_by_owner(page)
        summary = vetted.offered_summary
        if not is_borne_out(summary, said, SUMMARY_SUPPORT) or misquotes(summary, said):
            return f"{page.name} does not bear it out"
        return ""

    def _new_meta(self, before: Page, vetted: Vetted) -> dict[str, object]:
        """Return the properties to set on an existing page that the draft has changed."""
        after = self.working.page(before.path)
        meta: dict[str, object] = dict(vetted.draft.meta)
        claim, old_claim = main_claim(after), main_claim(before)
        if citations(after.body) != citations(before.body):
            meta["updated"] = now()
        if claim != old_claim and not restates(old_claim, claim) and before.statements:
            meta |= self._new_title_and_summary(before, after, vetted.draft)
        is_confirmed = vetted.speaker == "user" and all(map(statements.is_users, after.statements))
        if is_confirmed and before.stated_by == "assistant":
            meta["stated_by"] = "user"
        return meta

    def _new_title_and_summary(self, before: Page, after: Page, draft: Draft) -> dict[str, str]:
        """Return them for a page whose main claim, which the old ones were about, is replaced."""
        meta = {}
        if before.summary and after.summary == before.summary:
            meta["summary"] = draft.summary or summary_from(main_claim(after))
        if draft.title and before.value("made_by") and not self.hand_edited(after.path):
            meta["title"] = draft.title
        return meta


def _said_by_owner(page: Page) -> str:
    """Return the text on which the page's summary may rest."""
    # The brief shows the summary of the user's page in the user's name.
    own = [s for s in page.statements if statements.is_users(s) or not page.is_trusted]
    return " ".join(plain(statement.text) for statement in own)


def _protection(page: Page, speaker: str) -> str:
    """Return why this speaker needs approval to retire the page, or "" if none is needed."""
    if page.pinned:
        return "is pinned"
    if page.is_trusted and speaker != "user":
        return "a person stated"
    if speaker == "web" and page.stated_by != "web":
        return "did not come from the web"
    return ""
