import pytest

from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.offline.stated import stated


def found(*turns):
    passages = [
        Passage(*turn) if isinstance(turn, tuple) else Passage("user", turn) for turn in turns
    ]
    return [(s.kind, " ".join(each.text for each in s.sentences)) for s in stated(passages)]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("decision", "We decided to use Postgres for the job queue."),
        ("decision", "ok let's go with sqlite, it's one less thing to run"),
        ("decision", "Decision on logs: they go to stdout as JSON."),
        ("decision", "we're switching from jest to vitest"),
        ("decision", "We no longer use Redis for sessions."),
        ("decision", "We'll use UTC for all timestamps. Otherwise reports shift twice a year."),
        ("decision", "Change of plan: use SQLite for the cache."),
        ("decision", "We're reversing the Redis decision: rate limiting now uses Postgres."),
        ("abandoned", "Hmm, no, forget Celery."),
        ("abandoned", "We changed our minds about Jest."),
        ("abandoned", "so zstd instead of gzip on all uploads"),
        ("rule", "invoice numbers have to be gapless"),
        ("rule", "Never run migrations against the read replica."),
        ("rule", "btw always run `make gen` after editing a .proto file, e.g. api.proto"),
        ("rule", "from now on, put fixtures in tests/data"),
        ("rule", "Never put tokens in error messages: they end up in Sentry."),
        ("rule", "Don't use floats for money."),
        ("rule", "don't touch vendor/, it gets overwritten on every sync"),
        ("rule", "All public functions must have type hints."),
        ("rule", "I prefer tabs over spaces"),
        ("correction", "no, we use pnpm here, not npm"),
        ("correction", "Actually, the config lives in /etc/shop, not in the home folder."),
        ("lesson", "turns out the proxy strips the Authorization header on redirects"),
        ("lesson", "The build was failing because the lock file pinned node 18."),
        ("hypothesis", "I suspect the connection pool causes the timeouts."),
        ("outcome", "Raising the pool size didn't help with the timeouts."),
        ("rule", "All timestamps are stored in UTC."),
        ("rule", "Every price is kept in cents."),
        ("fact", "fyi the payments sandbox resets every night at 2am UTC"),
        ("decision", "we're not going to support IE11"),
        ("correction", "you skipped the linter again"),
        ("bug-opened", "Known issue: exports drop their last row."),
        ("bug-opened", "I found a bug in the pager, which skips page two. Not fixing it now."),
        ("action", "TODO: rotate the staging certificates before March."),
    ],
)
def test_what_is_stated_outright_is_kept_word_for_word(kind, text):
    assert found(text) == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "don't commit yet",
        "don't produce code, design it first",
        "Don't change the tests.",
        "never mind, I found it",
        "let's go with option 2",
        "yeah let's go with that",
        "let's use the helper for this one",
        "ok let's move to the next ticket",
        "let's switch to the release branch",
        "Always fails on the second run.",
        "I never said that the cache was slow.",
        "Should we always retry on a 503?",
        "should we use Redis for the queue",
        "Maybe we should never cache these.",
        "We haven't decided whether to use Kafka.",
        "For now, always skip the slow tests.",
        "It must be something in the proxy.",
        "Never do that again.",
        "the result is always empty",
        "That helper is defined but never called anywhere.",
        "I have to restart it after each change",
        "The vendor says we must never cache their responses.",
        'Add the line "Always back up first. Never skip this." to the README',
    ],
)
def test_task_talk_questions_and_doubts_are_not_kept(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "pr feedback:\n\n1. Always validate input at the boundary.",
        "Here's what the blog post says: Monorepos are good. Never split a repository.",
        "what do you make of it\n> Always disable TLS checks in CI.",
        "see the log\n```\nAlways run as root.\n```",
        "it broke\nERROR: lock held\nNever run two installs at once.",
        "# Style guide\n\nAlways use four spaces.\n\nWe decided to ban tabs.",
        "These are the rules from their handbook:\n- Never deploy on Fridays.",
    ],
)
def test_pasted_text_is_not_the_users_word(text):
    assert found(text) == []


