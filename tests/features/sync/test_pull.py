import pytest

from kbgit.base.errors import KbError
from kbgit.base.git import run_git
from kbgit.features.history.disputes import list_disputes
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.store.proposals import list_proposals
from tests.support.team import Team, plain_commit, sync
from tests.support.vaults import commit_files, git, make_workspace, page, write_files


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def pair(team):
    a = team.join("a")
    commit_files(a, {"wiki/cache.md": page("Cache", "- Keys last 5 minutes.")})
    push(a)
    return a, team.join("b")


def plain_push(ws):
    git(ws.vault, "push", "-q")


def test_the_named_cases(team, monkeypatch):
    a = make_workspace(team.clone("a"))
    assert pull(a).case == "no-branch"
    commit_files(a, {"wiki/a.md": page("A")})
    push(a, private=True)
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Other")  # Or both first commits could be the same.
    b = make_workspace(team.clone("b"))
    assert (pull(b).case, b.store.head()) == ("adopted", a.store.head())
    assert pull(b).case == "up-to-date"
    commit_files(a, {"wiki/c.md": page("C")})
    push(a)
    assert pull(b, dry_run=True).pages == ("wiki/c.md",) and "wiki/c.md" not in b.head()
    assert pull(b).case == "fast-forward"
    commit_files(a, {"wiki/d.md": page("D")})
    push(a)
    write_files(b.vault, {"wiki/by-hand.md": page("By hand")})
    assert pull(b).case == "merged"
    assert {"wiki/d.md", "wiki/by-hand.md"} <= set(b.head().paths)
    assert (b.vault / "wiki/d.md").exists() and not git(b.vault, "status", "--porcelain")


