import pytest

from kbgit.features.compile.language.sameness import same_claim


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("We decided to use Postgres for billing.", "Let's use Postgres for billing"),
        ("Use pnpm for installs because it is fast.", "Remember, always use pnpm for installs."),
        ("Use pnpm for installs, not npm.", "Use pnpm for installs."),
        ("Never commit generated files.", "Don't commit generated files!"),
        ("缓存必须设置过期时间。", "缓存必须设置过期时间"),
    ],
)
def test_the_same_claim_in_other_words(one, other):
    assert same_claim(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "Use Postgres for the monthly billing report job.",
            "Use MySQL for the monthly billing report job.",
        ),
        ("Always commit the lock file.", "Never commit the lock file."),
        ("Run lint before the tests.", "Run the tests before lint."),
        ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
        ("Use SQLite instead of Redis for the cache.", "Use Redis for the cache."),
        ("Retry uploads 3 times.", "Retry uploads 5 times."),
        ("Use Redis.", "Use Redis for billing reports in staging."),
        ("Write the parser in C++.", "Write the parser in C#."),
    ],
)
def test_claims_that_only_look_alike(one, other):
    assert not same_claim(one, other)
