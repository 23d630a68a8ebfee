"""What later sources show: whether a hypothesis holds, and whether a pattern works."""

from collections.abc import Iterable

from kbgit.features.compile.checks.grounding import Grounded, check_fact, ground
from kbgit.features.compile.checks.vetting import summary_from
from kbgit.features.compile.drafts import PATTERN_VERDICTS, Verdict
from kbgit.features.compile.editing import statements
from kbgit.features.compile.editing.ordering import session_of
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import main_claim
from kbgit.features.compile.language.sameness import restates
from kbgit.features.compile.refusals import Refusal
from kbgit.inject.beliefs import FALSE_GUESS, TRUTH, WHY_WRONG
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence, citations, cite
from kbgit.wiki.page import Page
from kbgit.wiki.writing import inert, new_page, set_meta

SECTIONS = {
    "worked": "Worked",
    "failed": "Failed",
    "supports": "Evidence for",
    "confirmed": "Evidence for",
    "contradicts": "Evidence against",
    "refuted": "Evidence against",
}
_SCORED_TYPES = ("pattern", "process", "heuristic", "tenet")


def takes_verdicts(page: Page) -> bool:
    return page.is_current and not page.problem and page.type in ("hypothesis", *_SCORED_TYPES)


def apply_verdicts(
    working: WorkingCopy, verdicts: Iterable[Verdict], evidence: Iterable[Evidence], made_by: str
) -> list[Refusal]:
    """Record each verdict on its page, and return those that were refused."""
    known = {found.id: found for found in evidence}
    refused = []
    for verdict in verdicts:
        page = working.page(working.find(verdict.page))
        fact = check_fact(working.snapshot, verdict.fact, known)
        if isinstance(fact, Refusal):
            refused.append(fact)
        elif refusal := _refusal(verdict, fact, page):
            refused.append(refusal)
        elif page.type != "hypothesis" and verdict.verdict in PATTERN_VERDICTS:
            _score(working, page, verdict.verdict, fact)
        elif page.type == "hypothesis" and verdict.verdict not in PATTERN_VERDICTS:
            truth = ground(working.snapshot, verdict.truth, known) if verdict.truth else None
            _weigh(working, page, verdict.verdict, fact, truth, made_by)
    return refused


def _refusal(verdict: Verdict, fact: Grounded, page: Page) -> Refusal | None:
    """Return why the fact cannot judge the page, or None if it can."""
    if fact.speaker == "web":
        return Refusal(fact.text, "text from the web cannot judge a page")
    if not takes_verdicts(page):
        return Refusal(fact.text, f"{verdict.page} is not an active rule or hypothesis", "verdict")
    # An agent that was shown a page often says it back, which proves nothing.
    claim = main_claim(page)
    if all(cite(quote) in page.body or restates(quote.text, claim) for quote in fact.evidence):
        return Refusal(fact.text, f"it only repeats {page.name}", "verdict")
    return None


def _record(working: WorkingCopy, page: Page, verdict: str, fact: Grounded) -> bytes:
    """Return the page with the fact added under the verdict's heading."""
    text = statements.markup(fact, lambda _name: "", attributed=page.is_trusted)
    data = statements.add_statement(working.read(page.path), SECTIONS[verdict], text)
    return statements.extend_lists(data, {"sources": [e.source for e in fact.evidence]})


def _score(working: WorkingCopy, page: Page, verdict: str, fact: Grounded) -> None:
    """Record that a pattern worked or failed, once for each session after its own.

    Its `effectiveness` is the sessions in which it worked, less those in which it failed.
    """
    source = fact.evidence[0].source
    is_ours = bool(page.stated_by and page.sources)
    origin = session_of(working.snapshot, page.sources[0]) if is_ours else ""
    counted = {origin, *_sessions(working, page, verdict)}
    if not source.startswith("sessions/") or session_of(working.snapshot, source) in counted:
        return
    working.put(page.path, _record(working, page, verdict, fact))
    worked, failed = (_sessions(working, working.page(page.path), v) for v in PATTERN_VERDICTS)
    working.put(
        page.path, set_meta(working.read(page.path), {"effectiveness": len(worked) - len(failed)})
    )


def _sessions(working: WorkingCopy, page: Page, verdict: str) -> set[str]:
    """Return the sessions that the page cites under the verdict's heading."""
    texts = (s.text for s in page.statements if s.heading == SECTIONS[verdict])
    targets = (citation.target for text in texts for citation in citations(text))
    return {
        session_of(working.snapshot, working.snapshot.resolver.resolve(t, page.path) or t)
        for t in targets
    }


def _weigh(
    working: WorkingCopy,
    page: Page,
    verdict: str,
    fact: Grounded,
    truth: Grounded | None,
    made_by: str,
) -> None:
    """Record evidence for or against a hypothesis, and change its status if that follows."""
    meta = {"updated": now()}
    if verdict in ("confirmed", "refuted"):
        meta["status"] = verdict
    elif verdict == "contradicts" and page.status == "confirmed":
        meta["status"] = "open"
    working.put(page.path, set_meta(_record(working, page, verdict, fact), meta))
    if verdict == "refuted":
        _add_false_belief(working, page, fact, truth, made_by)


def _add_false_belief(
    working: WorkingCopy, hypothesis: Page, why: Grounded, truth: Grounded | None, made_by: str
) -> None:
    """Add the page that agents are shown in place of a refuted hypothesis."""
    title = f"False: {hypothesis.title}"
    path = working.claim_path(title)
    facts = [why]
    if truth:
        facts.append(truth)
    thought = hypothesis.statements[0].text if hypothesis.statements else inert(hypothesis.title)
    # With no model, one quoted sentence has to say both why it is wrong and what is true.
    sections = {
        FALSE_GUESS: thought,
        WHY_WRONG: statements.markup(why, lambda _name: ""),
        TRUTH: statements.markup(truth or why, lambda _name: ""),
    }
    meta = {
        "title": title,
        "type": "false-belief",
        "summary": _summary(title, why, truth),
        "status": "active",
        "stated_by": next((f.speaker for f in facts if f.speaker != "user"), "user"),
        "made_by": made_by,
        "created": now(),
        "updated": now(),
        **{key: hypothesis.values(key) for key in ("tags", "questions", "refs")},
        "supersedes": [f"[[{working.link_target(hypothesis.path, path)}]]"],
        "sources": list(
            dict.fromkeys([*(f.evidence[0].source for f in facts), *hypothesis.sources])
        ),
    }
    body = "\n\n".join(f"## {heading}\n\n{text}" for heading, text in sections.items())
    working.put(path, new_page(meta, body))


def _summary(title: str, why: Grounded, truth: Grounded | None) -> str:
    """Return what is true and why, ahead of the guess, since a long summary is cut at its end."""
    facts = [truth, why] if truth and truth.text not in why.text else [why]
    return summary_from(" ".join([*(fact.text for fact in facts), title]))