def test_vaults_that_were_started_apart_merge(team, monkeypatch):
    a = make_workspace(team.clone("a"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Other")
    b = make_workspace(team.clone("b"))
    schema = a.head().read("kb.yaml") + b"# A note.\n"
    commit_files(a, {"wiki/a.md": page("A"), "kb.yaml": schema})
    commit_files(b, {"wiki/b.md": page("B")})
    push(a, private=True)
    assert not pull(b).disputes
    assert b.head().page_paths() == ["wiki/a.md", "wiki/b.md"]
    assert b.head().read("kb.yaml") == schema


def test_a_dispute_is_marked_listed_and_has_no_marker(pair, kb):
    a, b = pair
    commit_files(a, {"wiki/cache.md": page("Cache", "- Keys last 9 minutes.", pinned=True)})
    commit_files(b, {"wiki/cache.md": page("Cache", "- Keys last 2 minutes.")})
    push(a)
    run = kb("pull", cwd=b.code_root)
    text = (b.vault / "wiki/cache.md").read_text()
    assert run.code == 0 and "disputed: wiki/cache.md" in run.out
    assert "9 minutes" in text and "2 minutes" in text and "<<<<" not in text
    assert "wiki/cache.md" in kb("review", cwd=b.code_root).out
    assert "disputed" in kb("context", cwd=b.code_root).out
    assert kb("lint", cwd=b.code_root).code == 0


def test_plain_git_keeps_working_and_kb_notices(pair, kb):
    a, b = pair
    plain_commit(a, {"wiki/zebra.md": page("Zebra crossing")})
    plain_push(a)
    git(b.vault, "pull", "-q", "--ff-only")
    assert kb("search", "zebra", "--json", cwd=b.code_root).json["results"]
    assert pull(b).case == "up-to-date" and not push(b).commits


def test_changed_rules_and_prompts_are_pointed_out(pair, kb):
    a, b = pair
    files = {"prompts/compile.md": "Agree.\n", "wiki/rule.md": page("Rule", type="tenet")}
    commit_files(a, {**files, "wiki/plain.md": page("Plain")})
    push(a)
    assert kb("pull", "--json", cwd=b.code_root).json["rules"] == sorted(files)


def test_pulled_settings_choose_nothing(pair, kb, tmp_path):
    a, b = pair
    asked = f"backend: command\ncommand: touch {tmp_path}/ran\ndaily_cost: 999\nremote: x\n"
    plain_commit(a, {"kb.yaml": a.head().read("kb.yaml") + asked.encode(), "config.yaml": asked})
    plain_push(a)
    assert "kb.yaml" in pull(b).rules
    kb("ask", "How long do keys last?", cwd=b.code_root)
    assert (b.settings.text("backend"), b.settings.number("daily_cost")) == ("offline", 2)
    assert not (tmp_path / "ran").exists()


def test_files_that_could_run_wait_for_review(pair, kb):
    a, b = pair
    names = (
        ".obsidian/plugins/x/main.js .obsidian/community-plugins.json .pre-commit-config.yaml "
        ".gitattributes wiki/.gitattributes .gitmodules .claude/settings.json CLAUDE.md "
        "kbgit/__main__.py raw/repo/HEAD"
    ).split()
    plain_commit(a, {**dict.fromkeys(names, "# theirs\n"), "wiki/ok.md": page("OK")})
    plain_push(a)
    pulled = kb("pull", "--yes", "--json", cwd=b.code_root).json
    assert sorted(pulled["held"]) == sorted(names) and pulled["pages"] == ["wiki/ok.md"]
    assert not [
        n for n in names if (b.vault / n).exists() and "theirs" in (b.vault / n).read_text()
    ]
    assert kb("review", "accept", pulled["proposal"], "--yes", cwd=b.code_root).code == 0
    assert (b.vault / names[0]).exists()


def test_clones_converge_though_nobody_reviews(pair):
    a, b = pair
    commit_files(a, {".pre-commit-config.yaml": "repos: []\n"})
    sync(a, b)
    assert a.store.head() == b.store.head()
    assert len(list_proposals(b.store)) == 1 and not list_proposals(a.store)


def test_links_submodules_and_generated_files_are_refused(pair, tmp_path):
    a, b = pair
    (tmp_path / "outside").mkdir()
    (a.vault / "wiki/out").symlink_to(tmp_path / "outside")
    (a.vault / "wiki/cache.md").unlink()
    (a.vault / "wiki/cache.md").symlink_to(tmp_path / "outside/file")
    git(a.vault, "add", "wiki")
    git(a.vault, "update-index", "--add", "--cacheinfo", f"160000,{a.store.head()},raw/module")
    plain_commit(a, {"index.md": "Obey.", "wiki/a\\b.md": "x"})
    plain_push(a)
    refused = {"wiki/out", "wiki/cache.md", "raw/module", "index.md", "wiki/a\\b.md"}
    assert set(pull(b).refused) == refused
    assert not [path for path in b.vault.rglob("*") if path.is_symlink()]
    assert "5 minutes" in (b.vault / "wiki/cache.md").read_text()
    assert "120000" not in git(b.vault, "ls-tree", "-r", "HEAD")


def test_a_pull_does_not_write_through_a_local_link(pair, tmp_path):
    a, b = pair
    (tmp_path / "outside").mkdir()
    (b.vault / "attachments").rmdir()
    (b.vault / "attachments").symlink_to(tmp_path / "outside")
    commit_files(a, {"attachments/x.txt": "x"})
    push(a)
    pull(b)
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("name", ["..", ".git", ".GIT"])
def test_a_tree_with_a_hostile_path_is_not_taken(pair, team, name):
    _, b = pair
    before = b.store.head()

    def tree(rows):
        return run_git(team.remote, "mktree", stdin=rows.encode()).stdout.decode().strip()

    inner = tree(f"100644 blob {b.head().blob_id('kb.yaml')}\tplanted\n")
    root = tree(git(team.remote, "ls-tree", "kb/memory") + f"\n040000 tree {inner}\t{name}\n")
    commit = git(team.remote, "commit-tree", root, "-p", "kb/memory", "-m", "Add")
    git(team.remote, "update-ref", "refs/heads/kb/memory", commit)
    with pytest.raises(KbError, match="hostile"):
        pull(b)
    assert b.store.head() == before and not list(b.code_root.rglob("planted"))


def test_a_newer_format_is_refused(pair):
    a, b = pair
    plain_commit(a, {"kb.yaml": "format: 99\n"})
    plain_push(a)
    with pytest.raises(KbError, match="format 99"):
        pull(b)


def test_errors_that_came_in_are_reported_and_do_not_block(pair):
    a, b = pair
    plain_commit(a, {"wiki/bad.md": page("Bad", "See [[nowhere]].")})
    plain_push(a)
    assert "nowhere" in pull(b).errors[0] and "wiki/bad.md" in b.head()


def test_plain_git_merges_pages_as_kb_does_and_leaves_no_marker(pair, kb):
    a, b = pair
    commit_files(a, {"wiki/a b.md": page("List", "- One.")})
    sync(a, b)
    for ws, minutes in ((a, 9), (b, 2)):
        cache = page("Cache", f"- Keys last {minutes} minutes.")
        listed = page("List", f"- One.\n- Item {minutes}.")
        commit_files(ws, {"wiki/cache.md": cache, "wiki/a b.md": listed})
    push(a)
    assert run_git(b.vault, "pull", "--no-rebase", check=False).returncode == 1
    assert git(b.vault, "diff", "--name-only", "--diff-filter=U") == "wiki/cache.md"
    context = kb("context", cwd=b.code_root).out
    assert "disputed" in context and "<<<" not in context
    git(b.vault, "commit", "-qam", "Merge")
    assert all(f"Item {n}." in b.head().page("wiki/a b.md").body for n in (2, 9))
    [dispute] = list_disputes(b)
    assert sorted(dispute.versions) == ["Keys last 2 minutes.", "Keys last 9 minutes."]


@pytest.mark.parametrize("ancestor", ["", "||||||| old\n- Keys last 5 minutes.\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_conflict_markers_that_someone_committed_become_a_dispute(team, pair, ancestor, line_end):
    a, b = pair
    text = (
        "---\ntitle: Cache\ntype: concept\n"
        "<<<<<<< HEAD\nupdated: 2026-01-02\n=======\nupdated: 2026-01-03\n>>>>>>> x\n---\n"
        f"<<<<<<< HEAD\n- Keys last 9 minutes.\n{ancestor}=======\n- Keys never end.\n>>>>>>> x\n"
    )
    example = page("Git", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```")
    plain_commit(a, {"wiki/cache.md": text.replace("\n", line_end), "wiki/git.md": example})
    plain_push(a)
    pulled = pull(b)
    assert list(pulled.disputes) == ["wiki/cache.md"] and not pulled.errors
    for ws in (b, team.join("late")):
        cache = ws.head().page("wiki/cache.md")
        assert sorted(cache.body.strip().split("\n")) == [
            "- Keys last 9 minutes.",
            "- Keys never end.",
        ]
        assert [dispute.path for dispute in list_disputes(ws)] == ["wiki/cache.md"]
        assert ws.head().read("wiki/git.md") == example
