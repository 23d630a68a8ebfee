"""A pack as text: a short block, or the full form. Both keep to their budget."""

from collections.abc import Callable, Sequence
from functools import partial
from string import digits

from kbgit.base.tokens import clip, count_tokens
from kbgit.base.wrapper import defuse, one_line
from kbgit.features.packs.entries import Entry
from kbgit.features.packs.scope import PLACES, SECTIONS, WHERE_THINGS_ARE
from kbgit.wiki.change import counted
from kbgit.wiki.stems import stems

# Under the promised 500 and 5,000: some tokenizers make more of code than the estimate does.
BLOCK_TOKENS, FULL_TOKENS = 460, 4200
# Left for the wrapper or the markers, and for the line that says what was left out.
_FRAME_TOKENS = 75
_NAME_TOKENS, _LINE_TOKENS, _PAGE_TOKENS = 12, 55, 500
_SHORTEST_LINE_TOKENS = 12
# A title this long says something, where a shorter one only names a subject.
_STATEMENT_WORDS = 5
# Either the title or the summary of such a page may be the very thing that it warns against.
_WARNINGS = ("anti-pattern", "false-belief")
_LEAD_IN_CHARS = 40
_FEWEST_REPEATED, _SHARE_REPEATED = 3, 0.6


def render_block(
    heading: str, entries: Sequence[Entry], kind: str, more: str
) -> tuple[str, list[Entry]]:
    """Return the short text, and the entries that it shows. A doubtful page must be pinned.

    `more` is the sentence that says where to find what was left out.
    """
    sure = [entry for entry in entries if entry.pinned or not entry.label]
    form: Callable[[Entry], str] = _short_line
    if kind == "project":
        sure = _with_a_place(sure)
        form = _form_that_fits(heading, sure)
    shown = _fit(heading, sure, BLOCK_TOKENS, form)
    return _text(heading, _by_section(shown, kind), len(entries), form, more), shown


def _with_a_place(entries: list[Entry]) -> list[Entry]:
    """Return the pinned entries and the best of each section that has places.

    Places that stay free go to the other sections, so a vault of lessons has a block too.
    """
    free = dict(PLACES)
    placed, others = [], []
    for entry in entries:
        if entry.pinned or free.get(entry.section, 0) > 0:
            placed.append(entry)
            free[entry.section] = free.get(entry.section, 0) - 1
        elif entry.section not in PLACES:
            others.append(entry)
    return placed + others[: max(sum(PLACES.values()) - len(placed), 0)]


def _form_that_fits(heading: str, entries: list[Entry]) -> Callable[[Entry], str]:
    """Return the longest form of line with which every entry that has a place gets it."""
    needed = {entry.path for entry in entries if entry.pinned or entry.section in PLACES}
    form: Callable[[Entry], str] = _short_line
    for tokens in range(_LINE_TOKENS, _SHORTEST_LINE_TOKENS, -2):
        if needed <= {entry.path for entry in _fit(heading, entries, BLOCK_TOKENS, form)}:
            break
        form = partial(_line, named=False, tokens=tokens)
    return form


def _by_section(entries: list[Entry], kind: str) -> list[Entry]:
    order = {heading: place for place, heading in enumerate(SECTIONS[kind])}
    return sorted(entries, key=lambda entry: order.get(entry.section, len(order)))


def render_full(
    heading: str, entries: Sequence[Entry], kind: str, more: str
) -> tuple[str, list[Entry]]:
    """Return the full text, and the entries that it shows. It has all that the block has.

    Every entry gets a line before any gets its whole text.
    """
    in_block = {entry.path for entry in render_block(heading, entries, kind, more)[1]}
    block_first = sorted(entries, key=lambda entry: entry.path not in in_block)
    shown = _fit(heading, block_first, FULL_TOKENS, _line)
    room = FULL_TOKENS - _FRAME_TOKENS - _cost(_text(heading, shown, 0, _line))
    whole = set()
    for entry in shown:
        if (extra := _cost(_whole(entry)) - _cost(_line(entry)) + 1) <= room:
            whole.add(entry.path)
            room -= extra

    def form(entry: Entry) -> str:
        return _whole(entry) if entry.path in whole else _line(entry)

    return _text(heading, _by_section(shown, kind), len(entries), form, more), shown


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
    if entry.section == WHERE_THINGS_ARE and entry.code_path:
        parts.append(f"see {entry.code_path}")
    if entry.only_in and not entry.claimed_by:
        parts.append(f"for {_first_paths(entry.only_in)}")
    if entry.claimed_by:
        parts.append(f"claimed by the {entry.claimed_by}")
    if entry.label:
        parts.append(entry.label)
    if not parts:
        return ""
    return one_line(f"({'; '.join(parts)})", 300)


