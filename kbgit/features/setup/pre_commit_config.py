"""Adds kb's hooks to a project's `.pre-commit-config.yaml`, for `kb init --pre-commit`.

The hooks are inserted as text, so the file keeps its comments, indentation and line ends.
"""

import json
import re
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, write_atomic

CONFIG_FILE = ".pre-commit-config.yaml"
_COMMANDS = {"kb-lint": "kb lint --uncommitted", "kb-stale": "kb stale --uncommitted"}
# The file is committed, so it must not block a teammate who has not installed kb.
# A hook always runs, because pre-commit passes no deleted files.
_HOOK = """\
    - id: {id}
      name: {name}
      entry: sh -c 'command -v kb >/dev/null || exit 0; {command}'
      language: system
      always_run: true
      pass_filenames: false
"""
_BY_HAND = "correct the file, or add kb's hooks by hand and drop --pre-commit"


@dataclass(frozen=True)
class ConfigEdit:
    path: Path
    hook_ids: tuple[str, ...]
    content: bytes


def plan_hooks(project: Path) -> ConfigEdit | None:
    """Return the edit that adds the hooks that are missing, or None if the file has them all.

    Raises KbError if pre-commit would refuse the file, as it is or as edited.
    """
    path = project / CONFIG_FILE
    if path.is_symlink():
        raise KbError(f"{path} is a symbolic link", _BY_HAND)
    try:
        text = (read_bytes(str(path)) or b"").decode("utf-8")
        return _edit(path, text)
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        raise KbError(f"{path} cannot be parsed: {_one_line(error)}", _BY_HAND) from None


def write_hooks(edit: ConfigEdit) -> None:
    """Write the edited file, with the permissions that it had."""
    mode = 0o644
    if edit.path.exists():
        mode = stat.S_IMODE(edit.path.stat().st_mode)
    write_atomic(str(edit.path), edit.content, mode=mode)


def _edit(path: Path, text: str) -> ConfigEdit | None:
    line_end = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += line_end
    if yaml.compose(text) is None:  # The file is new, or holds only comments.
        text += f"repos: []{line_end}"
    before = _load_with_pre_commit(path, text)
    present = {hook["id"] for repo in before for hook in repo["hooks"]}
    missing = tuple(hook_id for hook_id in _COMMANDS if hook_id not in present)
    if not missing:
        return None
    edited = _with_repo(text, _local_repo(missing), line_end)
    after = _load_with_pre_commit(path, edited)
    if len(after) != len(before) + 1 or [repo for repo in after if repo in before] != before:
        raise KbError(f"kb cannot add to {path} without changing its other hooks", _BY_HAND)
    return ConfigEdit(path, missing, edited.encode("utf-8"))


def _local_repo(hook_ids: tuple[str, ...]) -> str:
    """Return the YAML of one item of `repos`, with no indentation."""
    text = "- repo: local\n  hooks:\n"
    for hook_id in hook_ids:
        name = hook_id.replace("-", " ")
        text += _HOOK.format(id=hook_id, name=name, command=_COMMANDS[hook_id])
    return text


def _with_repo(text: str, item: str, line_end: str) -> str:
    """Return `text` with `item` added to its `repos`."""
    root = yaml.compose(text)
    assert isinstance(root, yaml.MappingNode)  # pre-commit has accepted the file.
    lists = [value for key, value in root.value if key.value == "repos"]
    if not lists:
        return text  # It comes from a merge key. The caller sees that nothing was added.
    repos = lists[-1]
    start, end = repos.start_mark.index, repos.end_mark.index
    if not repos.flow_style:
        first_dash = re.compile(r"^( *)-", re.MULTILINE).search(text, _line_start(text, start))
        margin = first_dash[1] if first_dash else ""
        position = _end_of_items(text, end, len(margin))
    elif repos.value or root.flow_style:
        position = text.index("[", start) + 1
        separator = ", " if repos.value else ""
        return text[:position] + json.dumps(yaml.safe_load(item)[0]) + separator + text[position:]
    else:
        # `repos: []` loses its brackets, and the item goes on the next line.
        head = text[:start].rstrip(" ")
        text = head + text[end:]
        position, margin = text.index("\n", len(head)) + 1, "  "
    return text[:position] + indent(item, margin).replace("\n", line_end) + text[position:]


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _end_of_items(text: str, end: int, margin: int) -> int:
    """Return where a block list ends, before the blank lines and comments that follow it."""
    lines = re.findall(r".*\n", text[: _line_start(text, end)])
    while not lines[-1].strip() or "#" in lines[-1][: margin + 1]:
        lines.pop()
    return sum(map(len, lines))


def _load_with_pre_commit(path: Path, text: str) -> list[dict[str, Any]]:
    """Return the `repos` of a configuration, as pre-commit itself reads and checks them."""
    from pre_commit.clientlib import InvalidConfigError, load_config

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, CONFIG_FILE)
        copy.write_bytes(text.encode("utf-8"))
        try:
            return list(load_config(str(copy))["repos"])
        except InvalidConfigError as error:
            reason = _one_line(error).replace(str(copy), CONFIG_FILE)
            raise KbError(f"pre-commit refuses {path}: {reason}", _BY_HAND) from None


def _one_line(error: Exception) -> str:
    return " ".join(re.sub(r"=+>", "", str(error)).split())
