import pytest

from kbgit.features.compile.language.reversals import reverses

CACHE = "We decided to use Redis for the session cache."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CACHE, "We'll use SQLite instead of Redis for the session cache."),
        (CACHE, "We're switching from Redis to Memcached."),
        (CACHE, "We're moving the session cache from Redis to Postgres because ops asked."),
        (CACHE, "We no longer use Redis."),
        (CACHE, "We don't use Redis anymore."),
        (CACHE, "Change of plan: we'll use SQLite for the session cache."),
        (CACHE, "We decided to replace Redis with Valkey."),
        (CACHE, "We're dropping Redis, since nobody can run it."),
        (CACHE, "I'm reversing the decision to use Redis for sessions."),
        (CACHE, "Actually, let's go with SQLite for the session cache, not Redis."),
        ("We decided to store sessions in Redis.", "Store sessions in Postgres instead of Redis."),
        ("We decided to store sessions in Redis.", "Actually, we'll store sessions in Postgres."),
        ("Let's go with Postgres, because we need JSONB.", "We'll use MySQL rather than Postgres."),
        (CACHE, "We're reversing the Redis decision: Postgres holds them now."),
        ("We decided to use Jest.", "We changed our minds about Jest."),
        ("Let's go with Celery for background jobs.", "Hmm, no, forget Celery."),
        ("Store money as floats.", "Actually, scratch that. Store money as integer cents."),
        (
            "for the carts let's go with Redis, expiry comes for free",
            "we're moving guest carts out of Redis and into MySQL",
        ),
        ("we host on Render, it's cheap", "we're leaving Render. staging runs on AWS from today"),
        ("for the labels we're going with SVG files", "so PNG instead of SVG on all parcels"),
        ("Trials last 14 days.", "it's not 14 days any more, a trial is a month"),
        ("Always use npm.", "From now on use pnpm, not npm."),
        ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
        ("Always squash commits before merging.", "Don't squash commits before merging anymore."),
        ("Never deploy on Fridays.", "Actually, we deploy on Fridays."),
        (
            "We keep the request timeout at 30 seconds.",
            "Actually, keep the request timeout at 60 seconds.",
        ),
    ],
)
def test_a_reversal_stated_outright(old, new):
    assert reverses(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CACHE, CACHE),
        (CACHE, "We'll use SQLite instead of Redis for the job queue."),
        (CACHE, "We'll use SQLite instead of Redis for the test cache."),
        (CACHE, "Never use Redis for billing data."),
        (CACHE, "We'll use Redis for rate limits instead of Memcached."),
        (CACHE, "Actually, we'll use Celery for the job queue."),
        (CACHE, "We won't drop Redis."),
        (CACHE, "We are not switching from Redis to Valkey."),
        (CACHE, "Never drop Redis keys by hand."),
        (CACHE, "Don't forget Redis when you update the compose file."),
        (CACHE, "Replace the Redis password every month."),
        (CACHE, "Drop Redis connections after a fork."),
        ("Always run the tests in CI.", "Run the tests in Docker."),
        (CACHE, "We're moving the job queue out of Redis."),
        (CACHE, "We're moving rate limits from Redis to Postgres."),
        ("Keep backups for 14 days.", "it's not 14 days any more, a trial is a month"),
        ("Publish the package on npm.", "Use pnpm instead of npm."),
        ("Publish to npm on each tag.", "Use pnpm instead of npm."),
        ("Use pnpm instead of npm.", "Never use npm."),
        ("Never use npm.", "Use pnpm instead of npm."),
        ("We chose Postgres because Mongo lost data.", "We no longer use Mongo."),
        ("Always run the tests before pushing.", "Never run the migrations before pushing."),
        ("We support Python 3.10.", "We support Python 3.12."),
        ("Retry uploads 3 times.", "Actually, retry downloads 5 times."),
    ],
)
def test_a_neighbouring_decision_reverses_nothing(old, new):
    assert not reverses(new, old)
