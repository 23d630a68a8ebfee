import pytest

from kbgit.base.errors import KbError
from kbgit.features.freshness.stale import stale
from tests.support.anchored import CHANGED, CODE, FILE, REF, anchor_page, commit_on, seen_from
from tests.support.vaults import commit_code, git


def shallow_clone(project, ws):
    git(project.parent, "clone", "-q", "--depth=1", project.as_uri(), "shallow")
    return seen_from(ws, project.with_name("shallow"))


def test_a_change_on_the_default_branch_needs_no_history(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED})
    assert [page.state for page in stale(shallow_clone(project, ws)).pages] == ["stale"]


def test_a_name_that_may_have_gone_is_not_passed(project, ws):
    commit_on(project, "2020-01-01", {"Makefile": "deploy:\n\t./up.sh\n"})
    anchor_page(ws, body="Run `make deploy`.", updated="2020-02-01")
    commit_code(project, {"Makefile": "publish:\n\t./up.sh\n"})
    other = shallow_clone(project, ws)
    with pytest.raises(KbError, match="shallow"):
        stale(other)
    git(other.code_root, "fetch", "-q", "--unshallow")
    assert [page.state for page in stale(other).pages] == ["contradicted"]
