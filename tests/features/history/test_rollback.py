from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.vault.merging.reverting import revert
from kbgit.wiki import ledger
from kbgit.wiki.evidence import cite, make_evidence
from kbgit.wiki.note import Note, render_note
from kbgit.wiki.snapshot import memory_snapshot
from tests.support.vaults import commit_files, page, write_files

NOTE = "sessions/2026-01-01/s.md"
QUOTE = make_evidence("user", "We use Postgres.", NOTE)


def wiki(ws):
    return {path: ws.head().read(path) for path in ws.head().page_paths()}


def capture(ws):
    return commit_files(ws, {NOTE: render_note(Note("S", evidence=(QUOTE,)))}, "capture")


def compile_note(ws):
    edits = {"wiki/db.md": page("DB", f"- Postgres {cite(QUOTE)}")}
    return commit_files(ws, {**edits, **ledger.consume(ws.head(), NOTE, "offline")}, "compile")


def test_later_work_stays_and_no_link_dies(ws, kb):
    capture(ws)
    compiled = compile_note(ws)
    commit_files(ws, {"wiki/later.md": page("Later", "We query [[db|the database]].")})
    assert kb("rollback", compiled.commit[:7]).code == 0
    assert wiki(ws) == {"wiki/later.md": page("Later", "We query the database.")}
    head = ws.head()
    assert (NOTE in head, ledger.pending_sources(head)) == (True, [])
    assert ledger.is_removed(head, QUOTE.id)


def test_a_rollback_can_be_rolled_back(ws, kb):
    capture(ws)
    compile_note(ws)
    before = wiki(ws)
    kb("rollback")
    assert wiki(ws) == {}
    kb("rollback")
    assert (wiki(ws), ledger.is_removed(ws.head(), QUOTE.id)) == (before, False)


def test_a_capture_keeps_its_note_and_leaves_the_queue(ws, kb):
    undone = kb("rollback", capture(ws).commit, "--json").json["commit"]
    assert (NOTE in ws.head(), ledger.pending_sources(ws.head())) == (True, [])
    kb("rollback", undone)
    assert ledger.pending_sources(ws.head()) == [NOTE]


def test_to_restores_the_wiki_and_keeps_sources(ws, kb):
    then = commit_files(ws, {"wiki/a.md": page("A")}).commit
    before = wiki(ws)
    capture(ws)
    compile_note(ws)
    commit_files(ws, {"wiki/a.md": None})
    assert kb("rollback", "--to", then).code == 0
    assert (wiki(ws), NOTE in ws.head()) == (before, True)


def test_an_overlap_becomes_a_proposal_that_keeps_other_work(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "- The timeout is 10 seconds.\n\n## More\n\n- x")})
    wrong = page("A", "- The timeout is 20 seconds.\n\n## More\n\n- x")
    target = commit_files(ws, {"wiki/a.md": wrong}).commit
    later = page("A", "- The timeout is 30 seconds.\n\n## More\n\n- x\n- y")
    commit_files(ws, {"wiki/a.md": later})
    assert (kb("rollback", target).code, wiki(ws)) == (4, {"wiki/a.md": later})
    assert kb("review", "accept").code == 0
    assert wiki(ws) == {"wiki/a.md": later.replace(b"30", b"10")}


def test_bad_revisions_are_explained(ws, kb):
    assert [kb("rollback", *args).code for args in ((), ("nope",), ("HEAD",))] == [1, 1, 2]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=1, max_size=8), st.data()
)
def test_cancelling_one_addition_removes_it_alone(steps, data):
    def vault(facts):
        files = {}
        for name in "abc":
            rows = ["- Seed."]
            for number, (target, at_top) in facts:
                if target == name:
                    rows.insert(0 if at_top else len(rows), f"- Fact {number}.")
            files[f"wiki/{name}.md"] = page(name, "\n".join(rows))
        return memory_snapshot(files)

    facts = list(enumerate(steps))
    at = data.draw(st.integers(0, len(facts) - 1))
    edits, overlaps = revert(vault(facts), vault(facts[:at]), vault(facts[: at + 1]))
    assert overlaps == []
    assert vault(facts).with_edits(edits).edits_to(vault(facts[:at] + facts[at + 1 :])) == {}


def test_the_last_change_is_never_a_hand_edit_that_was_not_yet_committed(ws, kb):
    commit_files(ws, {"wiki/wrong.md": page("Wrong")})
    write_files(ws.vault, {"wiki/mine.md": page("Mine")})
    for flags in (["--dry-run"], []):
        assert kb("rollback", "--json", *flags).json["pages"] == ["wiki/wrong.md"]
    assert ws.working().page_paths() == ["wiki/mine.md"]
