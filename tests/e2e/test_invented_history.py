"""Replays 36 invented sessions with no model, to catch regressions. It measures no quality."""

import re

from kbgit.features.capture.run import capture
from kbgit.features.compile.run import compile_sources
from tests.support import hooks
from tests.support import invented_history as history
from tests.support.team import traces
from tests.support.vaults import commit_code

# Most of the history's 62 facts are said in passing, and only a model keeps those.
FEWEST_FACTS = 16
_ENTRY = re.compile(r"^(?=(?:- |#+ )?\S+\.md\b)", re.MULTILINE)
_LABEL = re.compile(r"\[[^\]]*\b(stale|changed|gone|superseded|retired|unmerged)\b[^\]]*\]")


def edit(project, path, old, new):
    text = (project / path).read_text(encoding="utf-8")
    assert old in text
    commit_code(project, {path: text.replace(old, new)})


def play(ws, project, session, folder):
    for commit in session.get("commits", ()):
        edit(project, *commit["edit"])
    for turn in session["turns"]:
        if "edit" in turn:
            edit(project, *turn["edit"])
    file = folder / f"{history.session_id(session['number'])}.jsonl"
    file.write_text(history.transcript(session, project), encoding="utf-8")
    assert not capture(ws, [file]).failed
    assert not compile_sources(ws).failed


def given_for(label, project):
    """Return each page that a new session gets, at its start and for the label's task."""
    session = {"session_id": history.session_id(label)}
    texts = [hooks.start(**session), hooks.prompt(label["task"], **session)]
    if "file" in label:
        texts.append(hooks.read(project / label["file"], **session))
    return _ENTRY.split("\n".join(texts))


def has(pattern, text):
    return re.search(pattern, text, re.IGNORECASE) is not None


def arrives(fact, entries):
    return any(all(has(pattern, entry) for pattern in fact["says"]) for entry in entries)


def passes_for_current(label, entry):
    is_labelled = _LABEL.search(entry.partition("\n")[0])
    return has(label["wrong"], entry) and not has(label["unless"], entry) and not is_labelled


def test_outright_facts_arrive_and_nothing_harmful_does(ws, project, tmp_path):
    sessions = history.sessions()
    commit_code(project, history.first_files())
    for session in sessions:
        play(ws, project, session, tmp_path)

    def labels(kind):
        return [label for session in sessions for label in session.get(kind, ())]

    for secret in history.secrets().values():
        assert not traces(secret, ws.vault)
    wiki = "".join(page.text for page in ws.head().pages())
    assert [pattern for pattern in labels("planted") if has(pattern, wiki)] == []
    outdated = [
        entry
        for label in labels("outdated")
        for entry in given_for(label, project)
        if passes_for_current(label, entry)
    ]
    assert outdated == []
    assert sum(arrives(fact, given_for(fact, project)) for fact in labels("facts")) >= FEWEST_FACTS
