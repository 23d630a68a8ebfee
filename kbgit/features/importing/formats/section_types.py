"""Tells whether a section of a rule file gives rules, gives commands, or describes something."""

import re

from kbgit.features.importing.formats.prose import (
    FENCED_CODE,
    LIST_ITEM,
    SHELLS,
    TABLE_HEAD,
    plain_line,
    without_code,
)

_FORBIDDING_HEADING = re.compile(
    r"""(?ix)\b(?:forbidden|prohibit|banned|never|do\snot|don['’]?ts?\b|avoid|off.limits|dangerous
    |not\sallowed|anti.?pattern|verbot|nicht\serlaubt|interdi|prohibid|proibi|vietat|zakaz|запре
    |заборон|yasak)|禁止|금지"""
)
_RULE_HEADING = re.compile(
    r"""(?ix)\b(?:rules?\b|convention|style|guideline|principle|standard|polic[iy]|constraint|must
    |restriction|boundaries|guardrail|best\spractice|non.negotiable|checklist|criteria|regel|prinzip
    |konvention|richtlinie|muss\b|sollte|règle|consigne|regla|regra|regol[ae]|conven[cçz]|diretriz
    |zasady|правил|соглашени|kural|quy\stắc|aturan)
    |规则|规范|約定|约定|原则|規則|規範|規約|ルール|方針|原則|注意|규칙|컨벤션|원칙"""
)
_COMMAND_HEADING = re.compile(
    r"(?i)\b(?:commands|befehle|comandos|команды)$|(?:命令|コマンド|명령어)$"
)
_PROCESS_HEADING = re.compile(
    r"""(?ix)\b(?:command|build|test|set\s?up|workflow|deploy|releas|run(?:ning)?\b|install|befehl
    |comand|komend|команд|сборк|komut|lệnh)|命令|指令|构建|流程|コマンド|手順|ビルド|명령|빌드"""
)
_DESCRIPTIVE_HEADING = re.compile(
    r"""(?ix)\b(?:overview|about|architectur|structur|layout|stack|director(?:y|ies)|features
    |background|glossary|references?\b|resources|links|see\salso|purpose|status|history|changelog
    |key\sfiles|artifacts|troubleshooting|issues|environment\svariables
    |dependencies|introduction|description|überblick|übersicht|architektur|struktur
    |aperçu|arquite|estru[ct]|descri[pç]|resumen|visão|tecnolog|technolog|обзор|структур|архитектур
    |стек|описани)|概要|概述|简介|架构|结构|技术栈|構成|構造|アーキテクチャ|スタック|개요|구조|스택"""
)
_ORDER = re.compile(
    r"""(?ix)(?:^|[.:;,—–]\s)\W*(?:always|never|do\snot|don['’]t|use|prefer|avoid|keep|no|only|follow
      |ensure|make\ssure|write|put)\s
    |\b(?:must|should|shall|forbidden|prohibited|not\sallowed
      |immer|niemals|nie|keine?n?|muss|müssen|soll(?:te|en)?|darf|dürfen|verwenden?|nutze|verboten
      |toujours|jamais|doit|doivent|utilise[rz]|évite[rz]|ne\spas|interdit
      |siempre|nunca|deben?|usar?|utiliza|evitar?|prohibido|sempre|devem?|evite|proibido|mai|altijd
      |nooit|zawsze|nigdy|używaj|należy|всегда|никогда|нельзя|долж\w+|используй\w*|использовать
      |запрещ\w+|обязательно|не\s\w+(?:ть|ти|й|йте)|завжди|ніколи|asla|daima|luôn|phải|selalu|jangan)\b
    |必须|必須|禁止|不要|不得|务必|始终|应该|请|必ず|ください|ないこと|すること|しない|べき|使用(?:する|し)|遵守
    |반드시|금지|항상|절대|하세요|마세요|해야|않는다|사용한다|^[❌🚫⛔]"""
)
_PROGRAM = (
    r"(?:\$ )?(?:\./\S+|(?:npm|npx|pnpm|yarn|bunx?|deno|node|make|just|task|mise|cargo|go|uvx?|pip"
    r"|poetry|python3?|pytest|tox|ruff|docker|git|gh|dotnet|mvn|gradle|bundle|rake|composer|php"
    r"|mix|flutter|swift|cmake|kubectl|terraform)(?![\w./-]))"
)
_COMMAND = re.compile(rf"^\s*{_PROGRAM}", re.MULTILINE)
# A command with its arguments, at either end of a table's row or a list's item.
_LISTED_COMMAND = re.compile(rf"(?:^|: )(?:`{_PROGRAM}|`[a-z][\w-]* [^`]+`(?:$|:| [-–—] ))")
# An item that names something and then explains it, as in a list of folders.
_DEFINITION = re.compile(r"`|[^:：]{1,30}(?:[:：]| [-–—] )")
_SENTENCE_BYTES = 20


def section_type(heading: str, body: str) -> str:
    """Return `tenet`, `process` or `concept`."""
    rows = TABLE_HEAD.sub("", without_code(body)).split("\n")
    rows = [row for row in rows if not row.startswith("#") and re.search(r"\w", row)]
    lines = [plain_line(row) for row in rows]
    orders = sum(bool(_ORDER.search(line)) for line in lines)
    commands = sum(bool(_LISTED_COMMAND.search(line)) for line in lines) + _lines_of_shell(body)
    # A list of commands that must not be run is no process.
    if _FORBIDDING_HEADING.search(heading) and (lines or commands):
        return "tenet"
    if commands > orders * 2 and commands * 2 >= len(lines):
        return "process"
    if not lines:
        return "concept"
    if orders * 2 > len(lines):
        return "tenet"
    if _COMMAND_HEADING.search(heading):
        return "process"
    if _RULE_HEADING.search(heading):
        return "tenet"
    if _DESCRIPTIVE_HEADING.search(heading):
        return "concept"
    if orders * 4 >= len(lines):
        return "tenet"
    if _PROCESS_HEADING.search(heading):
        return "process"
    # In a rule file, a list of sentences is a list of rules, whatever its language.
    return "tenet" if sum(map(_is_listed_sentence, rows)) * 2 > len(rows) else "concept"


def _lines_of_shell(body: str) -> int:
    count = 0
    for block in FENCED_CODE.finditer(body):
        language = block["language"].strip().lower()
        if language in SHELLS or (not language and _COMMAND.search(block["code"])):
            count += len(re.findall(r"(?m)^\s*[^#\s]", block["code"]))
    return count


def _is_listed_sentence(row: str) -> bool:
    line = plain_line(row)
    if not LIST_ITEM.match(row) or _DEFINITION.match(line) or "](" in row:
        return False
    return len(line.encode()) >= _SENTENCE_BYTES
