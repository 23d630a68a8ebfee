"""Works one draft into its page. A person's word outranks anything else that was said."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kbgit.features.compile.checks.grounding import Grounded, is_borne_out, misquotes
from kbgit.features.compile.checks.vetting import CHOSEN, SUMMARY_SUPPORT, Vetted, summary_from
from kbgit.features.compile.editing import bugs, statements
from kbgit.features.compile.editing.ordering import is_older
from kbgit.features.compile.editing.repeats import cite_again
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import main_claim, plain
from kbgit.features.compile.language.sameness import restates
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import citations
from kbgit.wiki.page import Page
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import set_meta

# A page that is often updated would otherwise come to match every search.
_MOST_QUESTIONS = 10
_LISTS = ("tags", "aliases", "questions", "refs", *TRIGGERS)


@dataclass
class PageEditor:
    working: WorkingCopy
    hand_edited: Callable[[str], bool]
    cautious: bool
    approvals: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)

    def revise(self, path: str, vetted: Vetted) -> None:
        working, draft = self.working, vetted.draft
        before, was = working.page(path), working.read(path)
        is_new = path not in working.snapshot and before.body.strip() == draft.body.strip()
        facts = [fact for fact in vetted.facts if is_new or self._is_welcome(before, fact)]
        if vetted.facts and not facts:
            return
        if facts and not before.statements:
            facts[0] = replace(facts[0], section="")
        for fact in facts:
            self._add_fact(path, fact)
        for link_type, name in draft.links:
            self._link(path, link_type, working.find(name))
        for name in draft.supersedes if facts or draft.body else ():
            self._supersede(path, working.find(name), vetted)
        lists = {key: getattr(draft, key) for key in _LISTS}
        lists["questions"] = draft.questions[
            : max(_MOST_QUESTIONS - len(before.values("questions")), 0)
        ]
        if not is_new and not before.applies_to:
            del lists["applies_to"]  # A scope would narrow a page that holds everywhere.
        if working.page(path).body != before.body:
            lists["sources"] = [e.source for fact in facts for e in fact.evidence if e.source]
        working.put(path, statements.extend_lists(working.read(path), lists))
        if not is_new:
            self._update_summary(path, vetted)
        if not is_new and working.read(path) != was:
            working.put(path, set_meta(working.read(path), self._new_meta(before, vetted)))

    def _may(self, reason: str) -> bool:
        """Whether to make an edit that needs a person's approval."""
        self.approvals.append(reason)
        return not self.cautious

    def _is_welcome(self, page: Page, fact: Grounded) -> bool:
        if fact.speaker == "tool" and page.type in CHOSEN and page.path in self.working.snapshot:
            reason = f"tool output alone cannot add to a {page.type}"
            self.refused.append(Refusal(fact.text, reason))
            return False
        is_injected = page.stated_by != "web" or page.value("accepted")
        if fact.speaker == "web" and is_injected and not statements.statement_saying(page, fact):
            return self._may(f"it adds text from the web to {page.name}")
        return True

    def _add_fact(self, path: str, fact: Grounded) -> None:
        working = self.working
        page, data = working.page(path), working.read(path)

        def link_target(name: str) -> str:
            target = working.find(name)
            return working.link_target(target, path) if target and target != path else ""

        text = statements.markup(fact, link_target, attributed=page.is_trusted)
        old = statements.statement_like(page, fact.replaces)
        same = statements.statement_saying(page, replace(fact, text=plain(text)))
        if same and (not old or plain(same.text) == plain(text)):
            if fact.speaker != "web" or page.stated_by == "web":
                cite_again(working, path, same, fact.evidence)
        elif not old:
            working.put(path, statements.add_statement(data, fact.section, text))
        elif is_older(working.snapshot, fact.evidence, page, old):
            reason = f"it is older than what it would replace in {page.name}"
            self.refused.append(Refusal(fact.text, reason))
        else:
            is_persons = page.pinned or not citations(old.text) or self.hand_edited(path)
            is_outranked = fact.speaker != "user" and (
                statements.is_users(old) or page.value("accepted")
            )
            if not (is_persons or is_outranked) or self._may(
                f"it replaces what a person stated in {page.name}"
            ):
                working.put(path, statements.replace_statement(data, old, text))

    def _link(self, path: str, link_type: str, target: str) -> None:
        working = self.working
        if not target or target == path:
            return
        page, data, name = working.page(path), working.read(path), working.link_target(target, path)
        ends = working.snapshot.schema.links.get(link_type) if link_type != "supersedes" else None
        if ends and ends[0] in ("any", page.type) and ends[1] in ("any", working.page(target).type):
            working.put(path, statements.extend_lists(data, {link_type: [f"[[{name}]]"]}))
        elif all(working.find(link.target) != target for link in page.links):
            working.put(path, statements.add_statement(data, statements.RELATED, f"[[{name}]]"))

    def _supersede(self, path: str, target: str, vetted: Vetted) -> None:
        working = self.working
        old = working.page(target)
        if not target or target == path or old.problem or not old.is_current:
            return
        if vetted.facts and is_older(working.snapshot, vetted.facts[0].evidence, old):
            if path in working.snapshot:
                reason = f"it is older than {old.name}, which it would supersede"
                self.refused.append(Refusal(vetted.facts[0].text, reason, "link"))
                return
            path, target, old = target, path, working.page(path)
        elif (reason := _protection(old, vetted.speaker)) and not self._may(
            f"it supersedes {old.name}, which {reason}"
        ):
            return
        link = f"[[{working.link_target(target, path)}]]"
        working.put(path, statements.extend_lists(working.read(path), {"supersedes": [link]}))
        working.put(target, set_meta(working.read(target), {"status": "superseded"}))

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
        # The brief shows the summary of the user's page in the user's name.
        own = [s for s in page.statements if statements.is_users(s) or not page.is_trusted]
        said = " ".join(plain(statement.text) for statement in own)
        summary = vetted.offered_summary
        if not is_borne_out(summary, said, SUMMARY_SUPPORT) or misquotes(summary, said):
            return f"{page.name} does not bear it out"
        return ""

    def _new_meta(self, before: Page, vetted: Vetted) -> dict[str, object]:
        after = self.working.page(before.path)
        meta: dict[str, object] = dict(vetted.draft.meta)
        claim, old_claim = main_claim(after), main_claim(before)
        if citations(after.body) != citations(before.body):
            meta["updated"] = now()
        if claim != old_claim and not restates(old_claim, claim) and before.statements:
            # The summary and the title were about the statement that has been replaced.
            if before.summary and after.summary == before.summary:
                meta["summary"] = vetted.draft.summary or summary_from(claim)
            if vetted.draft.title and before.value("made_by") and not self.hand_edited(after.path):
                meta["title"] = vetted.draft.title
        is_confirmed = vetted.speaker == "user" and all(map(statements.is_users, after.statements))
        if is_confirmed and before.stated_by == "assistant":
            meta["stated_by"] = "user"
        return meta


def _protection(page: Page, speaker: str) -> str:
    """Why this speaker cannot retire the page unaided."""
    if page.pinned:
        return "is pinned"
    if page.is_trusted and speaker != "user":
        return "a person stated"
    return "did not come from the web" if speaker == "web" != page.stated_by else ""
