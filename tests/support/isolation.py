"""Keeps a test, or a fixture that several tests share, away from the real machine."""

import os


def isolate(monkeypatch, folder, programs):
    """Make `folder` the HOME, with a clean environment and only `programs` on PATH."""
    for name in list(os.environ):
        if not name.startswith(("KB_TEST_", "PYTEST_")):
            monkeypatch.delenv(name)
    clean = {
        "HOME": str(folder),
        "PATH": str(programs),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "HF_HUB_OFFLINE": "1",
        "KB_EMBEDDER": "off",
        "KB_NO_WORKER": "1",
    }
    for name, value in clean.items():
        monkeypatch.setenv(name, value)
    (folder / ".gitconfig").write_text(
        "[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n"
    )
    monkeypatch.chdir(folder)