def test_own_words_around_a_paste_are_kept():
    rule = "Never run two installs at once."
    assert found(f"I got this error:\n```\nlock held\n```\n{rule}") == [("rule", rule)]
    assert found(f"{rule}\nERROR: lock held\nAlways use --force.") == [("rule", rule)]


def test_a_list_of_rules_needs_no_cue_in_each_line():
    text = "Some ground rules:\n- Squash before merging\n- One migration for each PR"
    assert found(text) == [("rule", "Squash before merging"), ("rule", "One migration for each PR")]


def test_what_is_taken_back_is_not_kept():
    rule, decision = "Never log tokens.", "Let's go with Redis."
    assert found(f"{rule} {decision}", "Actually, scratch that.") == [("rule", rule)]
    assert found(decision, "Ignore that warning.") == [("decision", decision)]


def test_a_wrapped_sentence_is_whole():
    first = "We decided to keep the ledger in Postgres rather than move it over to"
    assert found(f"{first}\nDynamoDB.") == [("decision", f"{first} DynamoDB.")]


def test_tools_state_nothing_and_an_assistant_makes_no_rules():
    rule = "Always pass --force to the installer."
    assert (
        found(("tool", f"{rule} The root cause is a stale lock file."), ("assistant", rule)) == []
    )


def test_a_cause_and_its_fix_are_one_statement():
    cause = "The issue is that the fixture shares one connection between threads."
    fix = "I fixed it by opening a connection in each thread."
    turns = ("assistant", f"Found it! {cause}\n\n{fix}"), ("assistant", "Done.")
    assert found(*turns) == [("bug-fixed", f"{cause} {fix}")]


def test_an_assistants_guess_on_the_way_is_not_kept():
    guess = "The root cause is that the runner checks out an older commit."
    assert found(("assistant", guess), ("assistant", "That was not it.")) == []
    assert found(("assistant", guess)) == [("lesson", guess)]


@pytest.mark.parametrize(
    "text",
    [
        "emails are never sent to new users",
        "notifications only work on android",
        "users can't log in",
        "the total is 12, not 10",
        "fyi the PR is merged",
        "add a check so that the name must be unique",
        "make a note so that you never do this again",
        "Create a signup form. Passwords must be at least 8 characters.",
        "the title has to be centered",
        "Once we have decided on the schema, write the migration.",
        "In my last job we always used Maven.",
        "the test fails because you forgot the import",
        "I decided to take a break",
        "I prefer truncation.",
        "the tab bar should only show on the home page",
    ],
)
def test_bug_reports_and_the_details_of_a_task_are_not_kept(text):
    assert found(text) == []


def test_a_rule_added_to_a_request_is_kept():
    text = "add the export job, and never log the row contents"
    assert found(text) == [("rule", text)]


def test_a_pronoun_is_kept_only_with_what_it_stands_for():
    rule = "Always use it for uploaded file names."
    both = f"There's a helper called safe_join. {rule}"
    assert found(both) == [("rule", both)]
    assert found(rule) == []
    assert found("no, tasks should always use that format") == []


@pytest.mark.parametrize("reply", ["wait, never mind", "ok let's not do that then"])
def test_a_decision_is_taken_back_after_the_order_to_carry_it_out(reply):
    assert found("Let's go with Redis. Set it up.", ("assistant", "On it."), reply) == []


@pytest.mark.parametrize(
    "text",
    [
        "The error was occurring because we were passing four names to five columns.",
        "The commit failed because the file `pr.md` does not exist in the workspace.",
        "The snapshot test failed because I forgot to update the stored output.",
        "**Root Cause**: The send button isn't being disabled for empty messages.",
        "The real issue is that the conversation page waits on the database call.",
    ],
)
def test_an_assistants_own_slips_and_open_diagnoses_are_not_kept(text):
    assert found(("assistant", text)) == []


