"""How often the prompt hook speaks when it should not, and how much recall its gate costs.

python -m benchmarks.silence [--docs-qa FOLDER] [--locomo ZIP] [--vault FOLDER]... [--prompts FILE]

The large technical vault is made here, from the docstrings of Python's standard library.
silence_tasks.txt holds specific tasks that need no page. They are model-written and model-labelled.
"""

import argparse
import ast
import os
import shutil
import sysconfig
import warnings
from collections.abc import Sequence
from pathlib import Path

from benchmarks import silence_prompts
from benchmarks.harness import print_table, sandbox
from benchmarks.retrieval_data import Corpus, add_set_options, project, question_sets
from kbgit.base.paths import Places
from kbgit.index.index import Index
from kbgit.inject.recall import for_prompt
from kbgit.rank.store import index_file

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def standard_library() -> Corpus:
    """A page for each module, class and function with a docstring of some length."""
    root, pages = Path(sysconfig.get_path("stdlib")), {}
    for file in sorted(root.rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        if {"site-packages", "test", "tests", "idle_test"}.isdisjoint(parts):
            with warnings.catch_warnings(action="ignore"):
                nodes = [
                    n for n in ast.walk(ast.parse(file.read_bytes())) if type(n) in _DOCUMENTED
                ]
            for node in nodes:
                if len(text := ast.get_docstring(node) or "") >= 120:
                    title = " ".join((*parts, getattr(node, "name", "")))
                    pages[f"page-{len(pages)}"] = (title, text.encode(errors="replace").decode())
    return Corpus(pages, [])


def indexed(vault: Path) -> tuple[Places, int]:
    places = Places(str(vault), vault.name)
    with Index(places.vault, index_file(places)) as index:
        return places, index.count()


def firing(places: Places, prompts: Sequence[str]) -> float:
    return 100 * sum(bool(for_prompt(places, prompt)) for prompt in prompts) / len(prompts)


def recall(vaults: Sequence[tuple[Places, Corpus]], gated: bool) -> float:
    shares = []
    for places, corpus in vaults:
        for text, gold in corpus.questions:
            given = {page["name"] for page in for_prompt(places, text, 3, only_relevant=gated)}
            shares.append(len(gold & given) / len(gold))
    return 100 * sum(shares) / len(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--vault", type=Path, action="append", default=[], help="any markdown")
    parser.add_argument("--prompts", type=Path, help="more generic prompts, one on each line")
    args = parser.parse_args()
    prompts = {"tuning": silence_prompts.TUNING, "held-out": silence_prompts.HELD_OUT}
    if args.prompts:
        prompts[args.prompts.stem] = args.prompts.read_text(encoding="utf-8").splitlines()
    tasks = Path(__file__).with_name("silence_tasks.txt").read_text(encoding="utf-8")
    prompts["unrelated tasks, tuning"] = tasks.splitlines()
    prompts["unrelated tasks, held-out"] = project()[1]
    with sandbox() as box:
        os.environ["XDG_CACHE_HOME"] = str(box.root / "cache")
        standard_library().write(box.root / "stdlib" / "wiki")
        for folder in args.vault:
            shutil.copytree(folder, box.root / folder.name / "wiki")
        names = [folder.name for folder in args.vault] + ["project tasks", "stdlib"]
        kept = []
        for name, corpora in question_sets(args).items():
            vaults = []
            for number, corpus in enumerate(corpora):
                vault = box.root / (f"{name} {number}" if len(corpora) > 1 else name)
                corpus.write(vault / "wiki")
                vaults.append((indexed(vault)[0], corpus))
            ungated, gated = recall(vaults, gated=False), recall(vaults, gated=True)
            kept.append([name, ungated, gated, 100 * gated / ungated])
        rows = []
        for name in names + ["docs-qa"] * bool(args.docs_qa):
            places, size = indexed(box.root / name)
            rows.append([name, size, *(firing(places, texts) for texts in prompts.values())])
    fired = (f"% of {len(texts)} {name}" for name, texts in prompts.items())
    print_table(["Vault", "Pages", *fired], rows)
    print()
    print_table(["Questions", "Recall@3 ungated", "Gated", "% kept"], kept)


if __name__ == "__main__":
    main()
