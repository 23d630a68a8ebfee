"""The parts of a session's start that are read afresh: the working sets, and kb's own notices."""

from kbgit.base import local_files
from kbgit.base.failures import failures
from kbgit.base.files import read_bytes
from kbgit.base.inbox import queued
from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line

_TEMPLATE_TITLE = "# Working set"
_TEMPLATE_HEADINGS = ("## Current focus", "## Next steps", "## Open questions")


def working_set_file(places: Places, name: str) -> str:
    """Return the path of the screened copy of a working set. A hook never reads the file itself."""
    return places.in_cache(local_files.BRIEF, name)


def working_set(places: Places, name: str) -> str:
    """Return a working set's text, without properties, comments and unused template parts."""
    text = (read_bytes(working_set_file(places, name)) or b"").decode("utf-8", "replace")
    text = "".join([line.rstrip() + "\n" for line in text.splitlines()])
    if text.startswith("---\n") and "\n---\n" in text:
        text = text.partition("\n---\n")[2]
    first, *commented = text.split("<!--")
    text = first + "".join([part.partition("-->")[2] for part in commented])
    return _without_template(text)


def _without_template(text: str) -> str:
    """Drop blank lines, the template's title, and its headings that have nothing under them."""
    kept: list[str] = []
    for line in reversed(text.split("\n")):
        is_unused = line in _TEMPLATE_HEADINGS and (not kept or kept[-1] in _TEMPLATE_HEADINGS)
        if line.strip() and not is_unused and line != _TEMPLATE_TITLE:
            kept.append(line.rstrip())
    return "\n".join(reversed(kept))


def notices(places: Places, uncompiled: int | None, session_id: str) -> list[str]:
    """Return lines on what waits and what failed. With `uncompiled` None, only the latter."""
    lines = []
    if uncompiled is not None:
        waiting = uncompiled + sum([entry.session != session_id for entry in queued(places)])
        if waiting:
            sources = "1 source is" if waiting == 1 else f"{waiting} sources are"
            lines.append(f"{sources} pending, and not in these pages yet (`kb status`).")
    if failed := failures(places):
        _, task, message = failed[0]
        lines.append(f"kb's last {task} failed: {one_line(message, 120)} (`kb status`).")
    return lines
