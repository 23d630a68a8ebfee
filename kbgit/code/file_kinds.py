"""Tells from a file's name what part it plays in a project."""

import re

_LOCK_FILE = re.compile(
    r"""[^/]*\.(?:lock|lockb|lockfile) | [^/]*[-.]lock\.(?:json|ya?ml|hcl)
      | npm-shrinkwrap\.json | go\.(?:work\.)?sum | package\.resolved""",
    re.IGNORECASE | re.VERBOSE,
)
_MANIFEST = re.compile(
    r"""(?:package|composer|deno|vcpkg)\.jsonc? | (?:pyproject|cargo|libs\.versions)\.toml
      | setup\.(?:py|cfg) | (?:requirements|constraints)[^/]*\.(?:txt|in) | (?:pip|gem|pod)file
      | go\.(?:mod|work) | pom\.xml | (?:build|settings)\.gradle(?:\.kts)? | build\.sbt | mix\.exs
      | package\.swift | (?:pubspec|pnpm-workspace|environment)\.ya?ml
      | [^/]*\.(?:csproj|fsproj|gemspec|podspec|cabal) | \.(?:git|docker|npm)ignore""",
    re.IGNORECASE | re.VERBOSE,
)
_CHANGELOG = re.compile(
    r"""(?:change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new)
        (?:[-_][\w.-]*)?\.(?:md|mdx|rst|txt|adoc)
      | (?-i:CHANGELOG|ChangeLog|CHANGES|HISTORY|NEWS)""",
    re.IGNORECASE | re.VERBOSE,
)
TEST_FILE = re.compile(
    r"(^|/)(tests?|testing|specs?|__tests__|testdata|fixtures|e2e|fuzz|[\w.]+[.-][tT]ests?)/"
    r"|(^|/)(test_[^/]*|conftest|[^/]*([._](test|spec)|[a-z]Tests?))\.\w+$"
)
_PROSE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".adoc")


def is_ever_changing(path: str) -> bool:
    """Return True for a manifest, a lock file or a changelog, which routine work keeps changing."""
    name = path.rpartition("/")[2]
    return any(kind.fullmatch(name) for kind in (_MANIFEST, _LOCK_FILE, _CHANGELOG))


def only_mentions_names(path: str) -> bool:
    """Return True for documents and lock files, in which a name can outlive what it named."""
    name = path.rpartition("/")[2]
    if name.lower().endswith(_PROSE_ENDINGS):
        return True
    is_text_document = name.endswith(".txt") and path.startswith(("doc/", "docs/"))
    return is_text_document or bool(_LOCK_FILE.fullmatch(name) or _CHANGELOG.fullmatch(name))
