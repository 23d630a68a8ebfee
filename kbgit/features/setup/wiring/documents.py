"""Reads, edits and writes an agent's JSON or TOML settings, leaving the user's entries alone."""

import json
import re
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from kbgit.base.errors import KbError
from kbgit.features.setup.wiring import commented_json
from kbgit.features.setup.wiring.entries import Entries, is_our_server
from kbgit.features.setup.wiring.hook_commands import is_our_hook

Document = MutableMapping[str, Any]
SERVER_NAME = "kb"


def parse(path: Path, data: bytes | None) -> Document:
    """Return the settings in a JSON or TOML file. A missing or empty file has none."""
    try:
        text = (data or b"").decode("utf-8-sig")
        if path.suffix == ".toml":
            return tomlkit.parse(text)
        if path.parent.name == ".gemini":  # The only client that allows comments in JSON.
            text = commented_json.without_comments(text)
        document = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        hint = "correct the file, or use `--agent none`"
        raise KbError(f"{path} cannot be parsed: {error}", hint) from None
    if not isinstance(document, dict):
        raise _wrong_shape(path, "the top level", "an object")
    return document


def serialize(path: Path, document: Document, like: bytes | None) -> bytes:
    """Return `document` as bytes, with the comments, indentation and line ends of `like`."""
    if path.suffix == ".toml":
        return tomlkit.dumps(document).encode()
    found = re.search(rb"^[ \t]+(?=\")", like or b"", re.MULTILINE)
    indent = found[0].decode() if found else "  "
    if like and json_comments(like):
        typed = like.decode("utf-8-sig").replace("\r\n", "\n")
        text = commented_json.rewritten(typed, document, indent)
    else:
        text = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
    line_end = "\r\n" if b"\r\n" in (like or b"") else "\n"
    # A lone surrogate, which JSON allows, goes back to the escape that it came from.
    return text.replace("\n", line_end).encode("utf-8", "backslashreplace")


def json_comments(data: bytes | None) -> list[str]:
    """Return the comments in a JSON file that `parse` accepts."""
    return commented_json.comments((data or b"").decode("utf-8-sig"))


def add_entries(document: Document, entries: Entries) -> None:
    """Put kb's hooks, permission rules and MCP server into `document`, replacing older ones."""
    path = entries.path
    for event, group in entries.hooks.items():
        _set_our_hooks(_array(path, _table(path, document, "hooks"), event), group)
    for kind, rules in entries.rules.items():
        present = _array(path, _table(path, document, "permissions"), kind)
        present.extend([rule for rule in rules if rule not in present])
    if entries.policy and not _has_policy(document, entries):
        document.setdefault("rule", tomlkit.aot())
        _array(path, document, "rule").append(dict(entries.policy))
    if entries.server:
        servers = _table(path, document, entries.servers_key)
        if SERVER_NAME not in servers:
            servers[SERVER_NAME] = dict(entries.server)
        elif is_our_server(servers[SERVER_NAME]):
            servers[SERVER_NAME]["command"] = entries.server["command"]


def _set_our_hooks(groups: list[Any], wanted: Mapping[str, Any]) -> None:
    """Make `wanted` kb's only hooks for an event. If it is already, it stays where it is."""
    ours = [(group.get("matcher"), hook) for group in groups for hook in _our_hooks(group)]
    if ours != [(wanted.get("matcher"), hook) for hook in wanted["hooks"]]:
        groups[:] = [*_without_our_hooks(groups), wanted]


def remove_entries(document: Document, entries: Entries, original: Document) -> None:
    """Undo `add_entries`. What `original` had stays, even if it is empty or the same as kb's."""
    if entries.hooks:
        _remove_hooks(document, entries, original)
    if entries.rules:
        _remove_rules(document, entries, original)
    if _has_policy(document, entries) and not _has_policy(original, entries):
        del document["rule"][document["rule"].index(entries.policy)]
        _prune(document, "rule", original)
    if entries.server and entries.servers_key in document:
        servers = _table(entries.path, document, entries.servers_key)
        if is_our_server(servers.get(SERVER_NAME)):
            del servers[SERVER_NAME]
            _prune(document, entries.servers_key, original)


def _remove_hooks(document: Document, entries: Entries, original: Document) -> None:
    hooks = _table(entries.path, document, "hooks")
    for event, groups in list(hooks.items()):
        if isinstance(groups, list) and any(map(_our_hooks, groups)):
            groups[:] = _without_our_hooks(groups)
            _prune(hooks, event, original.get("hooks", {}))
    _prune(document, "hooks", original)


def _remove_rules(document: Document, entries: Entries, original: Document) -> None:
    permissions = _table(entries.path, document, "permissions")
    before = original.get("permissions", {})
    for kind, rules in entries.rules.items():
        added = [rule for rule in rules if rule not in before.get(kind, ())]
        present = _array(entries.path, permissions, kind)
        present[:] = [rule for rule in present if rule not in added]
        _prune(permissions, kind, before)
    _prune(document, "permissions", original)


def has_entries(document: Document, entries: Entries) -> bool:
    """Return True if any installation of kb has a hook or a server in the document."""
    hooks, servers = document.get("hooks"), document.get(entries.servers_key)
    events = hooks.values() if isinstance(hooks, Mapping) else ()
    if any(_our_hooks(g) for groups in events if isinstance(groups, list) for g in groups):
        return True
    return isinstance(servers, Mapping) and is_our_server(servers.get(SERVER_NAME))


def _has_policy(document: Document, entries: Entries) -> bool:
    rules = document.get("rule")
    return bool(entries.policy) and isinstance(rules, list) and entries.policy in rules


def _our_hooks(group: object) -> list[Any]:
    if not isinstance(group, dict):
        return []
    hooks = group.get("hooks")
    if not isinstance(hooks, list):
        return []
    return [hook for hook in hooks if is_our_hook(hook)]


def _without_our_hooks(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not _our_hooks(group):
            kept.append(group)
        elif others := [hook for hook in group["hooks"] if not is_our_hook(hook)]:
            kept.append({**group, "hooks": others})
    return kept


def _table(path: Path, parent: Document, key: str) -> Document:
    """Return the table at `key`, which is made if it is missing."""
    if key not in parent:
        parent[key] = tomlkit.table(is_super_table=True) if path.suffix == ".toml" else {}
    table = parent[key]
    if not isinstance(table, MutableMapping):
        raise _wrong_shape(path, f"`{key}`", "an object")
    return table


def _array(path: Path, parent: Document, key: str) -> list[Any]:
    """Return the list at `key`, which is made if it is missing."""
    array = parent.setdefault(key, [])
    if not isinstance(array, list):
        raise _wrong_shape(path, f"`{key}`", "a list")
    return array


def _prune(parent: Document, key: str, original: Mapping[str, Any]) -> None:
    """Delete `key` if it is now empty, unless the user had it before kb came."""
    if not parent[key] and key not in original:
        del parent[key]


def _wrong_shape(path: Path, part: str, shape: str) -> KbError:
    return KbError(f"in {path}, {part} is not {shape}", "correct the file, then try again")
