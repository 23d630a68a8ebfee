"""Every rule. A new one is a module in `rules/` and a line here."""

from importlib import import_module

from kbgit.lint.scope import Rule

_NAMES = (
    "dead-link",
    "dead-heading",
    "dead-block",
    "ambiguous-link",
    "unquoted-link",
    "link-ends",
    "link-cycle",
    "invalid-frontmatter",
    "missing-frontmatter",
    "missing-title",
    "missing-type",
    "unknown-type",
    "invalid-property",
    "duplicate-title",
    "orphan",
    "missing-backlink",
    "sparse-page",
    "oversized-page",
    "uncompiled-source",
    "changed-source",
    "stale-page",
    "secret-value",
    "unportable-name",
    "conflict-marker",
    "long-instructions",
    "invalid-config",
    "contradiction",
    "gap",
)

RULES: dict[str, Rule] = {
    name: import_module(f"kbgit.lint.rules.{name.replace('-', '_')}").RULE for name in _NAMES
}
