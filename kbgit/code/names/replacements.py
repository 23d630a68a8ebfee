"""Reads from the change that removed a name what replaced it."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from kbgit.code.names.definitions import LISTED_KINDS, lines_with, listed, word_of
from kbgit.code.names.values import changed_value
from kbgit.code.syntax.symbols import parse, plain_text, text_of
from kbgit.wiki.quoted_names import SYMBOL, VALUE, Name

# How alike two bodies must be for one to be the other under a new name.
_ALIKE = 0.8
_MAX_COMPARED_WORDS = 500
_NAME = re.compile(r"[\w@][\w:./@-]{0,99}", re.ASCII)


def replacement_in(name: Name, path: str, old: bytes, new: bytes) -> str:
    """Return what stands in the `new` file where the name stood in the `old` one, or ""."""
    if name.kind == VALUE:
        return changed_value(name.text, _lines(old), _lines(new))
    if name.kind in LISTED_KINDS:
        before, after = (_listed_bodies(name.kind, path, data) for data in (old, new))
        found = _with_like_body(name.text, before, after)
    elif name.kind == SYMBOL:
        found = _with_like_body(word_of(name), _bodies(path, old), _bodies(path, new))
        if found:
            found = name.text.removesuffix(word_of(name)) + found
    else:
        found = _in_same_line(name, old, new)
    return found if _NAME.fullmatch(found.removeprefix("--")) else ""


def renamed_path(quoted: str, old: str, renames: Mapping[str, str]) -> str:
    """Return where the file `old` went or, if `quoted` is a folder that held it, that folder."""
    inside = f"/{old}".partition(f"/{quoted}")[2]
    new = renames.get(old, "")
    return new.removesuffix(inside) if new.endswith(inside) else ""


def _lines(data: bytes) -> list[str]:
    return plain_text(data).decode(errors="replace").split("\n")


def _with_like_body(name: str, before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """Return the one new name whose body is most like that which `name` had, or ""."""
    body = before.get(name, "")
    # The name may also have given way to one that was there, which now does what it did.
    heirs = [other for other in after if after[other] == body != before.get(other)]
    if len(heirs) == 1:
        return heirs[0]
    old_words = _words(body, name)
    scores = {
        added: SequenceMatcher(None, old_words, _words(after[added], added), False).ratio()
        for added in after.keys() - before.keys()
    }
    best = max(scores.values(), default=0)
    likest = [added for added, score in scores.items() if score == best]
    return likest[0] if best >= _ALIKE and len(likest) == 1 else ""


def _words(body: str, name: str) -> list[str]:
    return [word for word in re.findall(r"\w+", body) if word != name][:_MAX_COMPARED_WORDS]


def _listed_bodies(kind: str, path: str, data: bytes) -> dict[str, str]:
    return {name: part.content for name, part in (listed(kind, path, data) or {}).items()}


def _bodies(path: str, data: bytes) -> dict[str, str]:
    source = parse(path, data)
    definitions = source.definitions if source else ()
    return {each.name.rpartition(".")[2]: text_of(each.node) for each in definitions}


def _in_same_line(name: Name, old: bytes, new: bytes) -> str:
    """Return the one new word that turns a line with a flag or a variable into a new line."""
    word = word_of(name)
    old_text, new_text = (plain_text(data).decode(errors="replace") for data in (old, new))
    found = set()
    for line, _ in lines_with(name, old):
        before, _, after = line.strip().partition(word)
        # The rest of the line may spell the name again, or describe it anew.
        pattern = re.escape(before) + r"([\w-]+)" + re.escape(after[:2])
        if len(before) > len("--"):
            found.update(re.findall(pattern, new_text))
        else:
            found.update(re.findall(rf"(?m)^\s*{pattern}", new_text))
    added = [each for each in found if not lines_with(_respelled(name, each), old_text.encode())]
    return _respelled(name, added[0]).text if len(added) == 1 else ""


def _respelled(name: Name, word: str) -> Name:
    return name._replace(text=name.text.removesuffix(word_of(name)) + word)