def _first_paths(paths: tuple[str, ...]) -> str:
    if len(paths) == 1:
        return paths[0]
    return f"{paths[0]} and {len(paths) - 1} more"


def _file_name(entry: Entry) -> str:
    return entry.path.partition("#")[0].rpartition("/")[2]


def _short_line(entry: Entry) -> str:
    """Return the entry's line, without its file's name if that is as long as a sentence."""
    return _line(entry, named=count_tokens(_file_name(entry)) <= _NAME_TOKENS)


def _line(entry: Entry, *, named: bool = True, tokens: int = _LINE_TOKENS) -> str:
    if not entry.summary or entry.summary == entry.title:
        text = entry.title
    elif _repeats_title(entry):
        text = entry.summary
    else:
        text = f"{entry.title}: {entry.summary}"
    if tokens < _LINE_TOKENS:
        text = _whole_sentence(entry, text, tokens)
    said = clip(one_line(_in_project(entry, text), 2000), tokens)
    return defuse(f"- {said} {_credit(entry, named=named)}".rstrip())


def _whole_sentence(entry: Entry, text: str, tokens: int) -> str:
    """Return `text`, or if that would be cut, a summary or title that can stand in for it."""
    choices = [text]
    if entry.summary and entry.type not in _WARNINGS:
        choices.append(entry.summary)
    if len(entry.title.split()) >= _STATEMENT_WORDS and entry.type not in _WARNINGS:
        choices.append(entry.title)
    return next((choice for choice in choices if count_tokens(choice) <= tokens), text)


def _repeats_title(entry: Entry) -> bool:
    """Whether the summary has so much of the title that giving both would say it twice."""
    if entry.title.lower().rstrip("….") in entry.summary.lower().replace("`", ""):
        return True
    # A summary that will be cut may lose the very words that the title has.
    said = set(stems(clip(entry.summary, _LINE_TOKENS)))
    title = stems(entry.title)
    repeated = sum(word in said for word in title)
    is_warning = entry.type in _WARNINGS
    return not is_warning and repeated >= max(_FEWEST_REPEATED, _SHARE_REPEATED * len(title))


def _in_project(entry: Entry, text: str) -> str:
    return f"{entry.project}: {text}" if entry.project else text


def whole_text(entry: Entry) -> str:
    """Return the entry's text, below its summary unless that is in the text or the title."""
    summary = " ".join(entry.summary.lower().split()).rstrip(".…")
    if any(summary in " ".join(text.lower().split()) for text in (entry.title, entry.text)):
        return entry.text
    return f"{entry.summary}\n{entry.text}"


def _whole(entry: Entry) -> str:
    """Return the entry with its text below its title, or its line if that says it all."""
    text = clip(whole_text(entry), _PAGE_TOKENS)
    # A summary is often the text itself, without the few words that led up to it.
    lead_in, said, rest = text.lower().rpartition(entry.summary.lower().rstrip(".") or "\n")
    is_said = said and len(lead_in) <= _LEAD_IN_CHARS and "\n" not in lead_in and rest in ("", ".")
    if not text or (is_said and "…" not in _line(entry)):
        return _line(entry)
    body = "".join(f"\n  {row}" for row in text.split("\n") if row.strip())
    return defuse(f"- **{one_line(_in_project(entry, entry.title), 200)}** {_credit(entry)}{body}")
