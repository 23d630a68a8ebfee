import pytest

from kbgit.features.compile.language.headlines import LONGEST, headline


@pytest.mark.parametrize(
    ("sentence", "title"),
    [
        (
            "OK, we decided to use Postgres for billing because it locks rows.",
            "Use Postgres for billing",
        ),
        ("From now on, never push to `main`.", "Never push to main"),
        ("Decision: pnpm-lock.yaml is committed.", "pnpm-lock.yaml is committed"),
        ("I suspect that the cache causes the flaky test.", "The cache causes the flaky test"),
        ("We will not support Python 2.", "We will not support Python 2"),
        ("**✅ Root cause identified:** the formatter ran twice", "The formatter ran twice"),
        ("the plan is fine, however getUser must not cache.", "getUser must not cache"),
        ("We decided against sharding.", "We decided against sharding"),
        ("Never lint src/**/gen/** by hand.", "Never lint src/**/gen/** by hand"),
        (
            "oh and never ship on a Friday, that's our peak",
            "Never ship on a Friday",
        ),
        ("ci btw - don't cache node_modules. ever.", "Don't cache node_modules"),
        (
            "The job was slow because it opened a socket per row.",
            "The job was slow because it opened a socket per row",
        ),
        (
            "The nightly export fails because of a lock.",
            "The nightly export fails because of a lock",
        ),
        ("fyi the sandbox resets at night btw", "The sandbox resets at night"),
        ("The root cause was that CI ran npm 8. Fix: pin it.", "CI ran npm 8"),
        ("The root cause is that rows lock.", "The root cause is that rows lock"),
        ("The loop is shared. Never block in it.", "The loop is shared. Never block in it"),
        ("The leak was due to a listener.", "The leak was due to a listener"),
        ("我们决定使用缓存。", "我们决定使用缓存"),
    ],
)
def test_a_title_is_the_claim_without_its_framing(sentence, title):
    assert headline(sentence) == title


def test_a_long_sentence_is_cut_between_phrases():
    title = headline(
        "The root cause was that the release job read the version from the wrong manifest "
        "when the workspace had more than one package with a changelog."
    )
    assert title.endswith("wrong manifest")
    assert len(title) <= LONGEST
