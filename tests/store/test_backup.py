import itertools

from dulwich.objects import Blob

from kbgit.store import backup
from tests.support.vaults import git


def test_one_large_loose_object_in_the_sample_is_enough_to_pack(ws, monkeypatch):
    blobs = (Blob.from_string(b"%d" % number) for number in itertools.count())
    blob = next(blob for blob in blobs if blob.id.startswith(b"17"))
    ws.store.build_commit([], {"a": blob.data}, "Add a")
    git(ws.vault, "tag", "kept", blob.id.decode())
    backup.keep_packed(ws.store)
    assert ws.store.loose_file(blob.id).exists()
    monkeypatch.setattr(backup, "_MOST_SAMPLED_BYTES", ws.store.loose_file(blob.id).stat().st_size)
    backup.keep_packed(ws.store)
    assert not ws.store.loose_file(blob.id).exists()
    assert git(ws.vault, "cat-file", "blob", "kept") == blob.data.decode()
