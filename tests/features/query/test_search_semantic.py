import os
import socket
from contextlib import suppress
from pathlib import Path

import pytest

from kbgit.features.query import search_semantic
from kbgit.features.query.search import search
from kbgit.index.extra import has_semantic_extra
from kbgit.inject.recall import for_prompt
from tests.support.scripted import script_model
from tests.support.shelf import indexed, names, put


@pytest.fixture(autouse=True)
def pages(ws, monkeypatch):
    monkeypatch.delenv("KB_EMBEDDER", raising=False)
    put(ws, "a", "Parking", "Leave the automobile outside.")
    put(ws, "b", "Fruit", "fruit fruit")
    put(ws, "c", "Other", "Here is the answer about fruit, with other words.")


@pytest.fixture
def models(ws, tmp_path):
    if not has_semantic_extra():
        pytest.skip("needs the semantic extra")
    pytest.importorskip("onnx")
    from tests.support import tiny_models

    ws.settings.set("search.embedder", tiny_models.embedder(tmp_path / "embedder"))
    ws.settings.set("search.reranker", tiny_models.reranker(tmp_path / "reranker"))


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr("kbgit.index.extra.find_spec", lambda name: None)


def test_with_neither_extra_nor_model_it_says_what_was_skipped(kb, no_extra):
    assert kb("search", "fruit").err == ""
    run = kb("search", "fruit", "--preset", "thorough")
    assert (run.code, "skipped embeddings" in run.err, "skipped reranking" in run.err) == (
        0,
        True,
        True,
    )


def test_the_configured_model_reranks(ws, no_extra, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [{"order": [2, 99, 2]}])
    assert names(search(ws, "fruit")) == ["b", "c"]
    assert names(search(ws, "fruit", preset="thorough")) == ["c", "b"]
    assert [request["task"] for request in script.requests] == ["rerank"]


def test_embeddings_find_a_page_that_shares_no_word(ws, models):
    assert [(hit.title, hit.via) for hit in search(ws, "car")] == [
        ("Parking", "similar in meaning")
    ]
    assert not search(ws, "car", preset="fast")
    assert not search(ws, "car", types=["decision"])


def test_only_new_content_is_embedded(ws, models, monkeypatch):
    from kbgit.index.embedder import Embedder

    search(ws, "car")
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, t: texts.append(t) or embed(self, t))
    (ws.vault / "wiki/a.md").rename(ws.vault / "wiki/moved.md")
    put(ws, "d", "New", "fruit")
    assert names(search(ws, "car")) == ["moved"]
    assert texts == ["New\nfruit\n", "car"]


def test_the_worker_embeds_what_a_search_had_no_time_for(ws, models, monkeypatch):
    monkeypatch.setattr(search_semantic, "_SEARCH_SECONDS", 0)
    assert search(ws, "car").skipped[0].startswith("3 pages have no embedding yet")
    search_semantic.embed_unattended(ws)
    assert names(search(ws, "car")) == ["a"]


def test_damaged_vectors_are_made_again(ws, models):
    search(ws, "car")
    [file] = Path(ws.places.cache).glob("search/*.vectors-*")
    file.write_bytes(b"damaged" * 999)
    assert names(search(ws, "car")) == ["a"]


def test_a_local_cross_encoder_reranks(ws, models):
    results = search(ws, "fruit", preset="thorough")
    assert (names(results), results.skipped) == (["c", "b"], ())


@pytest.mark.parametrize("fault", ["damaged", "missing", "not on the hub"])
def test_search_goes_on_without_a_model_that_fails(ws, models, tmp_path, fault):
    (tmp_path / "embedder/model.onnx").write_text("not a model")
    if fault != "damaged":
        ws.settings.set("search.embedder", str(tmp_path) if fault == "missing" else "no/such")
    results = search(ws, "fruit")
    assert (names(results), results.skipped[0][:18]) == (["b", "c"], "skipped embeddings")


def test_a_hub_that_never_answers_is_given_up_and_then_left_alone(
    ws, models, kb_process, monkeypatch
):
    ws.settings.set("search.embedder", "some/model")
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "100000")
        hub.setblocking(False)
        runs, calls = [], [0, 0]
        for attempt in range(2):
            runs.append(kb_process("search", "fruit"))
            with suppress(BlockingIOError):
                while True:
                    hub.accept()[0].close()
                    calls[attempt] += 1
    assert (calls[0] > 0, calls[1]) == (True, 0)
    for run in runs:
        assert (run.code, "wiki/b.md" in run.out, "cannot fetch" in run.err) == (0, True, True)


def test_the_prompt_hook_uses_embeddings_only_after_opting_in(ws, models, monkeypatch):
    monkeypatch.setattr("kbgit.inject.recall_semantic._SECONDS", 120)
    places = indexed(ws)
    for choice, expected in ((None, []), ("false", []), ("true", ["a"])):
        ws.settings.set("search.semantic_hook", choice)
        assert names(for_prompt(places, "where does the car go?")) == expected


@pytest.mark.skipif("KB_TEST_HUB_CACHE" not in os.environ, reason="needs the published models")
def test_the_published_cross_encoder_gives_its_known_score():
    from kbgit.index.cross_encoder import CrossEncoder

    pattern = "models--cross-encoder--ms-marco-MiniLM-L6-v2/snapshots/*"
    encoder = CrossEncoder(str(next(Path(os.environ["KB_TEST_HUB_CACHE"]).glob(pattern))))
    score = encoder.score(
        "How many people live in Berlin?", "Berlin is well known for its museums."
    )
    assert score == pytest.approx(-4.32, abs=0.01)
