import pytest

from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.offline.verbatim import draft_verbatim
from kbgit.wiki.page import parse_page
from kbgit.wiki.snapshot import folder_snapshot
from kbgit.wiki.writing import new_page

CACHE = "We decided to use Redis for the cache."
UPLOADS = "Uploads must be under 10 MB."


@pytest.mark.parametrize(
    ("said", "verdict", "pages"),
    [
        ("We ruled out the Redis pool: the checkout timeouts are caused by DNS.", "refuted", 0),
        ("Confirmed: the checkout timeouts are caused by the Redis pool.", "confirmed", 0),
    ],
)
def test_a_plain_verdict_settles_a_hypothesis(tmp_path, said, verdict, pages):
    guess = "The checkout timeouts are caused by the Redis pool."
    page = parse_page("wiki/guess.md", new_page({"title": guess, "type": "hypothesis"}, guess))
    note = extract_note([Passage("user", said)], None)
    drafts, verdicts = draft_verbatim(folder_snapshot(tmp_path), note, [page])
    assert ([each.verdict for each in verdicts], len(drafts)) == ([verdict], pages)


@pytest.fixture
def supersedes(tmp_path):
    """Whether saying `new` in a later session retires the page that saying `old` made."""

    def drafts(text, pages):
        note = extract_note([Passage("user", text)], None)
        return draft_verbatim(folder_snapshot(tmp_path), note, pages)[0]

    def check(old, new):
        [first] = drafts(old, [])
        data = new_page({"title": first.title, "type": first.type}, first.facts[0].text)
        return any(draft.supersedes for draft in drafts(new, [parse_page("wiki/old.md", data)]))

    return check


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CACHE, "Redis didn't work out, we're back on memcached"),
        (CACHE, "scrap the Redis idea"),
        (CACHE, "we ripped out redis last week, nobody could run it"),
        (CACHE, "We decided to use Hazelcast for the cache."),
        ("We use Poetry for dependencies.", "uv has replaced Poetry"),
        ("We use npm.", "we use pnpm here"),
        ("We decided to host on Heroku.", "We decided to host on Fly.io."),
        ("Don't use pip install, we use uv in this repo.", "We're switching from uv to poetry."),
        ("We ruled out Kafka, too much ops work.", "We decided to use Kafka for events."),
        ("Never deploy on Fridays.", "Friday deploys are fine now, we have auto rollback"),
        ("Always squash commits before merging.", "we don't squash commits any more"),
        (UPLOADS, "we raised the upload limit to 50 MB"),
        (UPLOADS, "Uploads must be under 50 MB."),
    ],
)
def test_a_reversal_supersedes(supersedes, old, new):
    assert supersedes(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CACHE, "Should we drop Redis?"),
        (CACHE, "Redis is out of memory"),
        (CACHE, "redis is dead. restart it"),
        (CACHE, "the cache is empty now"),
        (CACHE, "use a dict instead of Redis in this test"),
        (CACHE, "We use fakeredis for the cache in tests."),
        (CACHE, "We're going with Memcached for the cache too."),
        ("Never use Redis for billing.", CACHE),
        ("We use Postgres.", "We use Redis."),
        ("We use React for the frontend.", "We use Tailwind for the frontend."),
        ("We use Celery for background jobs.", "We use Docker for background jobs."),
        ("We use Stripe for payments.", "We use idempotency keys for payments."),
        ("Always run ESLint before a commit.", "Always run Prettier before a commit."),
        ("Never deploy on Fridays.", "the Friday deploy is fine now"),
        (UPLOADS, "Avatar uploads must be under 2 MB."),
        (UPLOADS, "the upload is 30 MB now"),
    ],
)
def test_a_look_alike_does_not(supersedes, old, new):
    assert not supersedes(old, new)
