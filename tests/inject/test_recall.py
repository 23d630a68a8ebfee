import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgit.base.paths import find_checkout
from kbgit.inject import everyday_words, recall
from kbgit.inject.memory import Memory
from kbgit.inject.recall import for_prompt
from kbgit.inject.recall_action import pages_on
from kbgit.inject.recall_edits import is_ready, may_have_pages
from kbgit.inject.triggers import Action
from kbgit.rank.store import index_file
from kbgit.rank.terms import Analyzer
from tests.support.shelf import indexed, names, personal_vault, put

PROMPT = "why does retrying a token refresh log the user out?"
BODY = "Intro.\n\n## Why\n\nRetrying a refresh logs the user out. ([[note#^e0123456789|user]])"


def for_file(places, path):
    memory = Memory(places, None, find_checkout("."), ".")
    return [page for page, _ in pages_on(memory, Action([], [path], []))]


@pytest.fixture
def places(ws):
    put(ws, "tokens", "Refresh tokens are single-use", BODY, refs="[src/auth.py#refresh]")
    put(ws, "tests", "Run the tests with make check", "Plain pytest fails. Fix it, then commit.")
    put(ws, "pool", "Connection pooling", "We put pgbouncer in front.", refs="[./src/]")
    return indexed(ws)


def test_a_prompt_gets_the_section_that_answers_it(places):
    [page] = for_prompt(places, PROMPT)
    assert (page["name"], page["heading"], page["sure"]) == ("tokens", "Why", True)
    assert page["excerpt"] == "Retrying a refresh logs the user out."


@pytest.mark.parametrize(
    "prompt",
    ["", "run the tests", "yes, go on", "fix the failing test, then commit", "a poem about otters"],
)
def test_silence(places, prompt):
    assert for_prompt(places, prompt) == []


def test_a_question_about_practice_is_not_generic(places):
    assert names(for_prompt(places, "how do we run the tests?")) == ["tests"]


@pytest.mark.parametrize("prompt", ["should I squash commits here?", "is it ok to squash commits"])
def test_asking_what_is_allowed_gets_both_of_two_opposite_rules(ws, prompt):
    put(ws, "always", "Always squash commits", "Always squash commits.")
    put(ws, "never", "Never squash commits", "Never squash commits.")
    assert sorted(names(for_prompt(indexed(ws), prompt))) == ["always", "never"]


def test_one_rare_name_earns_a_title(places):
    [page] = for_prompt(places, "please check and update the pgbouncer setup")
    assert (page["name"], page["sure"]) == ("pool", False)


@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("add a retry to the refresh call", "tokens"),
        ("raise the pool size for the nightly report", "pool"),
        ("point the billing worker at pgbouncer", "pool"),
        ("write tests for the coupon service, and mock the store", "mocks"),
        ("speed up the suite by faking the db", "mocks"),
    ],
)
def test_in_a_small_vault_a_task_needs_few_of_the_page_s_words(ws, places, task, name):
    put(ws, "mocks", "Never mock the database in tests", "A migration failed in production.")
    assert names(for_prompt(indexed(ws), task))[:1] == [name]


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("put a snowflake in the header", []),
        ("underline the link in the header of the newsletter", []),
        ("rename the widget to gadget", []),
        ("where is the widget?", ["session"]),
        ("the embedded widget forgets my basket", ["session"]),
        ("make a poster of otters, herons, badgers, voles, newts and stoats on safari", []),
        ("the basket empties in safari", ["session"]),
    ],
)
def test_a_common_word_or_one_word_of_many_is_chance(ws, places, task, found):
    put(ws, "session", "Safari blocks the embedded widget", "Send the link in a header.")
    assert names(for_prompt(indexed(ws), task)) == found


def test_in_a_larger_vault_a_lone_word_must_be_a_name(ws, places):
    put(ws, "long", "Notes", "filler " * 5000 + "\n\nWe left Celery in the autumn.")
    places = indexed(ws)
    assert names(for_prompt(places, "please fix celery")) == ["long"]
    assert for_prompt(places, "please fix autumn") == []


