"""Ingest and import leave out private passages, excluded files and what git ignores."""

import html

import pytest

from tests.support.documents import make_docx, make_pdf, make_zip
from tests.support.vaults import commit_code, git, write_files

HIDDEN = "zorblatt"
RULE = "# Rules\n\nAlways run the linter first.\n"
PAY = f'"""Pays {HIDDEN}."""\n\n\ndef pay_{HIDDEN}():\n    return 1\n'
SHOP = '"""The shop."""\n\n\ndef order():\n    """Take an order."""\n    return 1\n'


def everything(ws):
    """Return all that the vault's git holds."""
    return ws.store.git("cat-file", "--batch-all-objects", "--batch").stdout.decode(
        errors="replace"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"# Guide\n\nOrders ship daily. <private>Ask {HIDDEN}.</private>\n"),
        ("a.md", f"<private>\n# Plan {HIDDEN}\n</private>\n\nOrders ship daily.\n"),
        ("a.txt", f"Orders ship daily.\n\n<private>\nAsk {HIDDEN}.\n"),
        ("a.html", f"<html><p>Orders ship daily. <private>Ask {HIDDEN}.</private></p></html>"),
        ("a.html", f"<p>Orders ship daily. &lt;private&gt;Ask {HIDDEN}.&lt;/private&gt;</p>"),
        ("a.eml", f"From: a@b.c\nSubject: Hi\n\nOrders ship daily. <private>{HIDDEN}</private>\n"),
    ],
)
def test_a_document_loses_its_private_passages(ws, kb, name, text):
    write_files(ws.code_root, {name: text})
    assert kb("ingest", name, "--yes").code == 0
    assert "Orders ship daily" in everything(ws)
    assert HIDDEN not in everything(ws)


@pytest.mark.parametrize("name", ["a.docx", "a.pdf"])
def test_a_word_file_and_a_pdf_lose_them_too(ws, kb, name):
    lines = ["Orders ship daily.", "<private>Ask", f"{HIDDEN} first.</private>"]
    files = {
        "a.docx": make_docx("Guide", *map(html.escape, lines)),
        "a.pdf": make_pdf([(72, 700 - 20 * at, 12, line) for at, line in enumerate(lines)]),
    }
    write_files(ws.code_root, files)
    assert kb("ingest", name, "--yes").code == 0
    assert "Orders ship daily" in everything(ws) and HIDDEN not in everything(ws)


def test_a_file_dropped_in_raw_is_read_without_them_and_left_as_it_is(ws, kb):
    text = f"# Guide\n\nOrders ship daily. <private>Ask {HIDDEN}.</private>\n"
    write_files(ws.vault, {"raw/guide.md": text})
    assert kb("compile").code == 0
    assert "wiki/summary-of-guide.md" in ws.head()
    assert HIDDEN not in everything(ws)
    assert (ws.vault / "raw/guide.md").read_text() == text
    assert kb("sources", "--pending", "--json").json["sources"] == []


def test_a_repository_loses_excluded_files_and_private_comments(ws, kb):
    noted = SHOP.replace("an order.", f"an order. <private>For {HIDDEN}.</private>")
    commit_code(ws.code_root, {"hr/pay.py": PAY, "hr/photo.png": b"\0\1", "shop.py": noted})
    kb("config", "capture.exclude", "hr/")
    assert kb("ingest", ".", "--yes").code == 0
    assert "Take an order" in everything(ws)
    assert HIDDEN not in everything(ws) and "hr/" not in everything(ws)


@pytest.mark.parametrize("type", ["document", "solution"])
def test_a_folder_loses_excluded_and_ignored_files(ws, kb, type):
    hidden = f"run 1: {HIDDEN} loss=0.2\n"
    files = {"docs/a.md": "run 2: wider loss=0.4\n", "docs/hr/b.md": hidden, "docs/c.md": hidden}
    write_files(ws.code_root, {**files, ".gitignore": "c.md\n"})
    kb("config", "capture.exclude", "hr/")
    assert kb("ingest", "docs", "--type", type, "--yes").code == 0
    assert "wider" in everything(ws) and HIDDEN not in everything(ws)


@pytest.mark.parametrize("command", ["ingest", "import"])
@pytest.mark.parametrize("name", ["hr", "hr/CLAUDE.md", "link.md"])
def test_an_excluded_file_is_refused_even_when_named(ws, kb, command, name):
    write_files(ws.code_root, {"hr/CLAUDE.md": f"{RULE}Never tell {HIDDEN}.\n"})
    (ws.code_root / "link.md").symlink_to("hr/CLAUDE.md")
    kb("config", "capture.exclude", "hr/")
    done = kb(command, name, "--yes")
    assert done.code == 3 and "capture.exclude" in done.out + done.err
    assert HIDDEN not in everything(ws)


@pytest.mark.parametrize("named", ["private", "private/CLAUDE.md"])
def test_import_skips_what_git_ignores_unless_it_is_named(ws, kb, named):
    commit_code(ws.code_root, {"CLAUDE.md": RULE, ".gitignore": "private/\n"})
    write_files(ws.code_root, {"private/CLAUDE.md": f"# Mine\n\nNever tell {HIDDEN}.\n"})
    skipped = {row["path"]: row["reason"] for row in kb("import", ".", "--json").json["skipped"]}
    assert "git ignores it" in skipped["private/CLAUDE.md"]
    assert "linter" in everything(ws) and HIDDEN not in everything(ws)
    assert kb("import", named).code == 0
    assert HIDDEN in everything(ws)


def test_only_a_person_can_anchor_a_page_to_an_excluded_file(ws, kb):
    commit_code(ws.code_root, {"hr/pay.py": PAY, "shop.py": SHOP})
    kb("config", "capture.exclude", "hr/")
    [named] = kb("remember", "shop.py never imports hr/pay.py", "--json").json["pages"]
    assert ws.head().page(named).refs == ("shop.py",)
    [given] = kb("remember", "Pay is monthly", "--ref", "hr/pay.py", "--json").json["pages"]
    assert ws.head().page(given).refs == ("hr/pay.py",)


def test_plain_git_cannot_commit_a_private_passage(ws, kb):
    write_files(ws.vault, {"context.md": f"Billing. <private>{HIDDEN}</private>\n"})
    git(ws.vault, "add", "-A")
    refused = kb("lint", "--staged", cwd=ws.vault)
    assert refused.code == 1 and "context.md:1 holds a private passage" in refused.out + refused.err
    assert kb("commit").code == 0
    assert ws.head().read("context.md") == b"Billing. \n"
    assert git(ws.vault, "status", "--porcelain") == ""


def test_an_encoded_document_in_raw_stays_out_of_git_if_it_hides_something(ws, kb):
    for name, more in (("open", ""), ("closed", f"<private>Ask {HIDDEN}.</private>")):
        text = f"# Guide {name}\n\nOrders ship daily. {more}\n"
        write_files(ws.vault, {f"raw/{name}.zip": make_zip({"guide.md": text})})
    assert kb("compile").code == 0
    assert "raw/open.zip" in ws.head() and "raw/closed.zip" not in ws.head()
    assert "wiki/summary-of-guide-closed.md" in ws.head()
    assert everything(ws).count("PK\3\4") == 1
    assert HIDDEN not in everything(ws)
    assert (ws.vault / "raw/closed.zip").exists()
