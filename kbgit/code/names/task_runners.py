"""Reads the tasks that a project gives to mise or to Task. Pages quote them as scripts."""

import re
from collections.abc import Iterable

from kbgit.code.syntax.documents import Part, parts

_TASKFILE = re.compile(r"(?i)(?:.*/)?taskfile(?:\.\w+)?\.ya?ml")
_MISE_CONFIG = re.compile(r"(?:.*/)?\.?mise(?:/config)?(?:\.\w+)?\.toml")
_IN_TASK_FOLDER = re.compile(r"(?:.*/)?\.?mise[-/]tasks/(.+)")
_ALIAS_KEY = re.compile(r"[^.]+\.alias(?:es)?(?:\.\d+)?")
_ALIAS_COMMENT = re.compile(rb"(?im)^\W+mise\W+alias(?:es)?\s*=(.*)")


def may_have_tasks(path: str) -> bool:
    return any(kind.fullmatch(path) for kind in (_TASKFILE, _MISE_CONFIG, _IN_TASK_FOLDER))


def task_of_file(path: str) -> str:
    """Return the name by which mise runs this script, such as `test:unit`, or ""."""
    match = _IN_TASK_FOLDER.fullmatch(path)
    if not match or path.endswith(".toml"):
        return ""
    return re.sub(r"\.\w+$", "", match[1]).removesuffix("/_default").replace("/", ":")


def tasks_in(path: str, data: bytes) -> dict[str, Part] | None:
    """Return each task and alias with its part of the file, or None if that cannot be parsed."""
    if task := task_of_file(path):
        aliases = re.findall(rb"[\w:-]+", b" ".join(_ALIAS_COMMENT.findall(data)))
        names = [task, *map(bytes.decode, aliases)] if data else []
        return dict.fromkeys(names, Part(task, task, (1, 1)))
    found = parts(path, data) if data else ()
    if found is None:
        return None
    return _tasks(found, "" if _IN_TASK_FOLDER.fullmatch(path) else "tasks.")


def may_include(path: str, data: bytes, task: str) -> bool:
    """Return whether a Taskfile leaves the task's namespace to another, which has any name."""
    found = parts(path, data) if _TASKFILE.fullmatch(path) else None
    return any(part.name == f"includes.{task.partition(':')[0]}" for part in found or ())


def _tasks(found: Iterable[Part], table: str) -> dict[str, Part]:
    tasks = {}
    for part in (part for part in found if part.name.startswith(table)):
        key = part.name.removeprefix(table)
        if "." not in key:
            tasks[key] = part
        elif _ALIAS_KEY.fullmatch(key) and part.content.startswith('"'):
            tasks[part.content.strip('"')] = part
    return tasks
