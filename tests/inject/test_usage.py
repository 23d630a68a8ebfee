from kbgit.base.files import append_line
from kbgit.base.paths import Places
from kbgit.inject import usage


def test_totals_survive_damaged_lines_and_rotation(monkeypatch):
    places = Places("vault", "abc")
    usage.record(places, usage.SHOWN, ["wiki/a.md", "wiki/b.md"], session="s\t1\n")
    append_line(places.in_state("usage.log"), "half a li")
    with monkeypatch.context() as patch:
        patch.setattr(usage, "_LARGEST_LOG", 10)
        usage.record(places, usage.OPENED, ["wiki/a.md"])
    usage.record(places, usage.SHOWN, ["wiki/a.md"])
    counts = {path: total[:2] for path, total in usage.totals(places).items()}
    assert counts == {"wiki/a.md": (2, 1), "wiki/b.md": (1, 0)}
