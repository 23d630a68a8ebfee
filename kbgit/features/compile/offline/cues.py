"""The English phrases by which a sentence says outright what it is.

Each is matched against `plain` text. A phrase belongs here only if it names the kind of statement
("we decided", "never", "the root cause"). Whatever must be inferred is left to a model.
"""

import re
from collections.abc import Sequence

Cues = Sequence[tuple[str, re.Pattern[str]]]  # a kind of statement, and its phrases

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
_FILLER = (
    r"ok(?:ay)?|no|nope|nah|yes|yeah|yep|oh|and|but|so|also|please|pls|just|actually|again|then"
    r"|right|well|now|btw|fyi|remember|note|important"
)
# "Remember that" before a whole clause, and not as in "remember that bug".
_REMEMBER_THAT = (
    r"(?:remember|note|(?:keep|bear) in mind|(?:don'?t|do not) forget) that"
    r"(?= (?:we|you|our|the|all|every|no)\b"
    r"| \S+ (?:is|are|must|should|has|have|needs?|uses?|runs?|always|never|only)\b)"
)
# The start of a clause, and the small words that may come first.
START = rf"(?:^|[,;:(] ?|[—–] ?| - )(?:(?:{_REMEMBER_THAT}|{_FILLER})[, ]+){{0,3}}"
_WE = r"\b(?:we|the team|our team)(?:'ve| have| has)?(?: \w+ly| all| already| just)?"
_WE_WILL = r"\b(?:let'?s|let us|we'?ll|we will|we(?:'?re| are)(?: going to| gonna)?)(?: just)?"
# What follows is a name or a kind of thing, and no pointer to something on the screen.
_NAMED = r"(?!(?:the|this|that|these|those|it|them|my|your|an?|any\w+|every\w+|what\w*|\d+)\b)"
# What follows is a verb that gives an order: "never log", but not "never mind" or "always fails".
_IMPERATIVE = (
    r"(?!(?:mind|been|seen|heard|had|got|was|again|the|an?|true|false|in|on|at|to|with|as|when|if"
    r"|before|after|\w+[^e\W]ed(?<!embed)|\w+[^s\W]s|\w{3,}ing)\b|[^a-z])"
)
_EVERYWHERE = (
    r"\b(?:(?:in|for|on|across) (?:this|our) (?:repo|repository|project|code ?base|team)"
    r"|anywhere|ever|in prod(?:uction)?|by hand)\b"
)
_DONT = (
    rf"{START}(?:don'?t|do not|avoid|stop(?= \w+ing))\b"
    r"(?! (?:worry|bother|know|think|see|need|want|have|care|get|like|understand))"
)
_FAULT = r"(?:issue|problem|bug|failure|error|crash)"
_UNFIXED = r"\b(?:(?:not|n't) (?:\w+ ){0,2}fix(?:ed|ing)?|unfixed|(?:left|leaving) (?:it|that))\b"


def plain(text: str) -> str:
    """Return the text in lower case, with no emphasis, and with quotations and code blanked."""
    return unquoted(text).lower()


def unquoted(text: str) -> str:
    return _QUOTED.sub("code", text.replace("’", "'").replace("*", ""))


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


def first_match(cues: Cues, text: str) -> str:
    """Return the kind of the first cue that the text has, or "" if it has none."""
    return next((kind for kind, cue in cues if cue.search(text)), "")


