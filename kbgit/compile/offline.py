"""Extraction with no model: only what was stated outright, in whole sentences, word for word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbgit.compile import offline_cues as cues
from kbgit.compile import offline_vetoes as vetoes
from kbgit.compile.offline_changes import CHANGED, GIVEN_UP
from kbgit.compile.offline_grammar import (
    dangles,
    general_truth,
    is_about_workflow,
    is_cosmetic,
    is_request,
    names_technology,
    plain,
    substance,
)
from kbgit.compile.sentences import Passage
from kbgit.compile.sentences_voice import Sentence, spoken

_LONGEST_SENTENCE = 400
_SHORT_MESSAGE = 600
_SPECIFICATION = 2000  # a message this long lays down one piece of work
_REMARK = 200  # a message this brief has one point to make
_FEWEST_WORDS = {"decision": 1, "rule": 1, "correction": 1, "abandoned": 1, "fact": 2}
_Cues = Sequence[tuple[str, re.Pattern[str]]]
_Said = list[tuple[Sentence, str]]  # a message's sentences, with their kinds
_OUTRIGHT_CUES: _Cues = (
    ("hypothesis", cues.HYPOTHESIS),
    ("action", cues.ACTION),
    ("decision", cues.DECIDED),
    ("rule", cues.ORDER),
    ("rule", cues.STANDING),
    ("cause", cues.CAUSE),
    ("lesson", cues.LESSON),
)
_CHOICE_CUES: _Cues = (
    ("decision", cues.DECISION),
    ("rule", cues.RULE),
    ("correction", cues.CORRECTION),
)
_PERSON_CUES: _Cues = (
    *_OUTRIGHT_CUES,
    *_CHOICE_CUES,
    ("abandoned", cues.ABANDONED),
    ("cause", cues.LIKELY_CAUSE),
    ("cause", cues.FOUND_CAUSE),
    ("fix", cues.FIX),
    ("lesson", cues.REMINDER),
    ("outcome", cues.OUTCOME),
    ("bug-opened", cues.OPEN_BUG),
)
_CHANGES: _Cues = (("abandoned", cues.REPLACEMENT), ("abandoned", GIVEN_UP), ("fact", CHANGED))
_LIST_HEADINGS: _Cues = (("rule", cues.RULES_HEADING), ("decision", cues.DECISIONS_HEADING))
# A guess counts only if a fix follows in the same message.
_ASSISTANT_CUES: _Cues = (
    ("decision", cues.ASSISTANT_DECISION),
    ("guess", cues.CAUSE_LABEL),
    ("cause", cues.CAUSE),
    ("fix", cues.FIX),
    ("fix", cues.FIX_LABEL),
)
# A prompt that no person typed can report a decision or a finding, but cannot make a rule.
_PROMPT_CUES: _Cues = (("decision", cues.DECIDED), ("cause", cues.CAUSE), ("lesson", cues.LESSON))
_CLOSING_CUES: _Cues = (*_ASSISTANT_CUES, ("cause", cues.LIKELY_CAUSE), ("cause", cues.LESSON))
_GUESSES: _Cues = (("guess", cues.LIKELY_CAUSE), ("guess", cues.REPORTED_CAUSE))
_ANY_CAUSE = (cues.CAUSE, cues.CAUSE_LABEL, cues.REPORTED_CAUSE, cues.LIKELY_CAUSE)
# What is added to a request in the same breath.
_RIDER = re.compile(r"(?:, (?:and|but)|, (?=we )|[;—]| -) ?(.+)")
_NOTE_KINDS = {"cause": "lesson", "fix": "bug-fixed"}


@dataclass(frozen=True)
class Statement:
    kind: str  # a kind of note item
    sentences: tuple[Sentence, ...]


@dataclass(frozen=True)
class _Message:
    is_short: bool
    is_remark: bool
    is_specification: bool
    is_last_word: bool  # the user speaks next
    is_prompt: bool  # a script or an agent sent it in the user's place
    sets_task: bool
    is_reply: bool  # it answers the assistant, or the assistant takes note of it


def stated(passages: Sequence[Passage]) -> list[Statement]:
    """The decisions, rules, corrections, causes and fixes that `passages` state."""
    found: list[Statement] = []
    turn_start = 0  # in `found`
    retracted: list[Sentence] = []
    said_before: _Said = []
    for number, passage in enumerate(passages):
        own = [sentence for sentence in spoken(passage) if sentence.is_own]
        message = _message(passage, own, passages[number + 1 : number + 2])
        kinds = [_kind(sentence, message) for sentence in own]
        found[turn_start:] = _still_standing(found[turn_start:], passage, kinds)
        if passage.speaker == "user":
            turn_start = len(found)
        found += [each for each in _grouped(own, kinds) if _lasts(each, message)]
        if passage.speaker == "user":
            said = list(zip(own, kinds, strict=True))
            retracted += _taken_back(said_before, said)
            said_before = said or said_before
    # By identity, since the same words may be said again later and meant.
    taken_back = set(map(id, retracted))
    return [each for each in found if taken_back.isdisjoint(map(id, each.sentences))]


def _message(passage: Passage, own: list[Sentence], following: Sequence[Passage]) -> _Message:
    is_short = passage.speaker != "assistant" and len(passage.text) <= _SHORT_MESSAGE
    answer = "".join(each.text[:40] for each in following if each.speaker == "assistant")
    return _Message(
        is_short,
        is_remark=len(passage.text) <= _REMARK,
        is_specification=passage.speaker == "user" and len(passage.text) > _SPECIFICATION,
        is_last_word=all(each.speaker == "user" or each.is_prompt for each in following),
        is_prompt=passage.is_prompt,
        sets_task=is_short and any(_sets_task(plain(each.text)) for each in own),
        is_reply=bool(
            cues.REPLY.search(plain(passage.text[:40]))
            or cues.ACKNOWLEDGEMENT.search(plain(answer))
        ),
    )


def _taken_back(before: _Said, now: _Said) -> Iterator[Sentence]:
    """A "scratch that" cancels the sentence before it, and a decision that was just made."""
    said = [*before, *now]
    for number in range(max(len(before), 1), len(said)):
        if vetoes.RETRACTION.search(plain(said[number][0].text[:100])):
            yield said[number - 1][0]
            latest = next((each for each in reversed(said[:number]) if each[1]), None)
            if latest and latest[1] == "decision":
                yield latest[0]


def _still_standing(turn: list[Statement], passage: Passage, kinds: list[str]) -> list[Statement]:
    """An assistant's diagnosis falls to its next one, or when the user says that it was wrong."""
    if passage.speaker == "user" and vetoes.NOT_SOLVED.search(plain(passage.text[:300])):
        fallen = {"lesson", "bug-fixed"}
    else:
        fallen = {"lesson"} if passage.speaker == "assistant" and "cause" in kinds else set()
    return [s for s in turn if s.sentences[0].speaker != "assistant" or s.kind not in fallen]


