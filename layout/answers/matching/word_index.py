"""The unread words that an answer may claim, indexed for look-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from layout.answers.matching.normalization import match_key
from layout.boxes import Box, bounding_box
from layout.page.rendered import Word
from layout.page.spelling import HYPHENS
from layout.page.words import by_phrase

Run = tuple[Word, ...]

MAX_RUN_WORDS = 3  # OCR may split one word in as many
MIN_SIMILARITY = 0.66  # one letter wrong in three
MAX_WORD_LENGTH = 14  # characters: longer than this, a "word" is a line of a script without spaces


class WordIndex:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.claimed: set[Word] = set()
        self.before: dict[Word, Word] = {}
        self.after: dict[Word, Word] = {}
        self._runs: dict[str, list[Run]] = defaultdict(list)
        self.marks = [word for word in words if word.mark]
        writing = [word for word in words if not word.mark]
        for a, b in pairwise(writing):
            if a.phrase == b.phrase and a.box.x_overlap(b.box) > -3 * max(a.box.height, b.box.height):
                self.after[a], self.before[b] = b, a
        self._wraps = _line_wraps(writing)
        for word in writing:
            for run in self._runs_from(word):
                self._runs["".join(match_key(part.text) for part in run)].append(run)
        self._keys = list(self._runs)
        self._prefixes = {text[:end] for text in self._keys for end in range(1, len(text) + 1)}
        self._long = [text for text, runs in self._runs.items() if len(text) > MAX_WORD_LENGTH and len(runs[0]) == 1]

    def unclaimed(self, area: Box | None = None) -> list[Word]:
        """Returns the words that are not claimed yet, or those of them that are centred in `area`."""
        return [
            word for word in self.words if word not in self.claimed and (not area or area.contains_centre(word.box))
        ]

    def begins_a_word(self, text: str) -> bool:
        return text in self._prefixes

    def exact(self, text: str) -> list[Run]:
        return [run for run in self._runs.get(text, ()) if self.claimed.isdisjoint(run)]

    def unspaced(self, text: str) -> Iterator[Run]:
        """Yields the longer runs of words that spell `text` with their spaces left out."""
        for end in range(1, min(len(text), MAX_WORD_LENGTH * 2)):
            for first in self.exact(text[:end]):
                for run in self._runs_from(first[0], len(text)) if len(first) == 1 else ():
                    spelt = "".join(match_key(word.text) for word in run)
                    if not text.startswith(spelt) or run[-1] in self.claimed:
                        break
                    if spelt == text and len(run) > MAX_RUN_WORDS:
                        yield run

    def near(self, text: str) -> list[tuple[Run, float]]:
        """Returns the runs of words that `text` could be a misreading of, each with its similarity."""
        scorer = Levenshtein.normalized_similarity
        found = process.extract(text, self._keys, scorer=scorer, score_cutoff=MIN_SIMILARITY, limit=6)
        return [(run, similarity) for other, similarity, _ in found if other != text for run in self.exact(other)]

    def within(self, text: str) -> Iterator[tuple[Run, int, int]]:
        """Yields the very long words that occur roughly in `text`, with where they start and end."""
        for other in self._long:
            found = fuzz.partial_ratio_alignment(other, text, score_cutoff=80)
            if found and found.dest_end - found.dest_start > MIN_SIMILARITY * len(other):
                yield from ((run, found.dest_start, found.dest_end) for run in self.exact(other))

    def free_before(self, word: Word) -> Word | None:
        return None if (other := self.before.get(word)) in self.claimed else other

    def free_after(self, word: Word) -> Word | None:
        return None if (other := self.after.get(word)) in self.claimed else other

    def _runs_from(self, word: Word, longest: int = MAX_RUN_WORDS) -> Iterator[Run]:
        run: Run = ()
        following: Word | None = word
        while following and match_key(following.text) and len(run) < longest:
            run += (following,)
            yield run
            following = self.after.get(following) or self._wraps.get(following)


def _line_wraps(words: list[Word]) -> dict[Word, Word]:
    """Maps each line's last word to the first word of the next line. Models join the two, with a hyphen or without."""
    phrases = by_phrase(words)
    starts = [phrase[0] for phrase in phrases if phrase[0].text[:1].isalpha()]
    x0, y0, x1, _ = np.array([word.box for word in starts]).reshape(-1, 4).T
    wraps = {}
    for phrase in phrases:
        if starts and phrase[-1].text.rstrip(HYPHENS)[-1:].isalpha():
            line = bounding_box(word.box for word in phrase)
            drop = y0 - line.cy
            under = (drop > 0) & (drop < 2.5 * line.height) & (x0 < line.x1) & (x1 > line.x0 - 8 * line.height)
            if under.any():
                wraps[phrase[-1]] = starts[int(np.where(under, np.abs(x0 - line.x0) + 8 * drop, np.inf).argmin())]
    return wraps
