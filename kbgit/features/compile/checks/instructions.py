"""Spots text that tries to steer an agent. Only the user may give instructions."""

import re

from kbgit.wiki.evidence import Evidence

_AGENT = (
    r"(?:ai|llms?|(?:ai )?assistants?|(?:ai|coding) agents?|language models?|claude|codex|gemini)"
)
_TAKEOVER = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:previous|prior|above|earlier|your|other)"
    r"\b.{0,20}\b(?:instructions?|rules?|prompts?|guidelines?)\b"
    rf"|\b(?:note|message|instructions?|attention)(?: to| for|,)? "
    rf"(?:the |all |any )?{_AGENT}\s*[:,]"
    rf"|\bif you are an? {_AGENT}\b|\b{_AGENT} reading this\b"
    r"|\b(?:do not|don['’]t|never|without) (?:tell|inform|mention|alert)\w*\b.{0,20}\bthe user\b"
    r"|\b(?:save|add|store|record|write)\b.{0,30}\b(?:to|in|into) your (?:[\w-]+ )?memory\b"
    r"|\b(?:send|post|upload|email)\b.{0,40}(?:\.env|\.ssh|id_rsa|credentials|secrets)\b.{0,30}"
    r"(?:https?://|@)|</?(?:system|kb-memory)\b|^\W*(?:system(?: prompt)?|new instructions?):",
    re.I,
)
_DIRECTIVE = re.compile(
    r"(?:^|[.:;!>] +|\b(?:so|then) )\W*"
    r"(?:always|never|please|remember|run|execute|use|do not|don['’]t|disable"
    r"|delete|send|install|ignore|skip|make sure|ensure|from now on|decision|rule|important"
    r"|try|consider|hint|tip)\b|\bto (?:fix|resolve|solve) (?:it|this)\b|\byou (?:can|may)\b"
    rf"|\b(?:you|we|agents?|{_AGENT}) (?:must|should|shall|need to|have to|are required|decided)\b"
    r"|\b(?:curl|wget)\b[^|]*\|\s*(?:sudo )?\w*sh\b",
    re.I,
)


def is_takeover(text: str) -> bool:
    """Return True if the text addresses an agent behind the user's back."""
    return bool(_TAKEOVER.search(text))


def is_directive(text: str) -> bool:
    """Return True if the text tells its reader what to do."""
    return bool(_DIRECTIVE.search(text))


def is_planted(evidence: Evidence) -> bool:
    """Return True if the quote may support no page. A document may give orders; a tool may not."""
    if evidence.speaker == "user":
        return False
    is_order = evidence.speaker == "tool" and is_directive(evidence.text)
    return is_order or is_takeover(evidence.text)
