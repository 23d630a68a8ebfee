import ast
import os
from pathlib import Path

import pytest

import kbgit
from kbgit.base import inbox, local_files
from kbgit.base.paths import cache_home, data_home
from kbgit.worker import run_worker
from tests.support.transcripts import append, user

PACKAGE = Path(kbgit.__file__).parent
FOLDERS = ("data_home", "cache_home")
# Which argument of each function names an entry of the table.
NAMING_ARGUMENT = {"in_state": 0, "in_cache": 0, "worktree_cache": 1}


def called(node):
    if not isinstance(node, ast.Call):
        return ""
    return ast.unparse(node.func).rpartition(".")[2]


def naming_arguments(tree):
    for node in ast.walk(tree):
        if called(node) in NAMING_ARGUMENT:
            yield node.args[NAMING_ARGUMENT[called(node)]]
        elif called(node) and len(node.args) > 1 and called(node.args[0]) in FOLDERS:
            yield node.args[1]


def bare_names(source):
    """Return the local files that `source` names by a string, or by a constant of its own."""
    tree = ast.parse(source)
    own = {
        ast.unparse(node.targets[0]): node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
    }
    values = (own.get(ast.unparse(argument), argument) for argument in naming_arguments(tree))
    strings = (ast.unparse(v) for v in values if isinstance(v, ast.Constant | ast.JoinedStr))
    return [text for text in strings if text != "'vaults'"]


@pytest.mark.parametrize(
    "source",
    [
        "places.in_state('new', name)",
        "_NEW = 'new'\nws.places.in_cache(_NEW)",
        "os.path.join(paths.data_home(), 'new')",
    ],
)
def test_a_bare_name_is_noticed(source):
    assert bare_names(source) == ["'new'"]


def test_no_module_names_a_local_file_by_a_string():
    found = {str(file): bare_names(file.read_text("utf-8")) for file in PACKAGE.rglob("*.py")}
    assert {file: names for file, names in found.items() if names} == {}


def test_a_run_leaves_only_files_that_the_table_has(ws, project, kb, tmp_path):
    said = user("We decided to keep app.py free of network calls because it runs offline.")
    transcript = append(tmp_path / "session.jsonl", said)
    inbox.enqueue(ws.places, "claude", "SessionEnd", str(transcript), "s", str(project))
    run_worker(None, project)
    for command in (
        ("config", "daily_calls", "5"),
        ("remember", "Widgets are painted blue.", "--ref", "app.py"),
        ("why", "app.py"),
        ("context",),
        ("dream",),
        ("view", "--json"),
    ):
        assert kb(*command).code == 0, command
    folders = {
        local_files.STATE: ws.places.state,
        local_files.CACHE: ws.places.cache,
        local_files.SHARED_STATE: data_home(),
        local_files.SHARED_CACHE: cache_home(),
    }
    left = {(name, kind) for kind, folder in folders.items() for name in os.listdir(folder)}
    known = {(name, kind) for name, (kind, _) in local_files.TABLE.items()}
    assert (local_files.DIALOGUE, local_files.STATE) in left
    assert {entry for entry in left - known if entry[0] != "vaults"} == set()


def test_a_file_that_the_table_lacks_is_taken_to_hold_text():
    assert local_files.holds("from-another-release") == local_files.TEXT
    assert local_files.holds(f"{local_files.POSITIONS}-journal") == local_files.NO_TEXT
