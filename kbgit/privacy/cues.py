"""Tells which of the detectors' cues a text holds, so that only those patterns have to run.

A cue is a short text, such as "curl " or "passwd", without which a pattern cannot match.
"""

from collections.abc import Iterable

_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 40


class CueFinder:
    """Remembers the words that hold no cue, since most words recur and need no second search."""

    def __init__(self, cues: Iterable[str]) -> None:
        # A cue may span words, but its longest word always lies within one word of the text.
        self._cues_by_word: dict[str, list[str]] = {}
        for cue in set(cues):
            self._cues_by_word.setdefault(max(cue.split(), key=len), []).append(cue)
        self._harmless: set[str] = set()

    def cues_in(self, text: str) -> set[str]:
        """Return the cues that occur anywhere in `text`."""
        words = set(text.split()) - self._harmless
        joined = " ".join(words)
        cue_words = [cue_word for cue_word in self._cues_by_word if cue_word in joined]
        if len(self._harmless) + len(words) <= _MOST_REMEMBERED:
            self._remember_harmless(words, cue_words)
        return {cue for word in cue_words for cue in self._cues_by_word[word] if cue in text}

    def _remember_harmless(self, words: set[str], cue_words: list[str]) -> None:
        short = {word for word in words if len(word) <= _LONGEST_REMEMBERED}
        holding = {word for cue_word in cue_words for word in short if cue_word in word}
        self._harmless.update(short - holding)
