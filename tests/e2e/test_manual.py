"""The README's commands run, and the manual agrees with the code."""

import re
import shlex
from pathlib import Path

import pytest

from docs.generate import pages
from kbgit.cli.registry import COMMANDS, HIDDEN

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_readmes_commands_run_in_a_new_project(project, home, kb_process):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    lines = re.findall(r"^kb .*", "".join(blocks), re.MULTILINE)
    runs = {line.split()[1]: kb_process(*shlex.split(line, comments=True)[1:]) for line in lines}
    assert {name: run.err for name, run in runs.items() if run.code} == {}
    assert all("refresh endpoint" in runs[name].out for name in ("search", "context"))
    assert ("+1 tenet" in runs["log"].out, "-1 tenet" in runs["rollback"].out) == (True, True)
    assert not (home / ".claude/settings.json").exists()


def test_the_generated_pages_are_current():
    outdated = [path.name for path, text in pages().items() if path.read_text() != text]
    assert outdated == [], "run `python -m docs.generate`"


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_a_page_names_only_files_and_commands_that_exist(path):
    text = path.read_text()
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (path.parent / link).exists()] == []
    sections = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", prose)
    missing = [
        f"{file}#{anchor}"
        for file, anchor in sections
        if anchor not in anchors(path.parent / (file or path.name))
    ]
    assert missing == []
    assert set(re.findall(r"`kb ([a-z]+)", text)) <= {*COMMANDS, *HIDDEN}
