"""Counts the image's words, so that an answer which says one more often than the page has it is caught."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from layout.answers.matching.claims import estimate_length
from layout.answers.matching.normalization import match_key, split_atoms
from layout.answers.matching.word_index import MIN_SIMILARITY
from layout.boxes import Box
from layout.page.rendered import Word

SPACING_SLIP = 5  # characters: shorter than this, a match inside other words is chance
BLIND_ALLOWANCE = 1.6  # characters, for each that the ink with no second reading seems to hold
TRUSTED_BOXES = 3  # elements found inside their boxes, before a stray box counts against one
_PROSE = re.compile(r"\W*[A-Za-z][a-z]{2,}\W*")


class WordBudget:
    def __init__(self, words: Sequence[Word]) -> None:
        found = [(atom.key, word) for word in words for atom in split_atoms(word.text)]
        self._places: dict[str, list[Box]] = defaultdict(list)
        for text, word in found:
            self._places[text].append(word.box)
        self._vocabulary = list(self._places)
        self._left = Counter(text for text, _ in found)
        self._neighbours = {frozenset((a, b)) for (a, x), (b, y) in pairwise(found) if x.phrase == y.phrase}
        self._openers = {text for text, _ in found[:1]} | {
            b for (_, x), (b, y) in pairwise(found) if x.phrase != y.phrase
        }
        self._letters = "".join(match_key(word.text) for word in words)
        self._respaced: Counter[str] = Counter()
        self._blind_words = tuple(word for word in words if word.is_illegible and not word.mark)
        self._blind = BLIND_ALLOWANCE * estimate_length(self._blind_words)
        self._said_blind: Counter[str] = Counter()
        self._symbols = Counter(match_key(" ".join(word.text for word in words if not _PROSE.fullmatch(word.text))))
        self._boxes_right = 0
        self.previous = ""  # the word before, in the same cell or paragraph

    def draw(self, text: str, box: Box | None) -> bool:
        """Whether the key `text` is left, comes where it could, and lies in `box` if one is given."""
        if text not in self._places and len(text) >= SPACING_SLIP and text in self._letters:
            self._respaced[text] += 1  # the model or OCR ran words together
            self.previous = ""
            return self._respaced[text] <= self._letters.count(text)
        if text not in self._places and len(text) >= 3:
            scorer = Levenshtein.normalized_similarity
            near = process.extractOne(text, self._vocabulary, scorer=scorer, score_cutoff=MIN_SIMILARITY)
            text = near[0] if near else text
        previous, self.previous = self.previous, text
        in_order = not previous or text in self._openers or frozenset((previous, text)) in self._neighbours
        if not self._left[text] or not in_order or (box and not self._is_in(text, box)):
            return False
        self._left[text] -= 1
        return True

    @property
    def has_symbols(self) -> bool:
        return self._blind > 0 or self._symbols.total() > 0

    def draw_symbols(self, text: str) -> bool:
        """Whether the characters of `text` are left, in any order, in the words that could be parts of formulas."""
        if not (own := Counter(text)) <= self._symbols:
            return False
        self._symbols -= own
        return True

    def draw_blind(self, text: str, box: Box | None) -> bool:
        """Whether ink that has no second reading could still be `text`. A word said again must be on such ink."""
        self._said_blind[text] += 1
        heeds_box = self._trusts_boxes or self._said_blind[text] > 1
        if box and heeds_box and not any(box.overlaps(word.box) for word in self._blind_words):
            return False
        self._blind -= len(text)
        return self._blind >= 0

    @property
    def _trusts_boxes(self) -> bool:
        return self._boxes_right >= TRUSTED_BOXES

    def _is_in(self, text: str, box: Box) -> bool:
        inside = any(box.contains_centre(place) for place in self._places[text])
        self._boxes_right += inside
        return inside or not self._trusts_boxes
