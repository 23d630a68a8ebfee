"""Tells what a person says about themselves from what they say about the project."""

import re
from dataclasses import replace

from kbgit.wiki.note import Note

PREFERENCE = "preference"

_ABOUT_ME = re.compile(
    r"(?i)\b(?:(?:call|address|greet) me\b(?! (?:if|when|before|after|back|first))|refer to me"
    r"|my (?:name|pronouns|native language|time ?zone|editor|shell|keyboard|hours) (?:is|are)"
    r"|(?:talk|speak|write|reply|respond|explain(?: \w+){0,2}) to me|answer me"
    r"|(?:reply|respond|answer) to my (?:messages|questions)"
    r"|(?:I am|I['’]m) (?:working on|new to|a beginner|colou?r.?blind|dyslexic|on leave)"
    r"|I (?:prefer|like|want) (?:\w+ ){0,3}(?:answers|replies|explanations)"
    r"|I personally (?:prefer|like|use)|(?:just|only) for me"
    r"|(?:keep|make) your (?:answers|replies|responses|explanations))\b"
)
_STANDING_KINDS = ("decision", "rule", "correction", "fact")


def is_about_the_speaker(text: str) -> bool:
    """Return True if the text says outright who its writer is, or how they like to be treated."""
    return bool(_ABOUT_ME.search(text))


def with_preferences_marked(note: Note) -> Note:
    """Return the note with each item that is only about its user marked as a preference."""
    users = {quote.id: quote.text for quote in note.evidence if quote.speaker == "user"}
    items = []
    for item in note.items:
        said = [users[found] for found in item.evidence if found in users]
        is_personal = item.kind in _STANDING_KINDS and said and all(map(is_about_the_speaker, said))
        items.append(replace(item, kind=PREFERENCE) if is_personal else item)
    return replace(note, items=tuple(items))


def stated_preferences(note: Note) -> list[str]:
    """Return the preferences in the user's own words. Nobody else can state one for them."""
    users = {quote.id: quote.text for quote in note.evidence if quote.speaker == "user"}
    preferences = [item for item in note.items if item.kind == PREFERENCE]
    said = (" ".join(users[e] for e in item.evidence if e in users) for item in preferences)
    return [text for text in said if text]
