import pytest

from kbgit.features.disputes.outright import outright_contradiction
from kbgit.wiki.memo import Memo, write_memo
from kbgit.wiki.page import parse_page
from kbgit.wiki.snapshot import memory_snapshot
from kbgit.wiki.triggers import same_scope


def remembered(text):
    title, _, body = text.rpartition(" | ")
    return parse_page(*write_memo(memory_snapshot({}), Memo(body, title)))


def clash(one, other):
    pages = remembered(one), remembered(other)
    forward, backward = outright_contradiction(*pages), outright_contradiction(*pages[::-1])
    assert bool(forward) == bool(backward)
    return bool(forward)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always squash.", "Never squash."),
        ("Always squash commits before merging.", "Don't squash commits; we bisect a lot."),
        ("Merge policy | Always rebase branches.", "History | Never rebase branches."),
        ("Telemetry is on by default.", "Telemetry is off unless settings enable it."),
        ("Code review is required.", "Code review is optional."),
        ("The importer retries failed rows.", "The importer does not retry failed rows."),
        ("The upload limit is 10 MB.", "The upload limit is 50 MB."),
        ("Use npm for installs.", "Use pnpm for installs."),
        ("We use Postgres for the job queue.", "We use SQS for the job queue."),
    ],
)
def test_plain_opposites_contradict(one, other):
    assert clash(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always squash commits.", "Never squash release commits."),
        ("Always run migrations on staging.", "Never run migrations on production."),
        ("Always merge main into features.", "Never merge features into main."),
        ("Always retry.", "Never retry when the card is declined."),
        ("Never push before the tests.", "Always push after the tests."),
        ("Telemetry is off.", "Telemetry is not enabled."),
        ("Telemetry is on in staging.", "Telemetry is off in production."),
        ("Billing | The timeout is 30 seconds.", "Search | The timeout is 60 seconds."),
        ("Billing retries | Always retry.", "Search retries | Never retry."),
        ("Fact number 1 about caches.", "Fact number 2 about caches."),
        ("Use Redis for the cache.", "Use Postgres for orders."),
        ("Use pnpm instead of npm.", "Never use npm."),
        ("Use tool1 for the importer.", "Use tool2 for the importer."),
    ],
)
def test_what_can_hold_together_does_not(one, other):
    assert not clash(one, other)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ([], [], True),
        (["services/pay/**"], ["/services/pay/"], True),
        (["./pay/**/*", "docs"], ["pay"], True),
        (["services/pay/**"], ["services/web/**"], False),
        (["services/pay/**"], ["services/**"], False),
        (["services/pay/**"], [], False),
        (["pay", "!tests"], ["web", "!tests"], False),
    ],
)
def test_scopes(one, other, is_same):
    assert same_scope(one, other) == same_scope(other, one) == is_same