@pytest.mark.parametrize(
    ("text", "generic", "task"),
    [
        ("我们继续使用缓存，运行测试前先清空。", "好的，继续运行测试", "给订单加缓存"),
        ("Продолжай кэширование, запусти тесты.", "да, продолжай", "настройки кэширования"),
        ("Sigue la factura, y ejecuta las pruebas.", "sí, ejecuta las pruebas", "firma la factura"),
    ],
)
def test_other_languages(ws, text, generic, task):
    put(ws, "page", "1", text)
    places = indexed(ws)
    assert (for_prompt(places, generic), names(for_prompt(places, task))) == ([], ["page"])


def test_a_doubtful_page_s_line_is_the_one_that_matched(ws, places):
    put(ws, "jobs", "Background jobs", "- They run nightly.\n- Celery lost tasks.")
    [page] = for_prompt(indexed(ws), "write a celery thumbnailer for uploads")
    assert (page["sure"], page["summary"]) == (False, "Celery lost tasks.")


@pytest.mark.parametrize(
    "paste", ["line 12 of some trace\n" * 50_000, "x" * 10**6, "缓" * 10**6], ids=len
)
def test_the_question_after_a_pasted_megabyte_is_found(places, paste):
    assert names(for_prompt(places, f"{paste}\n{PROMPT}")) == ["tokens"]


@pytest.mark.parametrize("meta", [{"status": "archived"}, {"stated_by": "web"}, {"a": "b: c"}])
def test_pages_that_are_never_injected(ws, places, meta):
    put(ws, "tokens", "Refresh tokens are single-use", BODY, refs="[a.py]", **meta)
    assert for_prompt(indexed(ws), PROMPT) == for_file(places, "a.py") == []


def test_a_superseded_page_s_words_bring_what_holds_now(ws, places):
    put(ws, "second", "Sessions are cookies", supersedes='"[[tokens]]"', superseded_by='"[[pool]]"')
    assert names(for_prompt(indexed(ws), PROMPT)) == ["pool"]
    assert names(for_prompt(places, f"{PROMPT} Is it pgbouncer?")) == ["pool"]
    assert names(for_file(places, "src/auth.py")) == ["pool"]


def test_sources_and_deleted_pages_are_never_injected(ws, places):
    put(ws, "raw/tokens", "Refresh tokens are single-use", BODY)
    indexed(ws)
    (ws.vault / "wiki/tokens.md").unlink()
    assert for_prompt(places, PROMPT) == []


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr("kbgit.inject.recall_edits._SECONDS", 120)
    time.sleep(0.02)  # A file's clock ticks more coarsely than the index's.


def test_a_page_written_by_hand_is_found_at_once(ws, places, patient):
    put(ws, "kafka", "Kafka partitions are fixed")
    assert names(for_prompt(places, "add kafka partitions")) == ["kafka"]


def test_words_corrected_by_hand_are_never_injected(ws, places, patient, monkeypatch):
    file = ws.vault / "wiki/tokens.md"
    file.write_text(file.read_text().replace("user out", "user in"))
    assert for_file(places, "src/auth.py")[0]["text"] == "Intro."
    assert for_prompt(places, PROMPT)[0]["excerpt"] == "Retrying a refresh logs the user in."
    time.sleep(0.02)
    file.write_text(file.read_text().replace("user in", "user off"))
    monkeypatch.setattr("sys.executable", "/no/such/python")
    assert for_prompt(places, PROMPT) == []


@pytest.mark.parametrize(
    ("title", "prompt"),
    [("The time zone is UTC", "which timezone?"), ("Checkout needs a login", "can guests log in?")],
)
def test_compounds_match_open_or_closed(ws, places, title, prompt):
    put(ws, "page", title)
    assert names(for_prompt(indexed(ws), prompt))[:1] == ["page"]


def test_a_phrase_from_the_title_earns_the_passage(ws, places):
    put(ws, "cron", "Cron schedules are in UTC")
    found = for_prompt(indexed(ws), "expire vouchers, coupons and gift cards on a cron schedule")
    assert (found[0]["name"], found[0]["sure"]) == ("cron", True)


def test_the_project_wins_over_a_personal_page_of_the_same_title(places, home):
    mine = personal_vault(home)
    put(mine, "rival", "Refresh tokens are single-use", BODY)
    put(mine, "habit", "Edit in neovim")
    personal = indexed(mine)
    for prompt, expected in (PROMPT, ("tokens", "project")), ("neovim?", ("habit", "personal")):
        [page] = for_prompt(places, prompt, personal=personal)
        assert (page["name"], page["vault"]) == expected


