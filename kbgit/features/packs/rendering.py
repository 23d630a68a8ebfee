"""A pack as text: a short block, or the full form. Both keep to their budget."""

from collections.abc import Callable, Sequence
from string import digits

from kbgit.base.tokens import clip, count_tokens
from kbgit.base.wrapper import defuse, one_line
from kbgit.features.packs.entries import Entry
from kbgit.wiki.change import counted
from kbgit.wiki.stems import stems

# Under the promised 500 and 5,000: some tokenizers make more of code than the estimate does.
BLOCK_TOKENS, FULL_TOKENS = 460, 4200
# Left for the wrapper or the markers, and for the line that says what was left out.
_FRAME_TOKENS = 75
_NAME_TOKENS, _LINE_TOKENS, _PAGE_TOKENS = 12, 55, 500
_LEAD_IN_CHARS = 40
_FEWEST_REPEATED, _SHARE_REPEATED = 3, 0.6


def render_block(heading: str, entries: Sequence[Entry], more: str) -> tuple[str, list[Entry]]:
    """Return the short text, and the entries that it shows. A doubtful page must be pinned.

    `more` is the sentence that says where to find what was left out.
    """
    sure = [entry for entry in entries if entry.pinned or not entry.label]
    shown = _fit(heading, sure, BLOCK_TOKENS, _short_line)
    return _text(heading, shown, len(entries), _short_line, more), shown


def render_full(heading: str, entries: Sequence[Entry], more: str) -> tuple[str, list[Entry]]:
    """Return the full text, and the entries that it shows.

    Every entry gets a line before any gets its whole text.
    """
    shown = _fit(heading, entries, FULL_TOKENS, _line)
    room = FULL_TOKENS - _FRAME_TOKENS - _cost(_text(heading, shown, 0, _line))
    whole = set()
    for entry in shown:
        if (extra := _cost(_whole(entry)) - _cost(_line(entry)) + 1) <= room:
            whole.add(entry.path)
            room -= extra

    def form(entry: Entry) -> str:
        return _whole(entry) if entry.path in whole else _line(entry)

    return _text(heading, shown, len(entries), form, more), shown


def _cost(text: str) -> int:
    """Estimate tokens, with extra for digits: some tokenizers spell out numbers and hashes."""
    return count_tokens(text) + sum(map(text.count, digits)) // 2


def _fit(
    heading: str, entries: Sequence[Entry], budget: int, form: Callable[[Entry], str]
) -> list[Entry]:
    """Return the entries that fit in `budget` tokens when each is written with `form`."""
    room = budget - _FRAME_TOKENS - _cost(defuse(heading))
    shown: list[Entry] = []
    sections: set[str] = set()
    for entry in entries:
        opening = "" if entry.section in sections else f"\n\n## {entry.section}"
        if (cost := _cost(f"{opening}\n{form(entry)}")) <= room:
            shown.append(entry)
            sections.add(entry.section)
            room -= cost
    return shown


def _text(
    heading: str, shown: Sequence[Entry], total: int, form: Callable[[Entry], str], more: str = ""
) -> str:
    sections: dict[str, list[str]] = {}
    for entry in shown:
        sections.setdefault(entry.section, []).append(form(entry))
    parts = [
        defuse(heading),
        *("\n".join([f"## {name}", *rows]) for name, rows in sections.items()),
    ]
    if total > len(shown):
        parts.append(f"Left out: {counted(total - len(shown), 'item')}. {more}")
    if not shown and not total:
        parts.append("Nothing is in it yet.")
    return "\n\n".join(parts)


def _credit(entry: Entry, *, named: bool = True) -> str:
    """Return the brackets after an entry: its file, whose claim it is, and any doubt."""
    parts = []
    if named:
        parts.append(_file_name(entry))
    if entry.claimed_by:
        parts.append(f"claimed by the {entry.claimed_by}")
    if entry.label:
        parts.append(entry.label)
    if not parts:
        return ""
    return one_line(f"({'; '.join(parts)})", 300)


def _file_name(entry: Entry) -> str:
    return entry.path.partition("#")[0].rpartition("/")[2]


def _short_line(entry: Entry) -> str:
    """Return the entry's line, without its file's name if that is as long as a sentence."""
    return _line(entry, named=count_tokens(_file_name(entry)) <= _NAME_TOKENS)


def _line(entry: Entry, *, named: bool = True) -> str:
    if not entry.summary or entry.summary == entry.title:
        text = entry.title
    elif _repeats_title(entry):
        text = entry.summary
    else:
        text = f"{entry.title}: {entry.summary}"
    said = clip(one_line(_in_project(entry, text), 2000), _LINE_TOKENS)
    return defuse(f"- {said} {_credit(entry, named=named)}".rstrip())


def _repeats_title(entry: Entry) -> bool:
    """Whether the summary has so much of the title that giving both would say it twice."""
    if entry.title.lower().rstrip("….") in entry.summary.lower().replace("`", ""):
        return True
    # A summary that will be cut may lose the very words that the title has.
    said = set(stems(clip(entry.summary, _LINE_TOKENS)))
    title = stems(entry.title)
    repeated = sum(word in said for word in title)
    is_warning = entry.type in ("anti-pattern", "false-belief")  # The title may say not to.
    return not is_warning and repeated >= max(_FEWEST_REPEATED, _SHARE_REPEATED * len(title))


def _in_project(entry: Entry, text: str) -> str:
    return f"{entry.project}: {text}" if entry.project else text


def _whole(entry: Entry) -> str:
    """Return the entry with its text below its title, or its line if that says it all."""
    text = clip(entry.text, _PAGE_TOKENS)
    # A summary is often the text itself, without the few words that led up to it.
    lead_in, said, rest = text.lower().rpartition(entry.summary.lower().rstrip(".") or "\n")
    is_said = said and len(lead_in) <= _LEAD_IN_CHARS and "\n" not in lead_in and rest in ("", ".")
    if not text or (is_said and "…" not in _line(entry)):
        return _line(entry)
    body = "".join(f"\n  {row}" for row in text.split("\n") if row.strip())
    return defuse(f"- **{one_line(_in_project(entry, entry.title), 200)}** {_credit(entry)}{body}")
