import pytest

from kbgit.base.git import GitError, run_git
from tests.support.vaults import git


def test_git_has_its_input_and_is_heard_after_other_work(tmp_path):
    calls = []
    done = run_git(tmp_path, "stripspace", stdin=b"a  \n", meanwhile=lambda: calls.append(1))
    assert (done.returncode, done.stdout, calls) == (0, b"a\n", [1])


def test_git_is_left_to_finish_if_the_other_work_fails(tmp_path):
    git(tmp_path, "init")
    (tmp_path / "a").write_text("a")
    with pytest.raises(ZeroDivisionError):
        run_git(tmp_path, "update-index", "--add", "--stdin", stdin=b"a\n", meanwhile=lambda: 1 / 0)
    assert run_git(tmp_path, "ls-files").stdout == b"a\n"
    assert not (tmp_path / ".git/index.lock").exists()


def test_a_git_that_hangs_is_stopped(tmp_path):
    with pytest.raises(GitError, match="no answer"):
        run_git(tmp_path, "-c", "alias.hang=!sleep 2", "hang", timeout=0.05)