@pytest.mark.parametrize(
    ("prompt", "found"),
    [
        ("push this branch", ["fork"]),
        ("Looks good, thanks. Now please push the branch", ["fork"]),
        ("commit it", ["hooks"]),
        ("delete this branch", []),
        ("push", []),
    ],
)
def test_a_prompt_that_is_nearly_a_page_s_question_gets_it(ws, prompt, found):
    put(ws, "fork", "Origin is upstream", questions="[Push my branch]")
    put(ws, "hooks", "Format first", questions="[Commit these changes]")
    assert names(for_prompt(indexed(ws), prompt)) == found


def test_a_second_page_is_given_only_if_it_matches_as_well(ws, places):
    put(ws, "weaker", "Sessions", "A token refresh is logged.")
    assert names(for_prompt(indexed(ws), PROMPT)) == ["tokens"]
    put(ws, "equal", "Refresh tokens are short-lived", BODY)
    assert sorted(names(for_prompt(indexed(ws), PROMPT))) == ["equal", "tokens"]


def test_in_a_full_vault_a_word_in_passing_is_not_enough(ws):
    for number in range(20):
        put(ws, f"p{number}", f"Topic {number}", "filler " * 100)
    put(ws, "pool", "Connection pooling", "We put pgbouncer in front of the replica.")
    put(ws, "lag", "Replica lag", "A report can be a minute behind.")
    places = indexed(ws)
    assert for_prompt(places, "draw the pgbouncer and replica boxes in teal on the poster") == []
    assert names(for_prompt(places, "is pgbouncer in front?")) == ["pool"]


def test_pages_generated_from_a_repository_neither_come_nor_crowd_others_out(ws, places):
    for number in range(30):
        put(ws, f"g{number}", "Retrying a token refresh", BODY, generated=f"id{number}")
    put(ws, "asked", "Map", generated="id", questions=f'["{PROMPT}"]')
    assert names(for_prompt(indexed(ws), PROMPT)) == ["tokens"]


def test_a_file_gets_its_own_pages_before_its_folder_s(places):
    assert names(for_file(places, "src/auth.py")) == ["tokens", "pool"]
    assert for_file(places, "lib/auth.py\udcff") == []


def test_terms_too_common_to_rank_still_find_a_page(places, monkeypatch):
    monkeypatch.setattr(recall, "_POSTINGS", 0)
    assert names(for_prompt(places, "retrying a token refresh")) == ["tokens"]


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_damaged_index_is_set_aside_for_the_worker(ws, places, content):
    Path(index_file(places)).write_bytes(content)
    assert for_prompt(places, PROMPT) == []
    assert not is_ready(places)
    assert names(for_prompt(indexed(ws), PROMPT)) == ["tokens"]


def test_a_file_without_pages_is_ruled_out_without_the_index(ws):
    put(ws, "a", "A", "About a.", refs="[src/a.py#run, lib]")
    places = indexed(ws)
    paths = ["src/a.py", "lib/deep/b.py", "src/b.py", "src/a.pyi", "library/b.py"]
    assert [may_have_pages(places, path) for path in paths] == [True, True, False, False, False]


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from('"*(): NEAR OR')))
def test_no_prompt_is_taken_for_damage(places, text):
    for_prompt(places, f"{text} pgbouncer")
    assert is_ready(places)


@pytest.mark.parametrize("name", ["TALK", "WORK", "COMMON"])
def test_each_everyday_word_is_found_by_its_stem(name):
    analyzer, words = Analyzer(), getattr(everyday_words, name)
    for term in analyzer.terms(words).split():
        assert everyday_words.listed_terms(analyzer, words, {term, "pgbouncer"}) == {term}


def test_the_hook_path_imports_nothing_slow(places):
    code = (
        "import sys; before = set(sys.modules)\n"
        "from kbgit.base import paths\nfrom kbgit.inject import recall\n"
        f"assert recall.for_prompt(paths.Places({places.vault!r}, {places.id!r}), {PROMPT!r})\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"re", "json", "pathlib", "dataclasses", "typing", "sqlite3", "subprocess"}
    assert slow.isdisjoint(loaded)