STANDING = any_of(
    r"\b(?:from now on|from here on|going forward|as a (?:general )?rule|by convention)\b",
    rf"{START}(?:in (?:the )?future|next time),? (?:please|always|never|don'?t|use|run|ask|make)\b",
    rf"{START}(?:\w+ ){{0,2}}(?:rule|convention|policy)(?: of thumb| here| for [^:]{{1,40}})?:",
    r"\b(?:our|team|project|house|^the) (?:rule|convention|policy) (?:here )?is\b",
)
_ORDER = any_of(
    rf"{START}(?:always|never(?:,? ever)?) {_IMPERATIVE}",
    r"\b(?:(?:make|be) sure (?:to|you|we)|remember to|(?:want|told) you to) (?:always|never)\b",
    rf"{_DONT}.*{_EVERYWHERE}|\bunder no circumstances\b",
)
_WE_DECIDED = any_of(rf"{_WE} (?:decided|agreed (?:to|on|that|never|not)|settled on)\b")
_DECIDED = any_of(
    _WE_DECIDED.pattern,
    rf"{_WE} (?:chose|chosen|picked|went with|adopted|opted|standardi[sz]ed on|ruled out)\b",
    r"\bi(?:'ve| have)? decided (?:that|on|against|to (?:use|go with|keep|stick|drop|switch))\b",
    rf"{START}(?:\w+ )?decision(?: made| (?:on|for) [^:]{{1,40}})?(?::| is\b)",
    rf"{START}(?:decision made,|(?:decided|agreed)(?::| to\b| on\b| that\b))",
    r"\b(?:revers|revert|undo)\w* (?:the|our|that|my) (?:\S+ )?decision\b",
)
ROOT_CAUSE = any_of(
    r"\broot cause(?: (?:of|for) [^:]{1,80}?)?(?: here)? (?:is|was|turned out)\b"
    r"(?! (?:clear|still|not|unknown|now|found|identified))"
)
_PAST_ROOT_CAUSE = any_of(r"\broot cause(?: (?:of|for) [^:]{1,80}?)? (?:was|turned out)\b")
CAUSE = any_of(
    ROOT_CAUSE.pattern,
    r"^\W*(?:the )?(?:root )?cause(?: found| identified)?(?::| [—–-] )",
    r"\b(?:is|was|were|are) (?:being |actually )?caused by\b",
    rf"\bthe (?:(?:real|actual|underlying) {_FAULT}|cause|culprit) (?:is|was)\b(?! clear)",
    r"\bthe (?:real|actual|true) (?:cause|culprit|reason) (?:is|was)\b(?! clear| still| not| unk)",
)
EXPLANATION = any_of(
    rf"\bthe {_FAULT} (?:was|is that)\b",
    r"\b(?:fail|br[eo]a?k|crash|h[au]ng|flak|tim\w+ out)\w*\b[^.]{0,80}\bbecause\b",
)
FIX = any_of(
    r"\bthe (?:fix|solution|workaround)(?: for [^:]{1,60}?)?(?::| (?:is|was) (?:to|\w+ing)\b)",
    r"\b(?:fixed|solved|resolved)(?: [^,.]{1,80}?)? by \w+ing\b",
    r"^\w{2,}ing .{8,} (?:fixe[sd]|solve[sd]|resolve[sd]) (?:it|this|that)\b",
    rf"{START}workaround:",
)
# These could be an order or any report of work, so they count only after a cause.
REMEDY = any_of(
    r"^\W*(?:fix|solution):",
    r"^(?:i|we)(?:'ve| have)? (?:fixed|set|raised|lowered|pinned|changed|switched|added|removed)\b",
)
# It says that something was fixed and not how, which is enough to retire an open bug.
_FIXED = any_of(
    r"^(?:(?:i|we)(?:'ve| have)?(?: just| now)? fixed\b|fixed(?::| the\b))",
    r"\b(?:is|are|has been|have been|was) (?:now )?fixed(?: now)?\W*$",
)
_OPEN_BUG = any_of(
    rf"{START}(?:known|open|unfixed) (?:bug|issue):",
    r"\bthere(?:'s| is) (?:still an?(?: \w+)?|an? (?:known|open)) bug(?::| (?:in|where|with)\b)",
    rf"\bbug\b.*{_UNFIXED}",
)
_BUG = any_of(r"\b(?:found|noticed|spotted|there(?:'s| is)) (?:\w+ ){1,3}bug\b", r"^\W*bug:")
LEFT_UNFIXED = any_of(_UNFIXED)
RULED_OUT = any_of(
    r"\bruled? (?:it|that|this|them|that one) out\b|\b(?:is|was|been|are|were) ruled out\b",
    r"\bi(?:'ve| have)? ruled out\b",
)
SETTLED = any_of(
    RULED_OUT.pattern,
    r"\b(?:hypothesis|theory|suspicion)\b.*\b(?:confirmed|refuted|was (?:wrong|right))\b",
)
_TRIED = any_of(
    r"^(?:\w+, )?(?!\w*thing\b)\w{2,}ing .{8,} (?:worked|(?:didn't|did not) (?:work|help))\b"
)
_HYPOTHESIS = any_of(r"\b(?:i suspect|my (?:hypothesis|theory|hunch) is)\b", rf"{START}hypothesis:")
_ACTION = any_of(
    rf"{START}(?:todo|action item|follow[- ]up):|\b(?:we still need to|remind me to)\b"
)
_LESSON = any_of(rf"{START}(?:(?:it )?turn(?:s|ed) out\b|(?:lesson(?: learn\w+)?|gotcha|til)[:,])")

