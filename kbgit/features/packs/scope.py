"""What each kind of pack is for, and which pages belong in it."""

from dataclasses import dataclass

from kbgit.base.errors import UsageError

Sections = dict[str, tuple[str, ...]]  # heading: page types

_RULES: Sections = {"Rules": ("tenet",), "Avoid": ("anti-pattern", "false-belief")}
_PRACTICE: Sections = {
    "Decisions": ("decision",),
    "Patterns": ("pattern", "heuristic"),
    "Processes": ("process", "workflow"),
    "Lessons": ("learning",),
}
_BACKGROUND: Sections = {
    "How it works": ("overview", "concept", "entity", "connection", "comparison", "principle"),
    "Environment": ("environment",),
}
_EVERYTHING = {**_RULES, **_PRACTICE, **_BACKGROUND}

SECTIONS: dict[str, Sections] = {
    "project": _EVERYTHING,
    "person": {**_RULES, **_PRACTICE, "Preferences": ("concept", "entity")},
    "domain": _EVERYTHING,
    "playbook": {
        "Processes": _PRACTICE["Processes"],
        **_RULES,
        "Patterns": ("pattern", "learning"),
    },
    "onboard": {**_BACKGROUND, "Decisions": ("decision",), **_RULES, **_PRACTICE},
    "digest": {
        "Decisions": ("decision",),
        "New patterns": ("pattern", "anti-pattern"),
        "Open bugs": ("bug",),
        "Action items": ("action",),
    },
    "installed": {**_EVERYTHING, "More": ("qa", "implementation", "source-summary", "hypothesis")},
}
_PURPOSES = {
    "project": "What an agent needs for this code base",
    "person": "One person's style, preferences and tenets",
    "domain": "Expertise, by tag",
    "playbook": "How things are done here",
    "onboard": "The project's last 90 days, for a newcomer",
    "digest": "The last week across your projects",
    "installed": "Advice from outside this project",
}
_PURPOSES_BY_SUBJECT = {"domain": "Expertise in ", "playbook": "The playbook for: "}
DAYS = {"onboard": 90, "digest": 7}
KINDS = tuple(kind for kind in SECTIONS if kind != "installed")

TASKS = {
    "refactor": ("tenet", "pattern", "anti-pattern", "decision", "connection", "principle"),
    "debug": ("learning", "false-belief", "anti-pattern", "environment", "heuristic", "bug"),
    "onboard": ("overview", "concept", "entity", "decision", "tenet", "process", "workflow"),
}


@dataclass(frozen=True)
class Scope:
    kind: str
    tags: tuple[str, ...] = ()
    activity: str = ""
    extends: str = ""  # a pack whose scope this one adds to
    includes: tuple[str, ...] = ()  # packs whose pages join this one's
    source: str = ""  # where an installed pack came from
    pin: str = ""  # and its commit there, or the digest of its files

    @property
    def purpose(self) -> str:
        subject = ", ".join(filter(None, (self.activity, *self.tags)))
        if subject and self.kind in _PURPOSES_BY_SUBJECT:
            return _PURPOSES_BY_SUBJECT[self.kind] + subject
        return _PURPOSES[self.kind]


def task_types(task: str) -> tuple[str, ...]:
    """Return the page types that matter for a task. With no task it returns none, meaning all."""
    if task and task not in TASKS:
        raise UsageError(f"there is no task named {task}", f"choose from {', '.join(TASKS)}")
    return TASKS.get(task, ())
