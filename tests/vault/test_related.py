import pytest

from kbgit.features.compile.run import compile_sources
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.index import open_index
from kbgit.vault.related.meaning import similar_pairs, similar_to_text
from kbgit.vault.related.nearest import as_query, nearest_to_page
from kbgit.vault.workspace import open_workspace
from tests.support.compiling import add_note, answer, current, draft, fact
from tests.support.scripted import script_model
from tests.support.vaults import commit_files, page

OTHER = page("Vouchers", "Gift vouchers cannot be refunded.")


def neighbours(ws):
    """The pages related to `a`, as both ways of finding candidates have them."""
    head = ws.head()
    own = head.page("wiki/a.md")
    with open_index(ws) as index:
        near = nearest_to_page(index, head, own, similar=similar_to_text(ws, index, as_query(own)))
    pairs = Survey(head, {}, similar=similar_pairs(ws)).neighbours
    assert [(pair.one.name, pair.other.name) for pair in pairs] == [
        ("a", pair.other.name) for pair in near
    ]
    return [pair.other.name for pair in near]


@pytest.mark.parametrize("shared", [{"aliases": ["DLQ"]}, {"questions": ["Where did my job go?"]}])
def test_a_shared_name_or_question_relates_pages_with_other_words(ws, shared):
    a = page("Dead letters", "Poisoned messages are parked.", **shared)
    b = page("Failures", "After five attempts a task moves aside.", **shared)
    commit_files(ws, {"wiki/a.md": a, "wiki/b.md": b, "wiki/c.md": OTHER})
    assert neighbours(ws) == ["b"]


def test_embeddings_relate_pages_that_share_no_word(ws, monkeypatch, tmp_path):
    pytest.importorskip("onnxruntime")
    from tests.support.tiny_models import embedder

    a, b = page("Parking", "Leave a car outside."), page("Garage", "One automobile fits.")
    commit_files(ws, {"wiki/a.md": a, "wiki/b.md": b, "wiki/c.md": OTHER})
    assert neighbours(ws) == []
    monkeypatch.setenv("KB_EMBEDDER", embedder(tmp_path / "embedder"))
    assert neighbours(open_workspace(ws.vault)) == ["b"]


def test_a_sentence_said_again_joins_its_page_however_it_is_worded(ws, monkeypatch, tmp_path):
    said = "Money is always stored as integer cents in the ledger."
    drafts = (
        draft("Integer cents", fact(said, "Money is stored as integer cents.")),
        draft("Ledger amounts", fact(said, "The ledger stores integer cents.")),
    )
    script_model(monkeypatch, tmp_path, map(answer, drafts))
    for day in (1, 2):
        add_note(ws, day, ("rule", said))
    compile_sources(ws)
    [made] = current(ws).values()
    assert len(made.sources) == 2
