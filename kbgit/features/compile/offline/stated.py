"""Extraction with no model: only what was stated outright, in whole sentences, word for word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbgit.features.compile.language.replies import is_reminder, reminded_of
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.language.topics import is_about_workflow, tools_in
from kbgit.features.compile.language.voice import Sentence, mark_announced_pastes, spoken
from kbgit.features.compile.offline import cues, vetoes
from kbgit.features.compile.offline.cues import first_match, plain

_LONGEST_SENTENCE = 400
_REMARK = 200  # A message this short has one point to make.
_SPECIFICATION = 2000  # A message this long lays down one piece of work.
_FEWEST_WORDS = {"decision": 1, "abandoned": 1, "outcome": 1, "cause": 3, "guess": 3}
_NOTE_KINDS = {"cause": "lesson", "guess": "lesson", "fix": "bug-fixed", "fixed": "bug-fixed"}
_REASON = re.compile(r"(?:because|since|otherwise|that way|(?:the )?reason|it|they|that)\b")


@dataclass(frozen=True)
class Statement:
    kind: str
    sentences: tuple[Sentence, ...]


def stated(passages: Sequence[Passage]) -> list[Statement]:
    """Return the decisions, rules, corrections, causes, fixes and bugs that `passages` state."""
    is_conversation = any(passage.speaker != "document" for passage in passages)
    found: list[Statement] = []
    exchange_start = 0  # in `found`
    said_before: list[Sentence] = []
    for passage in mark_announced_pastes(passages):
        if passage.speaker == "tool" or (passage.speaker == "document" and is_conversation):
            continue
        own = [sentence for sentence in spoken(passage) if sentence.is_own]
        new = list(_statements(passage, own, said_before[-1:]))
        found[exchange_start:] = _still_standing(found[exchange_start:], passage, new)
        if passage.speaker == "user":
            recent = _without_retracted([*found[exchange_start:], *new], own)
            found[exchange_start:] = recent
            exchange_start = len(found) - sum(each in new for each in recent)
        else:
            found += new
        said_before = own or said_before
    return [Statement(_NOTE_KINDS.get(each.kind, each.kind), each.sentences) for each in found]


def _statements(passage: Passage, own: list[Sentence], lead: list[Sentence]) -> Iterator[Statement]:
    """Yield the statements of one message. `lead` is the last sentence of the message before."""
    sets_task = len(passage.text) <= _REMARK and any(vetoes.is_request(plain(s.text)) for s in own)
    kinds = [_kind(sentence, passage, sets_task) for sentence in own]
    taken = 0  # The sentences before this one are part of a statement already.
    for position, kind in enumerate(kinds):
        if not kind or position < taken:
            continue
        before = own[max(position - 1, 0) : position] or lead
        opening = _with_subject(kind, own[position], before)
        kind, rest = _completed(kind, passage, own[position:], kinds[position:])
        sentences = (*opening, *rest)
        if kind and opening and _names_enough(kind, " ".join(each.text for each in sentences)):
            taken = position + 1 + len(rest)
            yield Statement(kind, sentences)


def _kind(sentence: Sentence, passage: Passage, sets_task: bool) -> str:
    """Return the kind of statement that the sentence makes outright, or "" if it makes none."""
    if len(sentence.text) > _LONGEST_SENTENCE:
        return ""
    text = plain(sentence.text)
    if passage.speaker != "assistant":
        kind = _kind_from_person(sentence, text, len(passage.text), sets_task)
    elif passage.is_prompt:
        kind = first_match(cues.PROMPT, text)
    else:
        kind = first_match(cues.ASSISTANT, text)
    if kind:
        return "" if vetoes.is_vetoed(kind, text) else kind
    is_remark = passage.speaker == "user" and len(text) <= _REMARK
    if is_remark and is_reminder(cues.unquoted(sentence.text)):
        return "correction"
    return ""


def _kind_from_person(sentence: Sentence, text: str, message_length: int, sets_task: bool) -> str:
    kind = first_match(cues.FIRM, text)
    if kind == "rule" and message_length > _SPECIFICATION:
        # Deep in a specification, "..., never start over" is a detail of the feature.
        opens_as_rule = text.startswith(("always", "never", "do")) or cues.STANDING.search(text)
        if not opens_as_rule:
            return ""
    if not kind and sentence.line.kind == "item":
        kind = first_match(cues.HEADINGS, plain(sentence.heading[-200:]))
    if kind or vetoes.is_request(text):
        return kind
    return _kind_by_weak_cue(sentence, text, message_length, sets_task)


def _kind_by_weak_cue(sentence: Sentence, text: str, message_length: int, sets_task: bool) -> str:
    """Return the kind by phrases that are also common in tasks, so need a short message."""
    kind = ""
    if message_length <= _SPECIFICATION and is_about_workflow(sentence.text):
        kind = first_match(cues.CHOICES, text)
    if kind or message_length > _REMARK:
        return kind
    kind = first_match(cues.REMARKS, text)
    # Beside a request, "names must be unique" describes the feature in hand.
    if kind == "rule" and sets_task:
        return ""
    return kind


def _with_subject(kind: str, sentence: Sentence, before: list[Sentence]) -> list[Sentence]:
    """Return the sentence, after the one that its "it" stands for. Empty if there is none."""
    text = plain(sentence.text)
    if kind == "outcome" and re.search(r"\b(?:it|that|this|them)\b", text):
        return [*(each for each in before if len(each.text) <= _LONGEST_SENTENCE), sentence]
    if kind == "fix" or not vetoes.leans_back(text):
        return [sentence]
    if before and _can_be_subject(before[0], sentence):
        return [before[0], sentence]
    return []


def _can_be_subject(earlier: Sentence, sentence: Sentence) -> bool:
    if earlier.line is not sentence.line or not _is_plain_statement(earlier):
        return False
    return not vetoes.leans_back(plain(earlier.text))


def _completed(
    kind: str, passage: Passage, sentences: list[Sentence], kinds: list[str]
) -> tuple[str, list[Sentence]]:
    """Return what the first sentence comes to, and the later ones that belong with it.

    A cause takes its fix, a bug the word that it is unfixed, and a claim its reason.
    """
    first, following = sentences[0], sentences[1:3]
    if kind in ("cause", "guess"):
        fix = _fix_among(following)
        if kind == "guess" and not _is_firm_diagnosis(first, fix, passage):
            return "", []
        if fix:
            return "bug-fixed", fix
    if kind == "bug":
        for sentence in following:
            if cues.LEFT_UNFIXED.search(plain(sentence.text)):
                return "bug-opened", [sentence]
        return "", []
    if following and _explains(following[0], kinds[1], first, kind):
        return kind, following[:1]
    return kind, []


def _explains(sentence: Sentence, its_kind: str, claim: Sentence, claim_kind: str) -> bool:
    """Return True if the sentence gives the claim's reason, or says what is true instead."""
    if its_kind:
        return claim_kind == "outcome" and its_kind == "cause"
    is_reason = sentence.line is claim.line and _REASON.match(plain(sentence.text))
    return bool(is_reason) and _is_plain_statement(sentence)


