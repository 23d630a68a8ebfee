import pytest


def test_a_vaults_setting_wins_over_the_global_one(ws, kb):
    kb("config", "--global", "inject.mode", "lazy")
    kb("config", "set", "inject.mode", "eager")
    assert kb("config", "inject.mode").out == "eager\n"
    assert "inject.mode = eager" in kb("config").out
    kb("config", "unset", "inject.mode")
    assert kb("config", "get", "inject.mode", "--json").json["value"] == "lazy"


def test_a_dry_run_stores_nothing_but_checks_the_value(ws, kb):
    assert kb("config", "-n", "inject.mode", "lazy").code == 0
    assert kb("config", "-n", "inject.mode", "loud").code == 2
    assert kb("config", "inject.mode").out == "brief\n"


@pytest.mark.parametrize(
    "words", [["inject.mod"], ["inject.mode", "loud"], ["set"], ["a", "b", "c"]]
)
def test_mistakes_are_usage_errors(ws, kb, words):
    assert kb("config", *words).code == 2


def test_a_bad_value_in_the_file_can_be_corrected(ws, kb, home):
    kb("config", "--global", "backend", "offline")
    (home / ".config/kb/config.yaml").write_text("backend: gone\n")
    assert kb("config", "--global", "backend", "offline").code == 0


def test_without_a_vault_only_global_settings_change(kb):
    assert kb("config", "backend").out == "offline\n"
    assert "--global" in kb("config", "backend", "command").err


def test_a_choice_may_be_typed_in_any_case(ws, kb):
    assert kb("config", "inject.mode", "Lazy").out == "inject.mode = lazy\n"


def test_the_list_says_where_a_value_comes_from(ws, kb, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "tiny")
    assert "from KB_MODEL" in kb("config").out


def test_a_value_that_is_not_utf8_leaves_the_settings_readable(ws, kb):
    run = kb("config", "model", "caf\udce9")
    assert (run.code, "not UTF-8" in run.err, kb("config").code) == (2, True, 0)


def test_the_list_masks_a_password(ws, kb):
    url = "https://ann:hunter2hunter2@example.com/memory.git"
    kb("config", "remote", url)
    assert "hunter2" not in kb("config").out + kb("config", "--json").out
    assert kb("config", "remote").out.strip() == url.replace("hunter2hunter2", "[REDACTED]")
