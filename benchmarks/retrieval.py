"""Recall@3 of `search`: the share of a question's gold pages that are in the top three.

python -m benchmarks.retrieval [--locomo ZIP] [--docs-qa FOLDER] [--held-out] [--setup NAME]...

The `semantic` and `thorough` setups need the `semantic` extra, and take many minutes.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import print_table, sandbox
from benchmarks.retrieval_data import Corpus, add_set_options, question_sets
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--setup", choices=SETUPS, action="append")
    args = parser.parse_args()
    setups = args.setup or ["words"]
    with sandbox() as box:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        for kind in ("CACHE", "CONFIG", "DATA"):
            os.environ[f"XDG_{kind}_HOME"] = str(box.root / kind.lower())
        os.environ.update(HOME=box.env["HOME"], KB_BACKEND="offline")
        rows = []
        for name, corpora in question_sets(args).items():
            vaults = [(vault_of(box.root / f"{name} {n}", c), c) for n, c in enumerate(corpora)]
            questions = sum(len(corpus.questions) for corpus in corpora)
            rows.append([name, questions, *(recall(vaults, setup) for setup in setups)])
    print_table(["Set", "Questions", *setups], rows)


if __name__ == "__main__":
    main()
