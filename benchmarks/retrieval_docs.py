"""Question sets of long documentation pages, made from the links in a project's own markdown.

A link's text, and the sentence around it, are each a query whose gold page is the link's target.
That sentence is taken out of its page, or the page would be found for holding the query itself.
"""

import posixpath
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.retrieval_data import Corpus

_MOST_LINKS = 200
_SHORTEST_PAGE = 1000
_NOT_DOCUMENTATION = re.compile(r"(?i)changelog|summary\.md|node_modules/|(^|/)tests?/|fixtures/")
_PROPERTIES = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_TITLE = re.compile(r"(?m)^(?:title:|#) +(.+)$")
_LINK = re.compile(r"\[([^\[\]]+)\](?:\(([^()\s]+)\)|\[([^\[\]]*)\])?")
_DEFINITION = re.compile(r"(?m)^\[([^\[\]]+)\]: *(\S+)")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n|\n\s*[-*|] ")


class Link(NamedTuple):
    source: str
    target: str
    text: str
    sentence: str


def documentation(clone: Path) -> dict[str, Corpus]:
    """Return the clone's pages with each kind of query, by the kind's name."""
    texts = _markdown_files(clone)
    links = [link for path in texts for link in _links(path, texts)]
    links = list({link.text.lower(): link for link in links}.values())
    links = random.Random(0).sample(links, min(len(links), _MOST_LINKS))
    for link in links:
        texts[link.source] = texts[link.source].replace(link.sentence, "")
    names = {path: f"page-{number}" for number, path in enumerate(texts)}
    pages = {names[path]: _title_and_body(text) for path, text in texts.items()}
    by_text, by_sentence = [], []
    for link in links:
        gold = frozenset([names[link.target]])
        by_text.append((link.text, gold))
        by_sentence.append((_LINK.sub(r"\1", link.sentence), gold))
    return {"link texts": Corpus(pages, by_text), "sentences": Corpus(pages, by_sentence)}


def _markdown_files(clone: Path) -> dict[str, str]:
    def git(*arguments: str) -> str:
        done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True)
        return done.stdout.decode("utf-8", "replace").replace("\r\n", "\n")

    texts = {}
    for path in git("ls-tree", "-rz", "--name-only", "HEAD").split("\0"):
        if path.endswith(".md") and not _NOT_DOCUMENTATION.search(path):
            text = git("show", f"HEAD:{path}")
            if len(text) >= _SHORTEST_PAGE and _TITLE.search(text):
                texts[path] = text
    return texts


def _title_and_body(text: str) -> tuple[str, str]:
    return _TITLE.findall(text)[0].strip("\"' "), _PROPERTIES.sub("", text)


def _links(path: str, texts: dict[str, str]) -> Iterator[Link]:
    """Yield the links of two words or more that are alone in a sentence, and lead to a page."""
    defined = {label.lower(): address for label, address in _DEFINITION.findall(texts[path])}
    for sentence in _SENTENCE_END.split(texts[path]):
        found = _LINK.findall(sentence)
        if len(found) != 1 or len(sentence) > 400 or _DEFINITION.search(sentence):
            continue
        text, address, label = found[0]
        address = (address or defined.get((label or text).lower(), "")).partition("#")[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), address))
        target = re.sub(r"\.html$", ".md", target)
        if target in texts and target != path and len(text.split()) > 1:
            yield Link(path, target, " ".join(text.split()), sentence)
