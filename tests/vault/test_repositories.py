"""Two repositories that share one memory."""

import pytest

from kbgit.base.repositories import Mark
from kbgit.vault.repositories import present_mark
from kbgit.vault.workspace import open_workspace
from tests.support import hooks
from tests.support.compiling import add_note
from tests.support.vaults import commit_code, git, page, write_files

RULE = "Tokens are refreshed once, by `refresh_token`."
NAME = "tokens-are-refreshed-once-by-refresh-token"
CODE = "def refresh_token():\n    return 1\n"


def repository(root, files):
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    commit_code(root, files, f"Start {root.name}")
    return root


@pytest.fixture
def join(kb, tmp_path):
    """Gives a project the memory on the shared remote."""
    git(tmp_path, "init", "-q", "--bare", "memory.git")

    def run(root):
        remote = ("--remote", tmp_path / "memory.git")
        assert kb("init", "--yes", "--backend", "offline", *remote, cwd=root).code == 0
        return root

    return run


@pytest.fixture
def api(kb, tmp_path, join):
    root = join(repository(tmp_path / "api", {"src/auth.py": CODE, "src/db.py": "x = 1\n"}))
    kb("remember", RULE, "--ref", "src/auth.py", "--ref", "src/db.py", cwd=root)
    kb("remember", "Never import the ORM here.", "--applies-to", "src/**", "--guard", cwd=root)
    assert kb("push", "--yes", cwd=root).code == 0
    return root


@pytest.fixture
def web(tmp_path):
    return repository(tmp_path / "web", {"src/auth.py": CODE + "y = 2\n"})


def states(kb, root):
    return [each["state"] for each in kb("stale", "--json", cwd=root).json["pages"]]


def test_a_page_is_not_judged_by_or_given_for_another_repositorys_code(kb, api, web, join):
    join(web)
    commit_code(web, {"src/auth.py": "def sign_in():\n    return 2\n"})
    assert states(kb, web) == []
    assert kb("stale", "--since", "HEAD~1", "--json", cwd=web).json["pages"] == []
    assert "stale-page" not in kb("lint", cwd=web).out
    assert kb("why", "src/auth.py", "--json", cwd=web).json["pages"] == []
    assert hooks.read(web / "src/auth.py", cwd=web) == ""
    assert NAME in hooks.read(api / "src/auth.py", cwd=api)
    for said in (
        kb("show", NAME, cwd=web).out,
        kb("search", "tokens refreshed", cwd=web).out,
        kb("search", "import ORM", cwd=web).out,
        hooks.prompt("how often are tokens refreshed by refresh_token?", cwd=web, session_id="2"),
        hooks.line_of(hooks.start(cwd=web, session_id="3"), NAME),
    ):
        assert "about the repository api, not this one" in said
    assert "about the repository api" in kb("verify", NAME, cwd=web).err


def test_the_same_words_in_another_repository_make_a_page_of_its_own(kb, api, web, join):
    before = (api / ".kb/wiki" / f"{NAME}.md").read_text()
    kb("remember", RULE, "--ref", "src/auth.py", cwd=join(web))
    add_note(open_workspace(cwd=web), 1, ("rule", f"Always remember: {RULE}"))
    assert kb("compile", cwd=web).code == 0
    assert (web / ".kb/wiki" / f"{NAME}.md").read_text() == before
    assert len(kb("why", "src/auth.py", "--json", cwd=web).json["pages"]) == 1


def test_a_note_compiled_elsewhere_keeps_its_repository(kb, api, web, join):
    ours, theirs = open_workspace(cwd=api), open_workspace(cwd=join(web))
    (mark,) = present_mark(ours.places, ours.checkout)
    add_note(theirs, 1, ("rule", "Never call `sleep` in src/auth.py."), code_repository=mark)
    kb("compile", cwd=web)
    (made,) = [each for each in theirs.head().pages("wiki/") if "sleep" in each.body]
    assert (made.repositories, made.anchors) == ((mark,), ())


@pytest.mark.parametrize("depth", [(), ("--depth", "2")])
def test_a_fork_under_another_name_is_the_same_repository(kb, api, tmp_path, join, depth):
    git(tmp_path, "clone", "-q", "--bare", "api", "my-fork.git")
    commit_code(api, {"src/db.py": "x = 2\n"})
    git(api, "push", "-q", str(tmp_path / "my-fork.git"), "main")
    git(tmp_path, "clone", "-q", *depth, (tmp_path / "my-fork.git").as_uri(), "ci")
    assert states(kb, join(tmp_path / "ci")) == ["stale"]


def test_a_shallow_clone_cannot_tell_another_repository_from_its_upstream(
    kb, api, web, tmp_path, join
):
    commit_code(web, {"more.py": "z = 1\n"})
    git(tmp_path, "clone", "-q", "--depth", "1", web.as_uri(), "ci")
    refused = kb("stale", cwd=join(tmp_path / "ci"))
    assert refused.code == 3 and "git fetch --unshallow" in refused.err
    git(tmp_path / "ci", "fetch", "-q", "--unshallow")
    assert states(kb, tmp_path / "ci") == []


def test_pages_outlive_a_rewritten_first_commit(kb, api):
    git(api, "commit", "-q", "--amend", "-m", "Begin again")
    kb("context", cwd=api)
    commit_code(api, {"src/db.py": "x = 2\n"})
    assert states(kb, api) == ["stale"]


def test_one_vault_serves_two_repositories(kb, web, tmp_path):
    api = repository(tmp_path / "api", {"src/db.py": "x = 1\n"})
    for root in (api, web):
        options = ("--backend", "offline", "--vault-path", tmp_path / "memory")
        assert kb("init", "--yes", *options, cwd=root).code == 0
    kb("remember", "The pool holds five connections.", "--ref", "src/db.py", cwd=api)
    commit_code(api, {"src/db.py": "x = 2\n"})
    assert (states(kb, api), states(kb, web)) == (["stale"], [])
    assert "about the repository api" in hooks.start(cwd=web)


def test_a_mark_is_the_same_by_any_address_and_holds_no_credential(ws, project):
    marks = set()
    for url in (
        "git@git.example:shop/api.git",
        "https://zoe:hunter2@git.example/shop/api/",
        "ssh://git@git.example/shop/api.git",
    ):
        git(project, "config", "remote.origin.url", url)
        marks.update(present_mark(ws.places, ws.checkout))
    (mark,) = marks
    assert (Mark(mark).name, Mark(mark).root) == ("api", git(project, "rev-parse", "HEAD")[:12])


def test_a_hand_written_page_is_marked_before_it_is_shared(kb, api, web, join):
    write_files(api / ".kb", {"wiki/pool.md": page("Pool", refs=["src/db.py"])})
    assert kb("push", "--yes", cwd=api).code == 0
    assert states(kb, join(web)) == []
    assert "about the repository api" in kb("show", "pool", cwd=web).out
