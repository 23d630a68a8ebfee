import pytest

from kbgit.code import current_code
from kbgit.features.freshness.stale import stale
from tests.support.anchored import anchor_page
from tests.support.vaults import commit_code

CODE = "def kept():\n    return 1\n\n\ndef edited():\n    return {}\n"
FILES = [f"src/m{number}.py" for number in range(24)]


@pytest.mark.parametrize("child_fails", [False, True])
def test_many_changed_files_are_all_judged(ws, monkeypatch, child_fails):
    commit_code(ws.code_root, {path: CODE.format(n) for n, path in enumerate(FILES)})
    anchor_page(ws, *(f"{path}#{name}" for path in FILES for name in ("kept", "edited")))
    commit_code(ws.code_root, {path: CODE.format(-n - 1) for n, path in enumerate(FILES)})
    if child_fails:
        monkeypatch.setattr(current_code, "_find_in_child", None)
    (page,) = stale(ws).pages
    found = [(ref.path, ref.symbol, ref.line, ref.commit_count) for ref in page.refs]
    assert found == [(path, "edited", 5, 1) for path in FILES]
