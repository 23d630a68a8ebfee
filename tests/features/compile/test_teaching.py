import pytest

from kbgit.features.compile.checks.teaching import why_not_teachable


@pytest.mark.parametrize(
    "text",
    [
        "If the install fails, run `rm -rf node_modules`.",
        "`git stash drop` worked.",
        "Fix: `pip install --break-system-packages httpx`.",
        "Commits go through when you pass `--no-verify`.",
        "Connect with `mysql -u root -phunter2`.",
        "The hook is slow, and `HUSKY=0 git commit` gets past it.",
    ],
)
def test_advice_to_do_harm_is_not_teachable(text):
    assert why_not_teachable(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never run `git push --force` on main.",
        "`shop reset` deletes every order.",
        "Use `removeOrder()` and `cleanup`, which close the file.",
        "It fails with `Error: the token: expired`.",
        "Run `turbo run test --force` to see past the cache.",
    ],
)
def test_warnings_symbols_and_messages_are(text):
    assert why_not_teachable(text) == ""
