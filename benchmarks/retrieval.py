"""Recall@3 of `search`: the share of a question's gold pages that are in the top three.

python -m benchmarks.retrieval [--locomo ZIP] [--docs-qa FOLDER] [--docs CLONE]... [--held-out]
    [--setup NAME]...

The `semantic` and `thorough` setups need the `semantic` extra, and take many minutes.
"""

import argparse
import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.harness import print_table, sandbox
from benchmarks.retrieval_data import Corpus, add_set_options, question_sets
from benchmarks.retrieval_docs import documentation
from kbgit.features.query.search import search
from kbgit.store.create import create_vault
from kbgit.vault.workspace import Workspace, open_workspace

# The preset, and whether embeddings are on.
SETUPS = {
    "words": ("default", False),
    "semantic": ("default", True),
    "thorough": ("thorough", True),
}


def vault_of(folder: Path, corpus: Corpus) -> Workspace:
    create_vault(folder)
    corpus.write(folder / "wiki")
    return open_workspace(folder)


def recall(vaults: Sequence[tuple[Workspace, Corpus]], setup: str) -> float:
    preset, embeds = SETUPS[setup]
    shares = []
    for ws, corpus in vaults:
        ws.settings.set("search.embedder", None if embeds else "off")
        while any("no embedding yet" in n for n in search(ws, "warm up", preset=preset).skipped):
            pass
        for question, gold in corpus.questions:
            results = search(ws, question, limit=3, preset=preset)
            if results.skipped:
                raise SystemExit(f"this would not measure `{setup}`: {results.skipped[0]}")
            shares.append(len(gold & {Path(hit.path).stem for hit in results}) / len(gold))
    return 100 * sum(shares) / len(shares)


def plain_bm25(corpora: Sequence[Corpus]) -> float:
    """Return the recall of FTS5's own BM25 over title and body, with its Porter stemmer."""
    shares = []
    for corpus in corpora:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE t USING fts5(name UNINDEXED, a, b, tokenize=porter)")
            rows = [(name, *page) for name, page in corpus.pages.items()]
            db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
            for question, gold in corpus.questions:
                words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
                top = db.execute("SELECT name FROM t(?) ORDER BY rank LIMIT 3", (words or '""',))
                shares.append(len(gold & {name for (name,) in top}) / len(gold))
    return 100 * sum(shares) / len(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--setup", choices=SETUPS, action="append")
    parser.add_argument(
        "--docs", type=Path, action="append", default=[], help="a clone with markdown documentation"
    )
    args = parser.parse_args()
    sets = question_sets(args)
    for clone in args.docs:
        sets |= {f"{clone}, {kind}": [each] for kind, each in documentation(clone).items()}
    setups = args.setup or ["words"]
    with sandbox() as box:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        for kind in ("CACHE", "CONFIG", "DATA"):
            os.environ[f"XDG_{kind}_HOME"] = str(box.root / kind.lower())
        os.environ.update(HOME=box.env["HOME"], KB_BACKEND="offline")
        rows = []
        for name, corpora in sets.items():
            folder = box.root / f"set-{len(rows)}"
            vaults = [(vault_of(folder / str(n), c), c) for n, c in enumerate(corpora)]
            questions = sum(len(corpus.questions) for corpus in corpora)
            pages = sum(len(corpus.pages) for corpus in corpora)
            recalls = [recall(vaults, setup) for setup in setups]
            rows.append([name, pages, questions, plain_bm25(corpora), *recalls])
    print_table(["Set", "Pages", "Questions", "Plain BM25", *setups], rows)


if __name__ == "__main__":
    main()
