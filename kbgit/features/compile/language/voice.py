"""Tells a speaker's own words from what they pasted or reported: logs, mail, posts and hearsay.

A pasted "always do X" must never become the user's rule, so doubt counts as pasted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kbgit.features.compile.language.sentences import Line, Passage, read_lines, split_line
from kbgit.wiki.evidence import Evidence, make_evidence

_SAYING = (
    r"sa(?:ys?|id)|wr(?:ote|ites)|sent|replie[sd]|(?:e-?mail|post|tweet|messag|text|comment)ed"
    r"|t(?:old|ells) (?:me|us)|claim(?:s|ed)|argue[sd]|insist(?:s|ed)|suggest(?:s|ed)"
    r"|recommend(?:s|ed)|advise[sd]|demand(?:s|ed)|forwarded|shared|asked|complained"
)
# Kinds of text that somebody else wrote.
_WRITING = (
    r"e-?mail|ticket|article|post|blog|tweet|thread|quote|excerpt|advice|feedback|comment|message"
    r"|review|claim|tip|paragraph|take"
)
_LEAD_IN = re.compile(
    rf"(?i)(?:\b(?:{_SAYING}|(?:{_WRITING})s?|reads|states|output|logs?|errors?|trace(?:back)?"
    r"|transcript|readme|docs?|snippet|pasted?|pasting|copied|plan|prompt|response|report|text|page"
    r"|summari[sz]e|translate|proofread|rewrite|following"
    r"|(?:got|get|see|saw|at|of|about|on|with|found|read|received|is) this)\b"
    r"[^:.!?]{0,50}|^(?:here(?:'s| is| are)|this is|from) [^:]{1,60}|^(?:from|subject)"
    r"|\b(?:their|according to) [^:.!?]{1,50}):(?: |$)"
)
# A lead-in with no colon: it asks for a view of a text, or says where the text came from.
_POINTS_AHEAD = re.compile(
    r"(?i)(?:\b(?:make of|think (?:of|about)|thoughts on|(?:opinion|take|view) (?:on|of)|agree with"
    r"|(?:reply|respond) to|summari[sz]e|translate|proofread|fact.check)"
    r" (?:this|these|the following)(?=\W*$| from )"
    rf"|\b(?:this|these|the following)(?: \w+){{0,2}} (?:{_WRITING})s?\b(?=.*\?$)"
    rf"|^\W*(?:\w+ ){{0,2}}(?:here(?:'s| is)|look at|read|check out|see|saw|found|got|received)"
    rf" (?:this|an?|the following)(?: \w+){{0,2}} (?:{_WRITING})\b"
    rf"|^here(?:'s| is) what .{{1,60}}\b(?:{_SAYING})\b"
    r"|\b(?:saw|found|read|got|copied) this (?:on|in|from|online)\b"
    rf"|(?<!\bi)(?<!\bwe)(?<!\byou) (?:{_SAYING})(?: me| us)? (?:this|the following)\b"
    r"(?=\W*$| (?:on|in|to|today|yesterday)\b))"
)
# "My colleague says we should always rebase" is the colleague's rule.
_REPORTED = re.compile(
    rf"(?i)^(?!.{{0,20}}\b(?:i|we|you|u)(?:'ve| have)?(?: \w+)? (?:{_SAYING}|thinks?)\b)"
    rf"(?:\W*according to\b|[^,;:]{{1,60}}\s(?:{_SAYING}|thinks|wants)\b,?)"
    r".{0,60}\b(?:always|never|should|must|ha(?:ve|s) to|don'?t|do not)\b"
)
_ADOPTED = re.compile(r"(?i)[,;] so\b|\b(?:i|we) agree\b|\bfrom now on\b.*\b(?:please|let'?s)\b")
# This hands the sentences before it to somebody else.
_DISOWNS = re.compile(
    rf"(?i)\W*(?:at least,? )?that(?:'s| is) what (?!i\b|we\b).{{1,60}}(?:{_SAYING})"
)
# "Never put tokens in logs: they leak" and "Rule for docs: ..." introduce nothing.
_OWN_POINT = re.compile(
    r"(?i)\b(?:always|never|from now on|going forward|rules?|conventions?|decisions?|decided|we use"
    r"|let'?s|don'?t|lesson|cause|remember|change of plan|bug|known issue"
    r"|i(?:'ve)?(?: already)? (?:said|told|asked))\b"
)
_SOMEONE_ELSE = re.compile(
    rf"(?i)(?<!\bi )(?<!already )(?<!'ve )\b(?:{_SAYING}|past\w+|copied|their|from (?!now))"
)
_MACHINE = re.compile(
    r"^(?:[$❯⏺⎿│┌└├✔✓✗✅❌⚠🔍{}<]|\[(?!Image)|@@|--|\+\+|//|/\*|Traceback|at \S+ \(|File \""
    r"|npm [A-Z]|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d"
    r"|(?:\w*Error|error|ERROR|fatal|WARN\w*|[Ww]arning|INFO|DEBUG|FAIL\w*|hint)\b ?[:\[A-Z])"
    r"|(?:[{}]|\);)$|\.\w{1,4}:\d+:"
)
_REMARK = re.compile(r"(?i)(?:anyway|so|ok(?:ay)?|btw|fyi|never ?mind)\b")
# A pasted mail can end like this too, but a log cannot.
_REMARK_ON_LOG = re.compile(r"(?i)(?:we|i|let'?s|from now on|turns out|(?:the )?root cause)\b")
_LONGEST_LEAD_IN = 500


@dataclass(frozen=True, slots=True)
class Sentence:
    speaker: str  # `document` for what a user only passed on
    text: str
    line: Line
    is_own: bool
    heading: str  # the heading or lead-in that it stands under
    time: str = ""

    def evidence(self) -> Evidence:
        return make_evidence(self.speaker, self.text, time=self.time)


def mark_announced_pastes(passages: Sequence[Passage]) -> list[Passage]:
    """Return the passages, with `document` as the speaker of each that the user announced.

    People send "A customer emailed this:" and then the mail, as two messages.
    """
    marked = []
    is_announced = False
    for passage in passages:
        if passage.speaker != "user":
            marked.append(passage)
            is_announced = is_announced and passage.speaker != "document"
        elif is_announced and not is_remark(passage.text):
            marked.append(replace(passage, speaker="document"))
            is_announced = False
        else:
            marked.append(passage)
            is_announced = bool(closing_lead_in(passage.text))
    return marked


def is_remark(message: str) -> bool:
    """Return True if the message opens as the user's own remark, so that it is no paste."""
    return bool(_REMARK.match(message))


