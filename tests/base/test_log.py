"""The log: what reaches it, what never does, and how large it grows."""

from pathlib import Path

from kbgit import worker
from kbgit.base.log import LARGEST_LOG, log_path, write_log
from tests.support import hooks

PASSWORD = "s3cr3t" + "Zq81xLm0"


def fail(*args, **options):
    raise RuntimeError(f"postgres://app:{PASSWORD}@db/app <private>{'sal' + 'ary'}</private>")


def logged():
    return Path(log_path()).read_text()


def test_a_worker_failure_is_logged_masked_and_then_forgotten(ws, kb, project, monkeypatch):
    monkeypatch.setattr(worker, "compile_sources", fail)
    monkeypatch.setattr(worker.schedule, "compile_is_due", lambda ws: True)
    worker.run_worker(None, project)
    assert "Traceback" in logged() and "RuntimeError: postgres://" in logged()
    assert PASSWORD not in logged() and "salary" not in logged()
    assert log_path() in kb("doctor").out

    kb("remember", "The launch is on Tuesday", "--title", "Launch")
    assert kb("forget", "launch", "--yes").code == 0
    assert not Path(log_path()).exists()


def test_a_hook_logs_where_it_failed_but_not_the_message(project, monkeypatch):
    monkeypatch.setattr("kbgit.base.paths.find_checkout", fail)
    assert hooks.prompt("anything") == ""
    assert "in fail" in logged() and logged().endswith("RuntimeError\n")
    assert PASSWORD not in logged()


def test_the_debug_switch(ws, kb, monkeypatch):
    hooks.prompt("my own words")
    assert not Path(log_path()).exists() and "Traceback" not in kb("show", "nothing").err
    monkeypatch.setenv("KB_DEBUG", "1")
    hooks.prompt("my own words")
    assert "claude sent UserPromptSubmit" in logged() and "own words" not in logged()
    assert "Traceback" in kb("show", "nothing").err


def test_the_log_is_bounded_and_keeps_the_newest():
    for number in range(200):
        write_log("test", "x" * 100_000 + f" entry {number}")
    sizes = [path.stat().st_size for path in Path(log_path()).parent.iterdir()]
    assert len(sizes) == 2 and max(sizes) < 1.1 * LARGEST_LOG
    assert logged().endswith("entry 199\n")


def test_a_log_that_cannot_be_written_fails_nothing():
    Path(log_path()).mkdir(parents=True)
    assert write_log("test", "text") is False
