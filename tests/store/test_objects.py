import os
import subprocess
import sys

from dulwich.index import commit_tree
from dulwich.object_store import MemoryObjectStore
from dulwich.objects import Blob
from hypothesis import given
from hypothesis import strategies as st

from kbgit.store.objects import TreeFiles, edit_tree, tree_reader
from tests.support.vaults import git

# Git sorts a folder as if its name ended in a slash, which falls between these.
paths = st.sampled_from(["a/x", "a/y/z", "a.md", "a-b", "a0", "é.md", "B/x", "a/y.md"])
edits = st.dictionaries(paths, st.none() | st.binary(max_size=2))


@given(st.lists(edits, min_size=1, max_size=4))
def test_an_edited_tree_is_the_one_that_git_would_build(changes):
    objects, tree, files = MemoryObjectStore(), None, {}
    read = tree_reader(lambda name: objects.get_raw(name)[1])
    for change in changes:
        made = []
        tree = edit_tree(read, tree, change, made).id
        for item in made:
            objects.add_object(item)
        files = {path: data for path, data in {**files, **change}.items() if data is not None}
    blobs = {path: Blob.from_string(data).id for path, data in files.items()}
    assert tree == commit_tree(objects, [(p.encode(), b, 0o100644) for p, b in blobs.items()])
    assert dict(TreeFiles(read, tree)) == {path: blob.decode() for path, blob in blobs.items()}


def test_a_first_lookup_in_a_large_tree_finds_just_the_files():
    odd = [
        "a/x",
        "a.md",
        "a-b",
        "a0",
        "é.md",
        "\udce9.md",
        "\uf900.md",
        "zé/y",
        "z",
        "a b/100644 c",
    ]
    files = {path: os.fsencode(path) for path in (*odd, *(f"m/{n}" for n in range(100)))}
    made = []
    tree = edit_tree(tree_reader(bytes), None, files, made).id
    read = tree_reader({item.id: item.as_raw_string() for item in made}.get)
    for path, data in files.items():
        assert TreeFiles(read, tree)[path] == Blob.from_string(data).id.decode()
    for path in ("", "a", "a/", "m", "m/100", "zz", "é", "c"):
        assert path not in TreeFiles(read, tree)


def test_a_vault_that_is_open_at_exit_prints_nothing(ws):
    git(ws.vault, "repack", "-a", "-d", "-q")
    script = "import os, kbgit; os.kept = kbgit.Vault.open('.'); os.kept.remember('It holds.')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
