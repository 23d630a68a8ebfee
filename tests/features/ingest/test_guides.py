import json

import pytest

from kbgit.features.freshness.states import page_states
from kbgit.features.ingest.pipeline import ingest
from kbgit.features.ingest.repository.guide_text import sections_of
from kbgit.wiki.source import Source
from tests.support import repository_model
from tests.support.vaults import commit_code, write_files

README = """# Fetchy

Calls to `fetch` give up after 30 seconds unless you pass a timeout.

## Proxies

To route traffic through a proxy, set FETCHY_PROXY. See [the notes](docs/gone.md) and [[x]].

```sh
# not a heading
export FETCHY_PROXY=socks5://localhost:1080
```
"""
CLIENT = "def fetch(url, headers: dict[str, str] = {}, timeout: int = 30):\n    return get(url)\n"
FILES = {
    "README.md": README,
    "pyproject.toml": '[project]\nname = "fetchy"\n',
    "fetchy/client.py": CLIENT,
    "fetchy/proxy.py": "def tunnel(address):\n    return address\n",
}


@pytest.fixture
def library(ws, project):
    commit_code(project, FILES)
    return Source.repo(project)


@pytest.fixture
def use_model(monkeypatch, tmp_path):
    def use(fault=""):
        for name, value in repository_model.environment(tmp_path / "log", fault).items():
            monkeypatch.setenv(name, value)

    return use


def page_with(ws, page_type, text):
    [page] = [page for page in ws.head().pages() if page.type == page_type and text in page.body]
    return page


def test_the_readme_answers_a_question_and_stays_out_of_the_brief(ws, library, kb):
    ingest(ws, library)
    assert "set FETCHY_PROXY" in kb("ask", "How do I route traffic through a proxy?").out
    section = page_with(ws, "concept", "# not a heading\nexport FETCHY_PROXY=")
    assert "See the notes and x." in section.body
    assert "[[fetchy-proxy-py]]" in section.body
    assert kb("lint", "--json").json["findings"] == []
    assert "Proxies" not in kb("context").out


def test_a_default_that_changes_under_the_readme_flags_its_pages(ws, project, library, use_model):
    use_model()
    ingest(ws, library)
    assert page_with(ws, "heuristic", "30 seconds").refs == ("fetchy/client.py#fetch",)
    commit_code(project, {"fetchy/client.py": CLIENT.replace("30", "5")})
    ingest(ws, library)
    for page in (page_with(ws, kind, "30 seconds") for kind in ("heuristic", "concept")):
        assert "`fetch timeout` was `30` and is now `5`" in page.body
        assert page_states(ws, [page])[page.path] not in ("fresh", "unanchored")
    assert ingest(ws, library).commit is None
    commit_code(project, {"README.md": README.replace("30", "5")})
    ingest(ws, library)
    assert set(page_states(ws, ws.head().pages()).values()) <= {"fresh", "unanchored"}
    assert not any("Out of date" in page.text for page in ws.head().pages())


def test_another_projects_guide_is_flagged_too(ws, tmp_path):
    for client in (CLIENT, CLIENT.replace("30", "5")):
        write_files(tmp_path / "lib", {**FILES, "fetchy/client.py": client})
        ingest(ws, Source.repo(tmp_path / "lib"))
    assert page_with(ws, "concept", "30 seconds").summary.startswith("Out of date?")


def test_a_workflow_of_one_step_is_kept_and_linked(ws, project, library, use_model):
    commit_code(project, {"README.md": "# Tunnels\n\nCall `tunnel` with the address to reach.\n"})
    use_model()
    ingest(ws, library)
    assert "[[fetchy-proxy-py]]" in page_with(ws, "workflow", "Call `tunnel`").body


def test_refused_claims_are_listed(ws, library, use_model, kb):
    use_model("invent")
    ingest(ws, library)
    assert "It mines bitcoin." in kb("sources", "--refused").out


def test_restructured_text_gets_headings_and_fences():
    text = (
        "=====\nUsage\n=====\n\nCall :func:`~a.run`::\n\n  # first\n  run()\n\nMore\n~~~~\n\nEnd.\n"
    )
    assert [(s.heading, s.text) for s in sections_of("a.rst", text)] == [
        ("Usage", "Call `a.run`:\n\n````\n# first\nrun()\n````"),
        ("More", "End."),
    ]


def test_a_link_by_reference_keeps_its_words():
    [section] = sections_of("a.md", "Read [the rules][r] first.\n\n[r]: rules.md\n")
    assert section.text.startswith("Read the rules first.")


def test_manifests_and_signatures_are_whole_and_right(ws, project):
    parameters = ", ".join(f"option_number_{n}: int = {n}" for n in range(20))
    package = {"name": "root", "packageManager": "pnpm@9.1.0+sha1.ab", "scripts": {"test": "ava"}}
    files = {
        "package.json": json.dumps(package),
        "web/package.json": '{"scripts": {"dev": "vite"}}',
        "Makefile": "X := 1\nship: test\n\t@build \\\n\t  --all\n\n\tsign `id`\n\t-upload",
        "py/pyproject.toml": '[project.optional-dependencies]\nsocks = ["pysocks"]\ndev = ["ruff"]',
        "wide.py": f"def configure({parameters}):\n    return 1\n",
    }
    commit_code(project, files)
    ingest(ws, Source.repo(project))
    wiki = "\n".join(page.text for page in ws.head().pages())
    assert f"Overview of {project.name}" in wiki
    assert "`pnpm run test` runs `ava`" in wiki
    assert "`pnpm run dev` runs `vite`" in wiki
    assert "runs `make test`, then `build --all`, then `` sign `id` ``, then `upload`" in wiki
    assert "- `socks` adds `pysocks`.\n\n## For development\n\n- `ruff`\n" in wiki
    assert parameters in wiki