def _sets_task(text: str) -> bool:
    return is_request(text) or bool(vetoes.QUESTION.search(text))


def _kind(sentence: Sentence, message: _Message) -> str:
    if len(sentence.text) > _LONGEST_SENTENCE or sentence.text.rstrip("*").endswith((":", "…")):
        return ""
    text = plain(sentence.text)
    if message.is_prompt:
        kind = _first_match(_PROMPT_CUES, text)
    elif sentence.speaker == "assistant":
        kind = _said_by_assistant(sentence, text, message)
    else:
        kind = _said_by_person(sentence, text, message)
    if not kind or vetoes.QUESTION.search(text) or vetoes.BROKEN.search(text):
        return ""
    if substance(sentence.text) < _FEWEST_WORDS.get(kind, 3):
        return ""
    if kind in ("hypothesis", "action"):
        return kind
    is_passing = vetoes.PASSING.search(text) and not cues.STANDING.search(text)
    is_slip = kind in ("cause", "guess", "fix", "lesson", "outcome") and vetoes.SLIP.search(text)
    is_unsure = vetoes.DOUBT.search(text) or vetoes.HEARSAY.search(text)
    return "" if is_passing or is_slip or is_unsure else kind


def _said_by_assistant(sentence: Sentence, text: str, message: _Message) -> str:
    table = (*(_CLOSING_CUES if message.is_last_word else _ASSISTANT_CUES), *_GUESSES)
    kind = _first_match(table, text) if cues.ASSISTANT_TOPICS.search(text) else ""
    if not kind or vetoes.ANNOUNCEMENT.search(text):
        return ""
    if kind not in ("cause", "guess"):
        return kind
    # Its one-line status reports have the same cues, and explain nothing.
    is_thin = substance(sentence.text) < (4 if "root cause" in text else 5)
    return "" if is_thin or vetoes.UNSETTLED.search(text) else kind


