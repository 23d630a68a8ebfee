"""What an agent is told of a false belief: what is true and why, and never the bare guess."""

from kbgit.base.wrapper import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Passage

# The headings of such a page.
FALSE_GUESS, WHY_WRONG, TRUTH = "What we thought", "Why it is wrong", "What is true"


def correction(passages: "list[Passage]", size: int) -> str:
    """Return the page's passages but the guess, each after its heading, and the truth first."""
    kept = [each for each in passages if each["text"] and each["heading"] != FALSE_GUESS]
    kept.sort(key=lambda each: (each["heading"] != TRUTH, each["heading"] != WHY_WRONG))
    reasons = [each["text"] for each in kept if each["heading"] == WHY_WRONG]
    lines = []
    for each in kept:
        # Where the truth is not known, the page repeats the reason in its place.
        if each["heading"] != TRUTH or each["text"] not in reasons:
            label = f"{each['heading']}: " if each["heading"] else ""
            lines.append(label + one_line(each["text"], size // 2))
    return "\n".join(lines)[:size]
