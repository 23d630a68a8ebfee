"""A property holds a link without quotes.

YAML reads `up: [[a]]` as a list inside a list, so neither Obsidian nor kb sees a link. The fix
adds the quotes, if the link then works.
"""

import re
from collections.abc import Iterator

from kbgit.lint.finding import WARNING, Finding, ReplaceLines
from kbgit.lint.scope import Rule, Scope
from kbgit.wiki.frontmatter import quoted

_LINK = r"\[\[([^\[\]\"'][^\[\]]*)\]\]"
_LINE = re.compile(
    rf"\s*(?:[^\s#:-][^:]*:|-) +(?P<value>{_LINK}|\[ *{_LINK}(?: *, *{_LINK})* *\])(?: +#.*| *)"
)


def check(scope: Scope) -> Iterator[Finding]:
    for page in scope.readable_pages:
        if "[[" not in (page.yaml or "") or not any(map(_is_nested, page.meta.values())):
            continue
        for number, row in enumerate((page.yaml or "").split("\n"), start=2):
            if finding := _check_line(scope, page.path, number, row):
                yield finding


def _check_line(scope: Scope, path: str, number: int, row: str) -> Finding | None:
    match = _LINE.fullmatch(row)
    if not match:
        return None
    targets = [re.split("[#|]", inner)[0] for inner in re.findall(_LINK, match["value"])]
    works = all(scope.snapshot.resolver.resolve(name, path) for name in targets)
    if not works and "," in targets[0]:
        return None  # It is a real nested list.
    value = re.sub(_LINK, lambda link: quoted(link[0]), match["value"])
    message = f"has {match['value']} without quotes, so it is not a link"
    if not works:
        return Finding(path, number, message, f"write {value}", targets[0])
    text = row[: match.start("value")] + value + row[match.end("value") :]
    hint = f"write {value}; `kb lint --fix` does it"
    return Finding(path, number, message, hint, targets[0], ReplaceLines(((number, text),)))


def _is_nested(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_is_nested, value.values()))
    return isinstance(value, list) and any(isinstance(v, list) or _is_nested(v) for v in value)


RULE = Rule("unquoted-link", WARNING, __doc__, check)
