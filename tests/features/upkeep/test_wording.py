import random

import pytest

from kbgit.features.compile.language.sameness import same_words
from kbgit.features.upkeep.comparing.losses import losses
from kbgit.features.upkeep.fixes.duplicates import disagreement
from kbgit.vault.related.likeness import Likeness
from kbgit.wiki.page import parse_page
from tests.support.vaults import page


def parsed(body, title="Page", **meta):
    return parse_page("wiki/page.md", page(title, body, **meta))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always run the tests.", "- Run tests"),
        ("Don't retry refreshes.", "Never retry a refresh!"),
        ("For the cache, use Redis.", "Use Redis for the cache."),
        ("Retry three times. ([[note#^e0123456789|user]])", "Retry 3 times. ^block"),
    ],
)
def test_the_same_words_are_the_same(one, other):
    assert same_words(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use `a > b` here.", "Use `a >= b` here."),
        ("Set the offset to -1.", "Set the offset to 1."),
        ("Use [[redis]] for the cache.", "Use [[sqlite]] for the cache."),
        ("Write it in C++.", "Write it in C."),
        ("Jobs may be retried.", "Jobs must be retried."),
        ("Jobs must be idempotent.", "Jobs are idempotent."),
        ("Pass --force to the tool.", "Pass force to the tool."),
        ("The budget is $50.", "The budget is €50."),
        ("Set retries to 5 in DEBUG_MODE.", "Set retries to 5 in debug_mode."),
        ("Is the cache shared?", "The cache is shared."),
        ("Use the ~~old~~ client.", "Use the old client."),
        ("- [x] Rotate the keys", "- [ ] Rotate the keys"),
        ("```\nif a:\n  b\nc\n```", "```\nif a:\n  b\n  c\n```"),
    ],
)
def test_small_differences_count(one, other):
    assert not same_words(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Mock the clock in tests.", "Never mock the clock in tests."),
        ("Retry payments 3 times.", "Retry payments five times."),
        ("Time out uploads after 30s.", "Time out uploads after 60s."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Migrate before the deploy.", "Migrate after the deploy."),
        ("## Do\n\nCache stock levels.", "## Don't\n\nCache stock levels."),
        ("可以开启调试日志。", "不可以开启调试日志。"),
        ("Use Redis.\n\nKeys last 5 days.", "Use Redis.\n\nKeys last 9 days."),
    ],
)
def test_pages_that_disagree_are_known_to(one, other):
    assert disagreement(parsed(one), parsed(other))


def test_the_loss_check_reads_the_pages_themselves():
    cited = "Holds last 15 minutes. ([[note#^e0123456789|user]])"
    old = parsed(f"Use Redis.\n\n{cited}", sources=["sessions/a.md"], refs=["a.py"], owner="ops")
    found = losses([old], [parsed("Use Redis for holds.\n\nHolds last 20 minutes.")])
    assert [(loss.kind, loss.text) for loss in found] == [
        ("fact", "Holds last 15 minutes."),
        ("source", "sessions/a.md"),
        ("ref", "a.py"),
        ("evidence", "e0123456789"),
        ("property", "owner: ops"),
    ]


def test_alike_texts_are_found_without_comparing_all_pairs(monkeypatch):
    rng = random.Random(1)
    texts = [frozenset(map(str, rng.sample(range(3000), 30))) for _ in range(2000)]
    texts.append(frozenset(sorted(texts[7])[:22]) | {"new", "words"})
    likeness, compared = Likeness(texts), []
    between = likeness.between
    monkeypatch.setattr(likeness, "between", lambda *pair: compared.append(pair) or between(*pair))
    assert [pair[:2] for pair in likeness.pairs(0.3)] == [(7, 2000)]
    assert len(compared) < 10 * len(texts)


def test_a_distant_twin_is_found_where_no_word_is_rare():
    pick, vocabulary = random.Random(1), [f"word{n}" for n in range(600)]
    texts = [frozenset(pick.sample(vocabulary, 30)) for _ in range(8000)]
    twins = [text | {"again"} for text in texts[:20]]
    found = {pair[:2] for pair in Likeness(texts + twins).pairs(0.8)}
    assert found == {(number, 8000 + number) for number in range(20)}
