import pytest

from kbgit.features.compile.offline.verdicts import verdict_on
from kbgit.features.compile.run import compile_sources
from kbgit.wiki.page import parse_page
from tests.support.compiling import add_note, answer, current, verdict, wiki
from tests.support.hooks import prompt
from tests.support.scripted import script_model
from tests.support.transcripts import append, assistant, user
from tests.support.vaults import commit_files, page

GUESS = "I suspect the DNS cache causes the checkout timeouts."
HYPOTHESIS = "the-dns-cache-causes-the-checkout-timeouts"
PATTERN = "Warm the connection pool before load tests."


@pytest.mark.parametrize(
    ("finding", "status"),
    [
        ("The hypothesis is confirmed: the DNS cache causes the checkout timeouts.", "confirmed"),
        ("Turns out the DNS cache causes the checkout timeouts, not the proxy.", "confirmed"),
        ("Turns out the checkout timeouts are not caused by the DNS cache.", "refuted"),
        ("The DNS cache theory for the checkout timeouts was wrong.", "refuted"),
        ("The DNS cache theory for the checkout timeouts is not confirmed.", "open"),
        ("The theory about slow invoices was wrong.", "open"),
    ],
)
def test_a_later_session_settles_a_hypothesis_outright(ws, finding, status):
    add_note(ws, 1, ("hypothesis", GUESS))
    add_note(ws, 2, ("outcome", finding))
    compile_sources(ws)
    assert wiki(ws)[HYPOTHESIS].status == status


def test_a_hypothesis_gathers_evidence_and_ends_as_a_false_belief(ws, kb, monkeypatch, tmp_path):
    add_note(ws, 1, ("hypothesis", GUESS))
    compile_sources(ws)
    support = "The timeouts began when the DNS TTL was raised."
    refutal = "With the DNS cache off the timeouts stayed; the pool was exhausted."
    script_model(
        monkeypatch,
        tmp_path,
        [
            answer(verdicts=[verdict(HYPOTHESIS, "supports", support)]),
            answer(verdicts=[verdict(HYPOTHESIS, "refuted", refutal, "The pool was exhausted.")]),
        ],
    )
    add_note(ws, 2, ("outcome", support))
    add_note(ws, 3, ("outcome", refutal))
    compile_sources(ws)
    gathered = [section.heading for section in wiki(ws)[HYPOTHESIS].sections]
    assert gathered == ["", "Evidence for", "Evidence against"]
    (belief,) = current(ws).values()
    texts = {section.heading: section.text.partition(" ([[")[0] for section in belief.sections}
    assert belief.type == "false-belief"
    assert texts == {
        "What we thought": GUESS,
        "Why it is wrong": refutal,
        "What is true": "The pool was exhausted.",
    }
    assert kb("lint").code == 0
    assert kb("search", "checkout timeouts", "--json").json["results"][0]["path"] == belief.path


def test_effectiveness_counts_sessions_and_not_mentions(ws):
    commit_files(ws, {"wiki/warm.md": page("Warm the pool", PATTERN, type="pattern")})
    worked = "Warming the connection pool before the load tests worked"
    add_note(ws, 1, ("outcome", f"{worked}."), session="a")
    add_note(ws, 2, ("outcome", f"{worked} again."), session="a")
    add_note(ws, 3, ("outcome", f"{worked}."), session="b")
    add_note(ws, 4, ("outcome", f"{worked} in staging."), session="c")
    add_note(ws, 5, ("outcome", "Warming the connection pool for load tests didn't help."))
    compile_sources(ws)
    assert list(wiki(ws)) == ["warm"]
    assert wiki(ws)["warm"].value("effectiveness") == "2"


def test_saying_an_injected_page_back_is_not_evidence(ws, monkeypatch, tmp_path):
    commit_files(ws, {"wiki/warm.md": page("Warm the pool", PATTERN, type="pattern")})
    echo = verdict("warm", "worked", PATTERN, speaker="assistant")
    invented = verdict("warm", "worked", "It worked very well.")
    script_model(monkeypatch, tmp_path, [answer(verdicts=[echo, invented])])
    add_note(ws, 1, ("outcome", PATTERN, "assistant"))
    done = compile_sources(ws)
    assert (done.pages, done.dropped) == ((), 1)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It turns out the nightly export is slow because of the missing index.", "confirmed"),
        ("It turns out the nightly export is slow because of DNS lookups.", "contradicts"),
        ("We ruled out the missing index: the nightly export is slow anyway.", "refuted"),
        ("We ruled out DNS: the nightly export is slow with the missing index.", ""),
        ("The nightly export is slow on big tables only, which supports that theory.", "supports"),
        (
            "The nightly export is slow on tiny tables, which contradicts my theory.",
            "contradicts",
        ),
    ],
)
def test_a_guess_at_a_cause_is_judged_by_that_cause(text, verdict):
    guess = "The nightly export is slow because of the missing index."
    data = page("The nightly export is slow", guess, "hypothesis")
    assert verdict_on(parse_page("wiki/guess.md", data), text) == verdict


SKEW = "I suspect the flaky login test is caused by clock skew."


@pytest.mark.parametrize(
    ("guess", "turns", "is_refuted"),
    [
        ("I suspect clock skew.", ["It is not clock skew. We ruled it out."], True),
        (SKEW, ["It is not clock skew. We ruled it out."], True),
        (SKEW, ["Clock skew? We ruled that out yesterday."], True),
        (SKEW, ["We ruled out clock skew."], True),
        (SKEW, ["assistant: This could be clock skew.", "no, we ruled that out"], True),
        ("I suspect clock skew makes logins fail.", ["Not clock skew, we ruled it out."], True),
        ("My theory is that DNS causes the slow builds.", ["DNS has been ruled out."], True),
        (SKEW, ["It is not the proxy. We ruled it out."], False),
        (SKEW, ["The flaky login test is back. We ruled out the proxy."], False),
        (SKEW, ["It might be clock skew. We haven't ruled it out."], False),
        (SKEW, ["We ruled out clock skew for the invoice dates."], False),
    ],
)
def test_ruling_out_a_cause_refutes_the_guess_at_it(ws, tmp_path, kb, guess, turns, is_refuted):
    later = [assistant(t[11:]) if t.startswith("assistant: ") else user(t) for t in turns]
    for name, records in (("one", [user(guess)]), ("two", later)):
        assert kb("capture", str(append(tmp_path / f"{name}.jsonl", *records))).code == 0
        compile_sources(ws)
    (hypothesis,) = (found for found in wiki(ws).values() if found.type == "hypothesis")
    assert hypothesis.status == ("refuted" if is_refuted else "open")
    assert is_refuted == ([found.type for found in current(ws).values()] == ["false-belief"])


def test_a_prompt_about_a_refuted_guess_is_given_the_truth(ws, tmp_path, kb):
    guess = "I suspect the checkout timeouts are caused by a low max_connections in the pool."
    found = "We ruled out max_connections in the pool. The real cause is an expired DNS record."
    for name, text in (("one", guess), ("two", found)):
        kb("capture", str(append(tmp_path / f"{name}.jsonl", user(text))))
        compile_sources(ws)
    given = prompt("raise max_connections for the checkout timeouts")
    assert "What is true: The real cause is an expired DNS record." in given
    assert "Why it is wrong: We ruled out" in given
    assert "I suspect" not in given
