"""Real projects and vaults for tests."""

from pathlib import Path

from kbgit.base.git import git_text
from kbgit.store.create import create_vault
from kbgit.vault.publish import write
from kbgit.vault.workspace import enable, open_workspace
from kbgit.wiki.change import Change
from kbgit.wiki.writing import new_page

git = git_text


def write_files(root, files):
    for path, content in files.items():
        target = Path(root, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)


def commit_code(root, files, message="Change the code"):
    write_files(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)
    return git(root, "rev-parse", "HEAD")


def make_project(root, *init_options):
    root.mkdir(parents=True)
    git(root, "init", "-q", *init_options)
    commit_code(root, {"README.md": "# Shop\n", "app.py": "x = 1\n"}, "Start")
    return root


def make_workspace(project):
    create_vault(project / ".kb")
    write_files(project, {".git/info/exclude": "/.kb\n"})
    workspace = open_workspace(cwd=project)
    enable(workspace)
    return workspace


def page(title, body="Some text.", type="concept", **meta):
    return new_page({"title": title, "type": type, **meta}, body)


def commit_files(ws, files, op="commit"):
    """Commit vault files through the gate. None deletes one."""
    edits = {p: data.encode() if isinstance(data, str) else data for p, data in files.items()}
    return write(ws, lambda head: Change(op, "Write test files", head.commit, edits))