_RULE = any_of(
    rf"\bwe (?:always|never) {_IMPERATIVE}",
    r"\b(?:must|should) (?:always|never)\b(?! have)",
    r"\w must\b(?! have (?:been|\w+ed)\b| be some)|\w{3}s have to\b",
    r"\b(?:is|are) (?:banned|forbidden|(?:always|never) (?:allowed|stored|kept))\b",
    rf"{START}(?:all|every) [\w -]{{3,40}} (?:is|are) \w+(?:ed|pt|en) (?:in|as|under|with|by)\b",
    rf"{START}(?:whenever|every time) you\b",
    rf"{START}(?:(?:i|we) )?prefer {_NAMED}.+ over ",
    rf"{_DONT} (?:use|using) {_NAMED}|{_DONT} \S+ .+(?:\bbecause\b|, (?:it|they)(?:'| \w+s\b))",
)
_CHOICE = any_of(
    rf"{_WE_WILL} (?:go(?:ing)? with|stick(?:ing)? with|standardi[sz]\w+ on|adopt\w*) {_NAMED}",
    rf"{_WE_WILL} (?:us|stor)(?:e|ing) {_NAMED}.*\b(?:for|as|in|instead of|rather than|because)\b",
    rf"\bwe(?:'?re| are|'?ve| have)? (?:switch|migrat|mov)(?:ed|ing) (?:[\w-]+ ){{0,3}}"
    rf"(?:from|off|out of|to) {_NAMED}(?!main|master|.*\bbranch)",
    rf"\bwe(?:'re| are)? (?:dropping|leaving|no longer \w+|not going to (?:use|support)) {_NAMED}",
    rf"{START}change of plans?\b",
)
_CORRECTION = any_of(
    rf"{START}we (?:only |don'?t |do not )?use {_NAMED}",
    rf"{START}use {_NAMED}[^ ,]+(?: [^ ,]+){{0,3}},? (?:not|instead of|rather than) {_NAMED}",
    r"^(?:no|nope|wrong|actually)\b[,.:! ]+(?!i |it |that |this ).+, not \w",
)
_BACKGROUND = any_of(
    r"^\W*(?:\w+,? )?(?:fyi|for (?:future reference|the record)|(?:keep|bear) in mind"
    r"|remember(?::| that)|(?:don'?t|do not) forget that)"
    r"(?!.*\b(?:i|you|was|were|just|now|already|(?:is|are) \w+ed\W*$)\b)"
)
# Often just a task. Compile makes a page of it only if it reverses a page that exists.
_CHANGE = any_of(
    rf"\w (?:instead of|rather than) {_NAMED}(?!\w+ing\b)|\b(?:no longer|any ?more)\b",
    rf"{START}(?:forget|scrap|ditch|drop|replace) (?:{_NAMED}|the \S+ (?:idea|plan)\b)",
    r"\b(?:changed (?:my|our) minds? (?:about|on)|g[ai]ve up on|did(?:n't| not) work out)\b",
    r"\b(?:(?:ripped|ripping) out|ha(?:s|ve) replaced|stopped using|got rid of)\b",
    r"\b(?:is|are) now \d",
    r"\bwe(?:'ve| have)? (?:rais|lower|increas|reduc|chang)ed the .+ to \d",
    r"^(?!the )\w.* (?:is|are) (?:fine|ok(?:ay)?|allowed) (?:now|again)\b",
)

# These count in a person's message of any length.
FIRM: Cues = (
    ("hypothesis", _HYPOTHESIS),
    ("action", _ACTION),
    ("bug-opened", _OPEN_BUG),
    ("outcome", SETTLED),
    ("decision", _DECIDED),
    ("rule", STANDING),
    ("rule", _ORDER),
    ("cause", CAUSE),
    ("lesson", _LESSON),
)
# These are as common in the details of a task, so the message must be short.
CHOICES: Cues = (("decision", _CHOICE), ("rule", _RULE), ("correction", _CORRECTION))
REMARKS: Cues = (
    *CHOICES,
    ("fix", FIX),
    ("cause", EXPLANATION),
    ("outcome", _TRIED),
    ("fact", _BACKGROUND),
    ("fixed", _FIXED),
    ("bug", _BUG),
    ("abandoned", _CHANGE),
)
# An assistant makes no rule. It guesses aloud, so a "guess" needs more to count.
ASSISTANT: Cues = (
    ("bug-opened", _OPEN_BUG),
    ("outcome", SETTLED),
    ("decision", _WE_DECIDED),
    ("cause", _PAST_ROOT_CAUSE),
    ("guess", CAUSE),
    ("guess", EXPLANATION),
    ("fixed", _FIXED),
    ("bug", _BUG),
)
# A script's prompt or an approved plan. A cause in the present tense is about to be fixed.
PROMPT: Cues = (("decision", _DECIDED), ("cause", _PAST_ROOT_CAUSE), ("lesson", _LESSON))
# Under such a heading, each item of a list is one.
HEADINGS: Cues = (
    ("rule", any_of(r"\b(?:rules|conventions|policies)\W*$")),
    ("decision", any_of(r"\b(?:decisions|we (?:decided|agreed))\W*$")),
)