def spoken(passage: Passage) -> Iterator[Sentence]:
    """Yield every sentence of `passage`, code and pastes included, with whose words they are."""
    lines = list(read_lines(passage.text))
    is_user = passage.speaker == "user"
    pasted = _pasted(lines) if is_user else range(0)
    heading = ""
    for number, line in enumerate(lines):
        texts = [line.text] if line.kind == "code" else split_line(line.text)
        own: set[int] = set()
        if line.kind in ("prose", "item") and passage.speaker != "tool" and number not in pasted:
            own = _own_positions(texts, is_user)
        for position, text in enumerate(texts):
            speaker = passage.speaker
            if is_user and position not in own:
                speaker = "document"
            yield Sentence(speaker, text, line, position in own, heading, passage.time)
        heading = _heading_after(line, heading)


def _heading_after(line: Line, heading: str) -> str:
    """Return the heading that applies after `line`, given the one that applied before it."""
    if line.kind == "heading" or (line.kind == "prose" and line.text.endswith(":")):
        return line.text
    if line.kind == "prose":
        return ""
    return heading


def _own_positions(texts: list[str], is_user: bool) -> set[int]:
    """Return which sentences of one line are neither quoted nor reported."""
    own: set[int] = set()
    in_quotes = False
    for position, text in enumerate(texts):
        if is_user and _introduces_paste(text):
            break
        if is_user and _DISOWNS.match(text):
            own.clear()
        if not (in_quotes or _is_quotation(text) or (is_user and _is_reported(text))):
            own.add(position)
        if _quote_marks(text) % 2 == 1:
            in_quotes = not in_quotes
    return own


def _quote_marks(text: str) -> int:
    return sum(map(text.count, '"“”'))


def _is_quotation(text: str) -> bool:
    return text[0] in '"“' and (_quote_marks(text) == 1 or text[-1] in '"”')


def _is_reported(sentence: str) -> bool:
    report = _REPORTED.match(sentence[:_LONGEST_LEAD_IN])
    if not report or _ADOPTED.search(sentence):
        return False
    return not _OWN_POINT.match(sentence)


def _introduces_paste(sentence: str) -> bool:
    start = sentence[:_LONGEST_LEAD_IN].replace("’", "'")
    lead_in = (":" in start and _LEAD_IN.search(start)) or _POINTS_AHEAD.search(start)
    if not lead_in:
        return False
    words = start[: lead_in.end()]
    return bool(_SOMEONE_ELSE.search(words) or not _OWN_POINT.search(words))


def closing_lead_in(text: str) -> str:
    """Return the message's last sentence if it announces a paste that is yet to come, or ""."""
    lines = list(read_lines(text[-_LONGEST_LEAD_IN:]))
    if not lines or lines[-1].kind != "prose":
        return ""
    last = split_line(lines[-1].text)[-1]
    # With a link, an image or other lines, the text that is meant has already been given.
    is_bare = len(lines) == 1 and not re.search(r"[:\[/`\"“]", text)
    if (last.endswith(":") or is_bare) and _introduces_paste(last):
        return last
    return ""


def _pasted(lines: list[Line]) -> range:
    """Return the lines from the first sign of a paste to the user's closing remark, if any."""
    for number, line in enumerate(lines):
        if line.kind in ("code", "quote"):
            continue
        if line.text.startswith("#") or _MACHINE.search(line.text[:500]):
            return range(number, _end_of_paste(lines, number))
        if any(map(_introduces_paste, split_line(line.text))):
            following = lines[number + 1].kind if number + 1 < len(lines) else ""
            is_marked_off = line.text.endswith(":") and following in ("code", "quote")
            if following and not is_marked_off:
                return range(number + 1, _end_of_paste(lines, number + 1))
    return range(0)


def _end_of_paste(lines: list[Line], start: int) -> int:
    last = next(n for n, line in enumerate(lines) if line.paragraph == lines[-1].paragraph)
    is_log = _MACHINE.search(lines[start].text[:500])
    closing = lines[last].text
    is_users_again = is_remark(closing) or (is_log and _REMARK_ON_LOG.match(closing))
    if last > start and is_users_again:
        return last
    return len(lines)
