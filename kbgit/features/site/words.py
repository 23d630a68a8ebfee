"""The site's full-text index, which it loads at the first search."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page

_WORD = re.compile(r"\w{2,80}")


def word_index(pages: Iterable[tuple[int, Page]]) -> list[tuple[str, list[int]]]:
    """Return each word with its pages' numbers, each as the gap from the last, which is shorter."""
    numbers: dict[str, list[int]] = defaultdict(lambda: [0])
    for number, page in pages:
        triggers = (*page.applies_to, *page.commands, *page.errors)
        text = " ".join((strip_citations(page.body), *page.aliases, *page.refs, *triggers))
        for word in set(_WORD.findall(fold(text))):
            numbers[word].append(number)
    return [(word, [b - a for a, b in pairwise(numbers[word])]) for word in sorted(numbers)]
