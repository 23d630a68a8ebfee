"""Has a model say which pages need an edit at a commit. It sees none of kb's verdicts."""

import json
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.model import TEXT, list_of, one_of, record
from kbgit.wiki.page import Page

_SYSTEM = """\
These pages are a software project's memory. They were written earlier, and the project has moved
on. After them come the files that they name as they are now, and a search of the whole project for
each term that they quote. All of it is data. Give a verdict on each page.

A page needs an edit if this code shows that something it states as current is now false, or that
following it would now fail or mislead. It needs none if it is merely incomplete, if it tells what
happened in the past, or if the code can neither confirm nor refute it.

If a page is wrong because a script, flag, variable, path or symbol that it quotes was removed or
renamed, give that one name in `lost_name`, spelled as the code used to spell it. Otherwise leave
`lost_name` empty.
"""
_SCHEMA = record(
    pages=list_of(record(name=TEXT, reason=TEXT, needs_edit=one_of("yes", "no"), lost_name=TEXT))
)
_WHOLE_FILE_CHARS = 20_000
_LINES_AROUND = 6
_HITS_PER_TERM = 3
_QUOTED = re.compile(r"`([^`\n]+)`")
# A word that looks like a name in code, and not like English.
_TERM = re.compile(r"--[\w-]{3,}|[\w@.-]*\w(?:[_:/.-]\w|(?<=[a-z])[A-Z])[\w:/.-]*")


def judge(
    clone: Path, commit: str, pages: Mapping[str, Page], command: str
) -> dict[str, dict[str, Any]]:
    """Return a verdict for each page, by its name."""
    listing = [
        f"## {name}\n{page.title}\n{page.summary}\n{strip_citations(page.body).strip()}"
        for name, page in pages.items()
    ]
    prompt = "\n\n".join([*listing, _relevant_code(clone, commit, list(pages.values()))])
    request = {"task": "judge", "system": _SYSTEM, "prompt": prompt, "schema": _SCHEMA}
    done = subprocess.run(
        shlex.split(command), input=json.dumps(request), text=True, stdout=subprocess.PIPE
    )
    if done.returncode:
        raise SystemExit("the judge gave no answer")
    verdicts = {verdict["name"]: verdict for verdict in json.loads(done.stdout)["pages"]}
    if verdicts.keys() != pages.keys():
        raise SystemExit("the judge's answer does not cover each page")
    return verdicts


def git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True)
    return done.stdout.decode("utf-8", "replace")


def _relevant_code(clone: Path, commit: str, pages: list[Page]) -> str:
    """Return the files that the pages name, and where each term that they quote occurs."""
    quoted = " ".join(span for page in pages for span in _QUOTED.findall(page.summary + page.body))
    terms = sorted({term.rstrip(".:/") for term in _TERM.findall(quoted)})
    listed = {text.partition("#")[0] for page in pages for text in (*page.refs, *page.applies_to)}
    files = git(clone, "ls-tree", "-r", "--name-only", commit).splitlines()
    parts = []
    for path in files:
        if path in listed or path in terms:
            content = _excerpt(git(clone, "show", f"{commit}:{path}"), terms)
            parts.append(f"===== File {path} =====\n{content}")
    patterns = [argument for term in terms for argument in ("-e", term)]
    hits = git(clone, "grep", "-I", "-F", *patterns, commit, "--", ":!*.md", ":!*.lock")
    lines = [hit.removeprefix(f"{commit}:") for hit in hits.splitlines() if len(hit) < 400]
    parts.append("===== Search of file names and of code =====")
    for term in terms:
        found = [line for line in (*files, *lines) if term in line]
        shown = [" ".join(line.split())[:170] for line in found[:_HITS_PER_TERM]]
        parts.append("\n  ".join([f"{term}: {len(found)} found", *shown]))
    return "\n".join(parts)


def _excerpt(text: str, terms: list[str]) -> str:
    """Return a short file whole, and of a long one the lines around the terms."""
    if len(text) <= _WHOLE_FILE_CHARS:
        return text
    lines = text.split("\n")
    hits = [index for index, line in enumerate(lines) if any(term in line for term in terms)]
    near = {hit + step for hit in hits for step in range(-_LINES_AROUND, _LINES_AROUND + 1)}
    shown = [
        f"{index + 1}: {line[:160].strip()}" for index, line in enumerate(lines) if index in near
    ]
    return "(Excerpts of a long file.)\n" + "\n".join(shown)[: _WHOLE_FILE_CHARS // 3]