def _said_by_person(sentence: Sentence, text: str, message: _Message) -> str:
    if cues.STANDING.search(text):
        return _first_match(_PERSON_CUES, text)
    # In "add a check that names must be unique", the rule is only part of a task.
    if is_request(text):
        rider = _RIDER.search(text)
        kind = _first_match(_PERSON_CUES, rider[1]) if rider else ""
        return kind or ("decision" if message.is_remark and cues.REASONED.search(text) else "")
    kind = _first_match(_OUTRIGHT_CUES, text)
    is_buried = kind == "rule" and not text.startswith(("always", "never", "do"))
    if is_buried and (message.is_specification or is_cosmetic(text)):
        return ""
    if not kind and sentence.line.kind == "item":
        kind = _first_match(_LIST_HEADINGS, plain(sentence.heading[-200:]))
    if kind or message.is_specification:
        return kind
    if is_cosmetic(text) or vetoes.LOCAL.search(text) or len(text) > _REMARK:
        return ""
    # Any weaker cue, in the middle of a longer message, specifies the feature in hand.
    is_about_work = is_about_workflow(sentence.text)
    if not message.is_short:
        return _first_match(_CHOICE_CUES, text) if is_about_work else ""
    if not (message.is_remark or is_about_work or cues.ASIDES.search(text)):
        return ""
    if kind := _first_match(_PERSON_CUES, text):
        return kind
    kind = _first_match(_CHANGES, text) or general_truth(
        text, amid_task=message.sets_task, in_reply=message.is_reply
    )
    # A document is all general truths, and its summary holds them.
    return "" if kind == "fact" and sentence.speaker != "user" else kind


def _lasts(statement: Statement, message: _Message) -> bool:
    """Most of what an assistant explains is its own half-written code, gone a minute later."""
    first = statement.sentences[0]
    if first.speaker != "assistant" or statement.kind == "decision":
        return True
    text = " ".join(each.text for each in statement.sentences)
    if cues.ROOT_CAUSE.search(plain(text)):
        return True
    is_general = cues.BEHAVIOUR.search(plain(text))
    if not is_general and vetoes.WORK_IN_HAND.search(plain(first.text)):
        return False
    is_settled = statement.kind == "bug-fixed" or "caused by" in text
    signs = (is_general, is_settled, names_technology(text))
    return message.is_remark or sum(map(bool, signs)) >= 2


def _grouped(sentences: list[Sentence], kinds: list[str]) -> Iterator[Statement]:
    """Keep a claim with its reason and with what its "it" stands for, and a fix with its cause."""
    groups: list[tuple[str, list[Sentence]]] = []
    awaits_fix = False
    for number, (sentence, kind) in enumerate(zip(sentences, kinds, strict=True)):
        before = sentences[number - 1] if number else None
        last = groups[-1][1] if groups else []
        is_next = bool(last) and last[-1] is before
        if awaits_fix and (kind == "fix" or (is_next and not kind and _is_remedy(sentence))):
            groups[-1] = ("bug-fixed", [*last, sentence])
        elif not kind:
            if is_next and kinds[number - 1] and _explains(sentence, last[-1]):
                last.append(sentence)
        elif kind == "fix" or not dangles(plain(sentence.text)):
            groups.append((kind, [sentence]))
        elif before and before.line is sentence.line:
            if is_next:
                last.append(sentence)
            elif kind != "fact" and _introduces(before):
                groups.append((kind, [before, sentence]))
        if groups and groups[-1][1][-1] is sentence:
            awaits_fix = groups[-1][0] in ("cause", "guess")
        elif awaits_fix and any(cue.search(plain(sentence.text[:100])) for cue in _ANY_CAUSE):
            awaits_fix = False  # The next fix belongs to this cause, which was not kept.
    for kind, group in groups:
        # With no cause, an assistant's fix is only a report of work done.
        is_report = kind == "fix" and group[0].speaker == "assistant"
        if kind != "guess" and not is_report:
            yield Statement(_NOTE_KINDS.get(kind, kind), tuple(group))


def _is_plain_statement(sentence: Sentence) -> bool:
    if len(sentence.text) > _LONGEST_SENTENCE or substance(sentence.text) < 2:
        return False
    text = plain(sentence.text)
    signs = (vetoes.DOUBT, vetoes.ANNOUNCEMENT, vetoes.PASSING)
    return not (text.endswith(":") or _sets_task(text) or any(s.search(text) for s in signs))


def _is_remedy(sentence: Sentence) -> bool:
    return _is_plain_statement(sentence) and bool(cues.REMEDY.search(plain(sentence.text)))


def _introduces(sentence: Sentence) -> bool:
    return _is_plain_statement(sentence) and not dangles(plain(sentence.text))


def _explains(sentence: Sentence, statement: Sentence) -> bool:
    if sentence.line is not statement.line or not _is_plain_statement(sentence):
        return False
    text = plain(sentence.text)
    # People say why in the next breath, with no "because".
    goes_on = sentence.speaker == "user" and not cues.NEW_TOPIC.search(text)
    return bool(cues.REASON.search(text) or (goes_on and not vetoes.CHATTER.search(text)))


def _first_match(table: _Cues, text: str) -> str:
    return next((kind for kind, cue in table if cue.search(text)), "")
