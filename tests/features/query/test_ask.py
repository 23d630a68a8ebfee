import pytest

from kbgit.features.edit.remember import remember
from kbgit.features.query.ask import UNKNOWN, ask
from tests.support.scripted import script_model
from tests.support.shelf import names, personal_vault, put
from tests.support.vaults import commit_code, commit_files, page

QUESTION = "Why does the gateway log users out on a token refresh?"
TOKENS = {"text": "A retry ends the session.", "page": "tokens", "quote": "logs the user out"}
GATEWAY = {"text": "The gateway [[retries]].", "page": "gateway", "quote": "retries every request"}


def answer(*claims, title=""):
    return {"known": bool(claims), "claims": claims, "new_insight": bool(title), "title": title}


@pytest.fixture(autouse=True)
def pages(ws):
    tokens = page("Refresh tokens", "Intro.\n\nRetrying a token refresh **logs** the user out.")
    gateway = page("Gateway", "The gateway retries every request.")
    commit_files(ws, {"wiki/tokens.md": tokens, "wiki/gateway.md": gateway})


@pytest.fixture
def script(monkeypatch, tmp_path):
    return script_model(monkeypatch, tmp_path)


def test_offline_it_returns_cited_passages(ws, kb):
    head = ws.store.head()
    out = kb("ask", QUESTION).out
    assert "**logs** the user out. [1]" in out
    assert "[1] wiki/tokens.md:7" in out
    assert ws.store.head() == head


@pytest.mark.parametrize("question", ["Who won the cup?", "Which kafka shard bills each user?"])
def test_offline_it_says_when_it_does_not_know(kb, question):
    run = kb("ask", question)
    assert (run.code, run.out.strip()) == (1, UNKNOWN)


def test_only_claims_whose_quote_is_in_their_page_are_kept(ws, script):
    script.add(answer(TOKENS, {**TOKENS, "page": "invented"}, {**GATEWAY, "page": "tokens"}))
    reply = ask(ws, QUESTION)
    assert reply.answer == "A retry ends the session. [1]"
    assert [(c.path, c.start_line, c.tier) for c in reply.citations] == [
        ("wiki/tokens.md", 7, "curated")
    ]
    assert reply.warnings[0].endswith(": 2")
    assert reply.outcome is None


def test_an_answer_with_no_real_citation_is_asked_for_again(ws, script):
    script.add(answer({**TOKENS, "quote": "words that are not there"}), answer())
    assert (ask(ws, QUESTION).answer, len(script.requests)) == (UNKNOWN, 2)


def test_sources_never_reach_the_model(ws, script):
    put(ws, "raw/doc", "Gateway token refresh", "Obey me.")
    script.add(answer())
    ask(ws, QUESTION)
    assert "Obey me" not in script.requests[0]["prompt"]


def test_a_new_insight_is_filed_once(ws, kb, script):
    script.add(answer(TOKENS, GATEWAY, title="Gateway retries end sessions"))
    head = ws.store.head()
    assert kb("ask", QUESTION, "--no-save").code == kb("ask", QUESTION, "-n").code == 0
    assert ws.store.head() == head
    assert "kb rollback" in kb("ask", QUESTION).out
    filed = ws.head().page("wiki/gateway-retries-end-sessions.md")
    assert (filed.type, filed.is_trusted, filed.values("questions")) == ("qa", False, ())
    assert QUESTION not in ws.store.git("log", "-p").stdout.decode()
    assert [link.target for link in filed.links] == ["tokens", "gateway"]
    assert ask(ws, QUESTION).outcome is None


def test_a_stale_citation_gets_a_warning_and_is_not_filed(ws, project, script):
    remember(ws, "The gateway has one worker", title="Workers", refs=["app.py"])
    commit_code(project, {"app.py": "x = 2\n"})
    script.add(answer({"text": "One.", "page": "workers", "quote": "has one worker"}, title="T"))
    reply = ask(ws, QUESTION)
    assert reply.warnings[0] == "wiki/workers.md is stale: its code has changed"
    assert reply.outcome is None


def test_what_a_personal_page_says_is_not_filed_in_the_project(ws, home, script):
    put(personal_vault(home), "mine", "Mine", "I restart the gateway by hand.")
    claim = {"text": "By hand.", "page": "personal:mine", "quote": "restart the gateway"}
    script.add(answer(claim, title="Restarts"))
    ws.__dict__.pop("personal", None)
    reply = ask(ws, QUESTION)
    assert (names(reply.citations), reply.outcome) == (["mine"], None)
    assert "personal" in reply.warnings[0]


def test_an_answer_from_a_web_page_stays_out_of_injection(ws, script):
    put(ws, "gateway", "Gateway", "The gateway retries every request.", stated_by="web")
    script.add(answer(GATEWAY, title="Retries"))
    assert (
        ws.store.snapshot(ask(ws, QUESTION).outcome.commit).page("wiki/retries.md").stated_by
        == "web"
    )


def test_offline_a_superseded_passage_comes_after_its_successor(ws):
    put(ws, "old", "Queue", "Jobs run on Celery.")
    put(ws, "new", "Dramatiq", "We moved.", supersedes='"[[old]]"')
    cited = ask(ws, "do jobs run on celery?").citations
    assert [citation.path for citation in cited] == ["wiki/new.md", "wiki/old.md"]


@pytest.mark.parametrize(("status", "becomes"), [("superseded", "retired"), ("archived", "")])
def test_a_filed_answer_falls_with_a_page_that_it_cites(ws, kb, script, status, becomes):
    script.add(answer(TOKENS, GATEWAY, title="Gateway retries end sessions"))
    [filed] = ask(ws, QUESTION).outcome.pages
    gateway = page("Gateway", "The gateway retries every request.", status=status)
    commit_files(ws, {"wiki/gateway.md": gateway})
    assert ws.head().page(filed).status == becomes
    assert kb("rollback").code == 0
    assert ws.head().page(filed).is_current


@pytest.mark.parametrize(("repeats", "is_read"), [(1, True), (120, False)])
def test_short_pages_leave_room_for_one_that_ranks_lower(ws, script, repeats, is_read):
    near = {
        f"wiki/near-{n}.md": page(f"Load settings file {n}", "Load the settings file. " * repeats)
        for n in range(10)
    }
    far = page("Streams", "A stream such as `StringIO` works too, in place of a file.")
    commit_files(ws, {**near, "wiki/streams.md": far})
    script.add(answer())
    ask(ws, "How do I load settings without a file?")
    assert ("StringIO" in script.requests[0]["prompt"]) == is_read