def _fix_among(following: list[Sentence]) -> list[Sentence]:
    """Return the sentence that says what was done about a cause, if it precedes any other."""
    for sentence in following:
        text = plain(sentence.text)
        if cues.CAUSE.search(text):
            break
        if (cues.FIX.search(text) or cues.REMEDY.search(text)) and _is_plain_statement(sentence):
            return [sentence]
    return []


def _is_firm_diagnosis(guess: Sentence, fix: list[Sentence], passage: Passage) -> bool:
    """Return True if an assistant's diagnosis is more than a thought about code in progress."""
    text = plain(guess.text)
    if len(passage.text) <= _REMARK:
        return bool(fix or cues.ROOT_CAUSE.search(text) or "caused by" in text)
    return bool(fix) and ("root cause" in text or bool(tools_in(guess.text)))


def _names_enough(kind: str, text: str) -> bool:
    if kind == "correction" and is_reminder(text):
        return bool(reminded_of(text))
    if kind in ("decision", "rule", "correction", "abandoned", "outcome") and tools_in(text):
        return True
    return vetoes.substance(text) >= _FEWEST_WORDS.get(kind, 2)


def _is_plain_statement(sentence: Sentence) -> bool:
    if len(sentence.text) > _LONGEST_SENTENCE or not vetoes.substance(sentence.text):
        return False
    text = plain(sentence.text)
    return not (vetoes.is_request(text) or vetoes.is_vetoed("fix", text))


def _still_standing(
    exchange: list[Statement], passage: Passage, new: list[Statement]
) -> list[Statement]:
    """Return the statements of this exchange that the new message leaves standing.

    An assistant's diagnosis falls to its next one, or when the user says that it was wrong. A guess
    falls as soon as the assistant works on, since it then describes code that is being changed.
    """
    fallen: tuple[str, ...] = ()
    if passage.speaker == "user" and vetoes.NOT_SOLVED.search(plain(passage.text[:300])):
        fallen = ("cause", "guess", "bug-fixed", "fixed")
    elif passage.speaker == "assistant":
        diagnoses = any(each.kind in ("cause", "guess", "bug-fixed") for each in new)
        fallen = ("cause", "guess") if diagnoses else ("guess",)
    return [s for s in exchange if s.sentences[-1].speaker != "assistant" or s.kind not in fallen]


def _without_retracted(recent: list[Statement], own: list[Sentence]) -> list[Statement]:
    """Return the recent statements without those that a "scratch that" in `own` cancels."""
    kept = list(recent)
    for position, sentence in enumerate(own):
        is_retraction = vetoes.RETRACTION.search(plain(sentence.text[:100]))
        if is_retraction and (retracted := _retracted_by(own, position, kept)):
            kept.remove(retracted)
    return kept


def _retracted_by(own: list[Sentence], position: int, recent: list[Statement]) -> Statement | None:
    """Return the user's last statement before the retraction at `position`, if that is meant."""
    users = [each for each in recent if each.sentences[-1].speaker == "user"]
    earlier = [each for each in users if each.sentences[-1] not in own[position:]]
    if not earlier:
        return None
    last = earlier[-1]
    follows_it = position > 0 and own[position - 1] in last.sentences
    # A "never mind" in answer to the assistant may be about anything but a rule.
    is_explicit = "mind" not in own[position].text
    if follows_it or is_explicit or last.kind == "decision":
        return last
    return None
