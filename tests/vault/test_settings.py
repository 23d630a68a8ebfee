from pathlib import Path

import pytest

from kbgit.base.errors import UsageError
from kbgit.vault.settings import Settings, settings_file
from tests.support.vaults import write_files


def test_the_environment_beats_the_vault_and_that_beats_the_user(monkeypatch):
    Settings().set("backend", "anthropic")
    assert Settings("a1").text("backend") == "anthropic"
    Settings("a1").set("backend", "command")
    assert Settings("a1").text("backend") == "command"
    monkeypatch.setenv("KB_BACKEND", "offline")
    assert Settings("a1").text("backend") == "offline"


def test_comments_and_nested_keys_survive_a_change(home):
    write_files(home, {settings_file(): "# mine\ninject:\n  mode: off\n"})
    Settings().set("daily_cost", "0.5")
    assert Path(settings_file()).read_text().startswith("# mine\n")
    assert (Settings().text("inject.mode"), Settings().number("daily_cost")) == ("off", 0.5)


@pytest.mark.parametrize(
    ("key", "value"),
    [("daily_cost", "-1"), ("daily_cost", "nan"), ("backend", "x"), ("bakend", "")],
)
def test_a_bad_value_is_refused(key, value):
    with pytest.raises(UsageError):
        Settings().set(key, value)
