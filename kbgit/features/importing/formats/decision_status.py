"""Reads whether a decision record is in force, from whatever its author wrote as its status."""

import re

from kbgit.features.importing.formats.prose import FENCED_CODE, plain_line, without_code
from kbgit.wiki.page import Page

_LABEL = r"status|statut|état|estado|stato|situação|статус|状态|狀態|状態|ステータス|상태|durum"
_HEADING = re.compile(rf"(?i)[\W\d]*(?:{_LABEL})\W*(?:\((?:{_LABEL})\))?")
_LINE = re.compile(rf"(?im)(?:^[^\w\n]*|[|·] *\**)(?:{_LABEL})[*_]* *[:：|][*_]* *(.+)")
_TABLE_RULE = re.compile(r"[ |:]*-[- |:]*")
_RELATION_LINE = re.compile(r"(?im)^[-*|> ]*(?:part\w+ )?(?:super[sc]ede[sd]|replaced by)\b.*")
_OPTION_HEADING = re.compile(r"(?i)option|alternati|example")
REPLACED_BY = re.compile(
    r"(?i)(?:(?:super[sc]eded|replaced)(?: in part| part\w+)?[ _-]by|(?:ersetzt|abgelöst) durch"
    r"|remplacée? par|(?:reemplazad|sustituid|substituíd)[oa] (?:por|pel[oa])|замен[её]н[оа]?)"
    r"\b\D{0,12}(\d+)?"
)
REPLACES = re.compile(r"(?i)\b(?:super[sc]edes|replaces)\b\D{0,12}(\d+)?")
PARTLY = re.compile(
    r"(?i)\b(?:part(?:ly|ial)|in part\b|parts? of|teilweise|partiel|parcial|частично)"
    r"|部分|一部|일부"
)
_NOTHING = re.compile(r"(?i)(?:by|durch|par|por)\W*(?:none|n/?a|nothing|null)?\W*$")
_WORDS = {
    "superseded": r"super[sc]eded|replaced|ersetzt durch|^\W*ersetzt\W*$|abgelöst|überholt|remplacé"
    r"|reemplazad|sustituid|substituíd|замен[её]н|取代|替代|置換|置き換え|대체",
    "deprecated": r"deprecated|obsol[eè]t|withdrawn|retired|reverted|abandon|veraltet|déprécié"
    r"|устарел|废弃|弃用|廃止|非推奨|폐기",
    "rejected": r"rejected|declined|not (?:accepted|approved|adopted)|abgelehnt|verworfen|rejeté"
    r"|refusé|rechazad|rejeitad|rifiutat|отклон|拒绝|否决|却下|不採用|거부|기각|반려",
    "proposed": r"propos|draft|pending|on hold|deferred|postponed|not yet"
    r"|(?:under|in) (?:review|discussion)|vorgeschlagen|entwurf|propuest|borrador|rascunho"
    r"|предлож|черновик|提议|提案|草案|保留|検討中|제안|초안",
    "active": r"accept|approved|adopted|implemented|\bactive|decided|agreed|amended|\bdone|\bfinal"
    r"|akzeptiert|angenommen|beschlossen|adopté|aceptad|aprobad|aceit|aprovad|accettat|принят"
    r"|接受|采纳|通过|承認|採用|採択|受理|승인|채택|수락",
}
_ANY_STATUS = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()), re.I)
_STRUCK_OUT = re.compile(r"~~.*?~~|^\s*[-*] \[ \].*", re.MULTILINE)
_CHOSEN = re.compile(r"\*\*(.+?)\*\*")


def status_lines(page: Page) -> list[str]:
    """Return the lines in which the record states its status, and what replaces it."""
    header = without_code("\n".join(each.text for each in page.sections if each.level < 2))
    lines = [*_stated(page).split("\n"), *_RELATION_LINE.findall(header)]
    for key in ("superseded_by", "superseded-by", "supersededBy"):
        lines += [f"Superseded by {value}" for value in page.values(key)]
    lines = [_STRUCK_OUT.sub("", line).strip() for line in lines]
    return [line for line in dict.fromkeys(lines) if line and not _NOTHING.search(line)]


def _stated(page: Page) -> str:
    if status := page.value("status") or page.value("Status"):
        return status
    for section in page.sections:
        if _HEADING.fullmatch(section.heading):
            return without_code(section.text).strip() or FENCED_CODE.sub(r"\g<code>", section.text)
    for section in page.sections:
        if section.level < 2 or not _OPTION_HEADING.search(section.heading):
            text = without_code(f"{section.heading}\n{section.text}")
            if status := _in_column(text) or _labelled(text):
                return status
    # A code block that opens the record holds its properties. A later one is an example.
    top = "\n".join(section.text for section in page.sections[:1] if section.level < 2)
    first = FENCED_CODE.match(top)
    return _labelled(first["code"]) if first else ""


def _labelled(text: str) -> str:
    found = _LINE.search(text)
    return found[1] if found else ""


def _in_column(text: str) -> str:
    """Return the status in a table that has a column for it and a single row."""
    rows = [row for row in text.split("\n") if row.startswith("|")]
    if len(rows) != 3 or not _TABLE_RULE.fullmatch(rows[1]):
        return ""
    cells = zip(rows[0].split("|"), rows[2].split("|"), strict=False)
    status = next((value for name, value in cells if _HEADING.fullmatch(name)), "")
    return status if _ANY_STATUS.search(status) else ""


def status_of(lines: list[str]) -> str:
    """Return kb's status for these lines, or "" if they state none that is known.

    Authors add a line when the status changes, so a later line that opens with one wins.
    """
    status = ""
    for line in lines:
        text = _current_part(line)
        first = _ANY_STATUS.search(text)
        if not first:
            continue
        opens_line = not re.search(r"[^\W\d]{3}", text[: first.start()])
        if is_partly_replaced(text):
            status = "active"
        elif REPLACED_BY.search(text) and not REPLACES.search(text):
            return "superseded"
        elif opens_line or not status:
            status = first.lastgroup or ""
    return status


def is_partly_replaced(line: str) -> bool:
    words = {found.lastgroup for found in _ANY_STATUS.finditer(line)}
    return bool(PARTLY.search(line) and words & {"superseded", "deprecated"})


def _current_part(line: str) -> str:
    """Return the one marked in `Proposed | **Accepted**`, or the last in `Proposed → Accepted`."""
    chosen = _CHOSEN.search(line)
    if chosen and line.count(" | ") > 1 and _ANY_STATUS.search(chosen[1]):
        return chosen[1]
    text = plain_line(line)
    last = re.split(r"→|->", text)[-1]
    return last if _ANY_STATUS.search(last) else text
