import pytest


def test_it_writes_a_typed_anchored_page(ws, kb):
    run = kb(
        "remember", "Never set x to 2. It breaks.", "--ref", "app.py", "--tag", "a/b", "--json"
    )
    page = ws.head().page(run.json["page"])
    assert (page.title, page.type, page.tags) == ("Never set x to 2", "tenet", ("a/b",))
    assert (page.refs, len(page.anchors), run.json["commit"]) == (("app.py",), 1, ws.store.head())


def test_the_same_title_adds_to_its_page_once(ws, kb):
    for text in ("One.", "Two.", "Two."):
        run = kb("remember", text, "--title", "Deploys", "--json")
    assert (ws.head().page(run.json["page"]).body, run.json["commit"]) == ("One.\n\nTwo.\n", None)


def test_titles_that_differ_in_case_or_script_get_their_own_files(ws, kb):
    titles = ("Cache", "CACHE", "缓存", "部署")
    paths = [kb("remember", "Text", "--title", title, "--json").json["page"] for title in titles]
    assert len({path.lower() for path in paths}) == 4


def test_a_secret_is_masked_everywhere(ws, kb):
    secret = "ghp_" + "a1B2" * 9
    run = kb("remember", f"The token is {secret}")
    history = ws.store.git("log", "-p").stdout.decode()
    assert ("masked" in run.err, secret.lower()[4:] in history.lower()) == (True, False)


def test_an_agents_words_are_a_claim_until_a_person_accepts_them(ws, kb, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    path = kb("remember", "Always squash", "--json").json["page"]
    assert (kb("review", "accept", path).code, ws.head().page(path).is_trusted) == (4, False)
    monkeypatch.delenv("CLAUDECODE")
    assert (kb("review", "accept", path).code, ws.head().page(path).is_trusted) == (0, True)


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        ((" ",), 2, "nothing to remember"),
        (("<private>All of it",), 2, "nothing to remember"),
        (("a [[dead]]",), 1, "create that page"),
        (("x", "--type", "decison"), 2, "did you mean decision?"),
        (("x", "--ref", "../outside.py"), 2, "outside"),
        (("See [[nowhere]]",), 1, "nowhere"),
    ],
)
def test_bad_input_names_the_cause(ws, kb, args, code, said):
    run = kb("remember", *args)
    assert (run.code, said in run.err, ws.head().page_paths()) == (code, True, [])


@pytest.mark.parametrize(
    ("text", "stdin"),
    [
        ("Caf\udce9 opens late", b""),
        ("Café opens\0 \x1b[31mlate\x1b[0m", b""),
        ("Café opens late<private>, says the landlord</private>", b""),
        ("-", "Café opens late\r\n".encode("cp1252")),
        ("-", "Café opens late".encode("utf-16")),
        ("-", "Café opens late".encode("utf-8-sig")),
    ],
)
def test_only_plain_text_that_is_not_private_is_kept(ws, kb, text, stdin):
    path = kb("remember", text, "--json", stdin=stdin).json["page"]
    saved = ws.head().page(path)
    assert (saved.title, saved.body) == ("Café opens late", "Café opens late\n")


def test_the_code_family_is_left_to_ingest(ws, kb):
    run = kb("remember", "Warm the cache first", "--type", "heuristic")
    assert run.code == 2 and "only for pages that ingest makes" in run.err
    assert not ws.head().page_paths()
