"""Decides whether a page's score is high enough to interrupt a prompt with it.

Most real prompts need no page, yet share a few words with one. A score says little by itself,
since it grows with the prompt's length and the vault's size, so both are divided out.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.ranking import Query

_FLOOR = 2.4
_SURE_BONUS = 0.75
_LEAD_BONUS = 1.0
_CLEAR_LEAD = 2.5  # times the next page's score
# With fewer pages or terms than this there is less to match by chance, so the floor sinks.
_FULL_FLOOR_PAGES, _FULL_FLOOR_TERMS = 15, 2000
# In a large vault even telling words are on several pages, so the unit stops growing.
_LARGEST_UNIT = 4.0


def clears_floor(query: "Query", score: float, next_score: float, is_sure: bool) -> bool:
    """Return whether the score will do. `next_score` is that of the best other page."""
    unit = min(query.weight(""), _LARGEST_UNIT)  # The weight of a word that one page has.
    strength: float = score / unit / max(query.distinct, 1) ** 0.5
    if is_sure:
        strength += _SURE_BONUS
    if score >= _CLEAR_LEAD * next_score:
        strength += _LEAD_BONUS
    share: float = min(1, query.size / _FULL_FLOOR_PAGES, (query.length / _FULL_FLOOR_TERMS) ** 0.5)
    return strength >= _FLOOR * share
