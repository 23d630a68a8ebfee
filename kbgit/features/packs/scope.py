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

LESSONS = "Lessons"
PREFERENCES = "Preferences"
BUILD_AND_TEST = "Build and test"
WHERE_THINGS_ARE = "Where things are"
CONVENTIONS = "How things are done"
CHANGED_LATELY = "What changed lately"
# The project block's places in each section, as in the brief.
PLACES = {"Rules": 5, "Anti-patterns": 3, "Decisions": 3}
# Earlier types rank higher when nothing else tells two pages apart, as in the brief.
RULE_TYPES = ("tenet", "pattern", "process", "heuristic", "learning")

SECTIONS: dict[str, Sections] = {
    "project": {
        "Rules": RULE_TYPES,
        "Anti-patterns": ("anti-pattern",),
        "Decisions": ("decision",),
        LESSONS: ("false-belief",),
        "Workflows": ("workflow",),
        **_BACKGROUND,
    },
    "person": {PREFERENCES: ("concept", "entity"), **_RULES, **_PRACTICE},
    "domain": _EVERYTHING,
    "playbook": {
        "Processes": _PRACTICE["Processes"],
        **_RULES,
        "Decisions": ("decision",),
        "Patterns": ("pattern", "learning"),
    },
    "onboard": {
        BUILD_AND_TEST: ("process", "workflow", "environment"),
        WHERE_THINGS_ARE: _BACKGROUND["How it works"],
        "Traps": ("anti-pattern", "false-belief", "learning"),
        CONVENTIONS: ("tenet", "pattern", "heuristic"),
        CHANGED_LATELY: ("decision",),
    },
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
    "onboard": "What a newcomer needs, and the decisions of the last 90 days",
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
