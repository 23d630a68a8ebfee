"""Finds the pages that list a question which is nearly what someone just asked."""

from kbgit.rank import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# "Commit this" and "commit these changes" ask the same.
_IMPLIED_TERMS = {"chang", "code"}
_TALK_WEIGHT = 0.25
_MOST_QUESTIONS_PER_TERM = 100  # This bounds a hook's work in a large vault.


def question_keys(terms: list[str]) -> set[tuple[int, str, str]]:
    """Return a question's keys: its terms under the two longest, since a prompt may lack one."""
    asked = sorted(set(terms) - _IMPLIED_TERMS)
    return {(store.QUESTION, term, " ".join(asked)) for term in sorted(asked, key=len)[-2:]}


def nearness_by_page(
    db: "Connection", requests: list[set[str]], talk: set[str]
) -> dict[int, float]:
    """Return, from 0 to 1, how near each page's nearest question is to any of the requests.

    A request is a set of terms. Those in `talk`, such as "please", hardly count against it.
    """
    sql = "SELECT page, target FROM keys WHERE kind = ? AND key = ? LIMIT ?"
    pages: dict[int, float] = {}
    for request in requests:
        asked = request - _IMPLIED_TERMS
        for term in asked:
            for page, terms in db.execute(sql, (store.QUESTION, term, _MOST_QUESTIONS_PER_TERM)):
                nearness = _nearness(asked, set(terms.split()), talk)
                pages[page] = max(pages.get(page, 0), nearness)
    return pages


def _nearness(request: set[str], question: set[str], talk: set[str]) -> float:
    """Return the share of the two texts' terms that both have."""
    shared = request & question
    if len(shared) == 1 and shared != question:
        return 0
    extra = request - question
    unshared = len(question - request) + len(extra - talk) + _TALK_WEIGHT * len(extra & talk)
    return 2 * len(shared) / (2 * len(shared) + unshared)