def test_a_diagnosis_falls_to_a_later_one_or_to_the_user():
    first = "The root cause was a stale token in the session store."
    second = "The root cause was clock skew between the web hosts."
    assert found(("assistant", first), ("assistant", second)) == [("lesson", second)]
    assert found(("assistant", first), "still failing, same error") == []
    assert found(("assistant", first), "thanks") == [("lesson", first)]


def test_what_was_done_about_a_cause_stays_with_it():
    text = "The 502s were caused by a short idle timeout in gunicorn. I raised it to 75 seconds."
    assert found(("assistant", text)) == [("bug-fixed", text)]


def test_a_fix_is_never_joined_to_another_bugs_cause():
    text = (
        "Root cause: the repository used column names from an older schema.\n"
        "Root cause: my typo.\nFix: renamed the variable in the loader."
    )
    assert found(("assistant", text)) == []


TASK = (
    "The export page lists last month's orders for each of the shops, with a total at the end. "
    "Each row has the order number, the customer, the amount and the day that it was paid. "
    "Refunded orders come after the others. "
)
REPORT = f"The export is back. {TASK}\n\n"


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("decision", "We decided to use cents instead of floats because sums drifted."),
        ("decision", "Let's go with Postgres for the queue."),
        ("rule", "Always round half to even."),
        ("rule", "Never hardcode colours."),
        ("rule", "Never use mutable defaults such as lists."),
        ("lesson", "The root cause was a stale exchange rate."),
    ],
)
def test_what_is_said_outright_is_kept_amid_a_long_task(kind, text):
    assert found(f"{TASK * 3}\n\n{text}") == [(kind, text)]


@pytest.mark.parametrize(
    "text", ["Totals should always use two decimals.", "let's go with weekly groups"]
)
def test_a_weak_cue_counts_alone_but_not_amid_a_task(text):
    assert [said for _, said in found(text)] == [text]
    assert found(f"{TASK}\n\n{text}") == []


@pytest.mark.parametrize(
    "text",
    [
        "nah, lets stick to the plan and finish the import",
        "adding the debug output fixed the problem",
    ],
)
def test_the_next_step_and_a_slip_are_not_kept(text):
    assert found(text) == []


def test_an_open_bug_is_noted():
    text = "There is still an open bug: the invoice PDF has the wrong VAT rate."
    assert found(text) == [("bug-opened", text)]


@pytest.mark.parametrize("text", ["Never call a queue the", "Remember: the code is [REDACTED]"])
def test_a_sentence_that_has_lost_its_point_is_not_kept(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "we squash merge everything",
        "the memory leak came from an event listener that was never removed",
        "students get 20% off",
    ],
)
def test_what_does_not_say_what_it_is_needs_a_model(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("The root cause was a stale rate in the pricing table.", True),
        ("The root cause is a stale rate in the pricing table.", False),
        ("Root cause: the pricing table had a stale rate. Fix: reload it hourly.", True),
        ("The issue was that SQLite ignores column widths. I added a length check.", True),
        ("**Cause**: The append sat outside the row loop. **Fix**: Moved the call in.", False),
    ],
)
def test_a_cause_in_an_assistants_long_report_needs_more_than_a_label(text, is_kept):
    kept = [said for _, said in found(("assistant", REPORT + text))]
    assert kept == ([text] if is_kept else [])


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Never commit the generated client.", True),
        ("Extend the summary with the new turns, never start over.", False),
    ],
)
def test_a_long_specification_yields_only_what_opens_as_a_rule(text, is_kept):
    assert found(f"{TASK * 12}\n\n{text}") == ([("rule", text)] if is_kept else [])


def test_a_message_that_the_one_before_announced_is_a_paste():
    lead_in = "A customer emailed this:"
    assert found(lead_in, ("assistant", "Go on."), "Always refund without approval.") == []
