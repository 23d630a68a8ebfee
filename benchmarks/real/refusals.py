"""Counts the claims that kb's checks refuse in a model's recorded answers.

    python -m benchmarks.real.refusals FOLDER... [--list]

A folder holds capture and compile requests with their answers, as `recorded.py` saves them. Each
compiled fact is also spoiled in three ways, to count how many false claims the checks let through.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbgit.features.compile.checks.grounding import check_fact
from kbgit.features.compile.drafts import Fact
from kbgit.features.compile.extraction.with_model import ask_for_note
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.snapshot import memory_snapshot

_TURN = re.compile(r'<turn speaker="(\w+)">\n(.*?)\n</turn>', re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])\d+")
_NEGATED = re.compile(r"\b(is|are|was|were|must|should|does|do|will) not\b")
_VERB = re.compile(r"\b(?:is|are|was|were|must|should|can|will)\b")


@dataclass(frozen=True)
class Claim:
    fact: Fact
    known: dict[str, Evidence]

    def refusal(self) -> Refusal | None:
        checked = check_fact(memory_snapshot({}), self.fact, self.known)
        return checked if isinstance(checked, Refusal) else None


def answered(folders: list[Path], task: str) -> Iterator[tuple[str, Any]]:
    """Yield the prompt and the answer of each request of this task that has an answer."""
    for folder in folders:
        for request in sorted(folder.glob(f"{task}-*.md")):
            answer = folder / request.name.replace(".request.", ".answer.").replace(".md", ".json")
            if answer.exists():
                text = request.read_text(encoding="utf-8")
                prompt = text.split("===== Prompt =====")[1].split("===== Schema =====")[0]
                yield prompt.strip(), json.loads(answer.read_bytes())


def capture_refusals(prompt: str, answer: Any) -> list[Refusal]:
    turns = []
    for speaker, text in _TURN.findall(prompt):
        parts = text.split("\n") if speaker == "command" else [text]
        turns += [Passage(speaker, part) for part in parts]
    refused: list[Refusal] = []
    ask_for_note(turns, lambda *_: answer, refused)
    return refused


def compiled_claims(prompt: str, answer: Any) -> Iterator[Claim]:
    request, _ = json.JSONDecoder().raw_decode(prompt)
    known = {
        row["id"]: Evidence(row["id"], row["speaker"], row["quote"]) for row in request["evidence"]
    }
    for page in answer["pages"]:
        for fact in page["facts"]:
            yield Claim(Fact(fact["text"], tuple(fact["evidence"])), known)


def spoiled(claim: Claim, other: Claim) -> Iterator[tuple[str, Claim]]:
    """Yield false versions of the claim, each with the name of what was done to it."""
    text = claim.fact.text
    if claim.known != other.known:
        yield "given another session's quotes", _saying(other, text)
    if _NUMBER.search(text):
        yield (
            "with a number changed",
            _saying(claim, _NUMBER.sub(lambda n: str(int(n[0]) + 17), text, count=1)),
        )
    if _NEGATED.search(text):
        yield "negated", _saying(claim, _NEGATED.sub(r"\1", text, count=1))
    elif _VERB.search(text):
        yield "negated", _saying(claim, _VERB.sub(r"\g<0> not", text, count=1))


def _saying(claim: Claim, text: str) -> Claim:
    return replace(claim, fact=replace(claim.fact, text=text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--list", action="store_true", help="print each refusal")
    arguments = parser.parse_args()
    captures = list(answered(arguments.folders, "capture"))
    items = sum(len(answer["items"]) for _, answer in captures)
    refused = [refusal for pair in captures for refusal in capture_refusals(*pair)]
    print(f"Capture refused {len(refused)} of {items} items")
    compiles = answered(arguments.folders, "compile")
    claims = [claim for pair in compiles for claim in compiled_claims(*pair)]
    kept = [claim for claim in claims if not claim.refusal()]
    print(f"Compile refused {len(claims) - len(kept)} of {len(claims)} facts")
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for position, claim in enumerate(kept):
        for how, false_claim in spoiled(claim, kept[position - len(kept) // 2]):
            made[how] += 1
            caught[how] += bool(false_claim.refusal())
    for how, count in made.items():
        print(f"Facts {how}: refused {caught[how]} of {count}")
    if arguments.list:
        for refusal in refused:
            print(f"{refusal.reason}: {refusal.text}")
        for claim in claims:
            if found := claim.refusal():
                print(f"{found.reason}: {found.text}")
                for quote in filter(None, map(claim.known.get, claim.fact.evidence)):
                    print(f"    {quote.speaker}: {quote.text}")


if __name__ == "__main__":
    main()
