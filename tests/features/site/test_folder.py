"""Where the site goes, and what it leaves alone."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from kbgit.features.site.folder import MANIFEST
from tests.support.sites import furnish
from tests.support.vaults import commit_files, git, page, write_files


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_default_leaves_both_repositories_clean(ws, kb, project):
    commit_files(ws, {"wiki/a.md": page("A")})
    before = git(ws.vault, "status", "--porcelain", "--ignored"), ws.store.head()
    site = kb("view", "--no-open", "--json", "--yes").json
    assert Path(site["index"]).is_file() and (site["pages"], site["sources"]) == (1, False)
    assert git(project, "status", "--porcelain") == ""
    assert (git(ws.vault, "status", "--porcelain", "--ignored"), ws.store.head()) == before


def test_forget_erases_the_default_site(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "The dugong plan.")})
    index = Path(kb("view", "--no-open", "--json").json["index"])
    assert kb("forget", "wiki/a.md", "--yes").code == 0
    assert not index.exists()


@pytest.mark.parametrize("out", ["", "docs", "docs/index.html", "docs/index.html/x", ".kb/site"])
def test_a_folder_that_is_not_a_site_is_refused(ws, kb, project, out):
    write_files(project, {"docs/index.html": "mine"})
    before = listing(project)
    done = kb("view", "--no-open", "--yes", "--out", project / out)
    assert done.code == 2 and "--out" in done.err
    assert listing(project) == before


def test_writing_again_touches_only_its_own_files(ws, kb, tmp_path):
    out = tmp_path / "out"
    commit_files(ws, {"wiki/a.md": page("A", "![[x.png]]"), "attachments/x.png": b"\x89PNG\r\n\0"})
    assert kb("view", "--no-open", "--out", out).code == 0
    (image,) = (out / "files").iterdir()
    mine = {"CNAME": "example.com", "data/mine.js": "1", "../outside.js": "2"}
    write_files(out, mine)
    with open(out / MANIFEST, "a") as manifest:
        manifest.write("CNAME\n../outside.js\ndata/../../outside.js\n")
    commit_files(ws, {"wiki/a.md": page("A")})
    assert kb("view", "--no-open", "--out", out).code == 0
    assert not image.exists() and {name: (out / name).read_text() for name in mine} == mine


def test_a_link_in_the_site_is_not_written_through(ws, kb, tmp_path):
    out = tmp_path / "out"
    kb("view", "--no-open", "--out", out)
    (out / "data").rename(tmp_path / "elsewhere")
    (out / "data").symlink_to(tmp_path / "elsewhere")
    write_files(tmp_path, {"elsewhere/index.js": "mine"})
    assert kb("view", "--no-open", "--out", out).code == 2
    assert (tmp_path / "elsewhere/index.js").read_text() == "mine"


def test_the_browser_is_opened_unless_told_not_to(ws, kb_process, tmp_path):
    browser, asked = tmp_path / "browser", tmp_path / "asked"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{asked}"\necho chatter\n')
    browser.chmod(0o755)
    kb_process("view", "--no-open", env={"BROWSER": str(browser)})
    assert not asked.exists()
    site = kb_process("view", "--json", env={"BROWSER": str(browser)}).json
    assert asked.read_text() == Path(site["index"]).as_uri()


def test_the_manuals_workflow_writes_a_site(ws, project, tmp_path):
    furnish(ws)
    git(project, "fetch", "-q", str(ws.vault), "kb/memory:kb/memory")
    git(tmp_path, "clone", "-q", str(project), "runner")
    manual = (Path(__file__).parents[3] / "docs/view.md").read_text(encoding="utf-8")
    steps = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])["jobs"]["site"]["steps"]
    script = next(step["run"] for step in steps if "kb view" in step.get("run", ""))
    env = {**os.environ, "RUNNER_TEMP": str(tmp_path)}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path / "runner", env=env, check=True)
    assert '"state":"stale"' in (tmp_path / "site/data/index.js").read_text(encoding="utf-8")
