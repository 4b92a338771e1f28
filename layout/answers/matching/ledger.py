"""The account of a page: which of its words have been read, and by which answer.

A word is claimed once. That is what keeps a repeated row out of the result, and real twins in it.
"""

from collections.abc import Sequence

from layout.answers.matching.readings import Passage, Reading
from layout.page.grids import find_grids
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone


class Ledger:
    def __init__(self, rendered: RenderedPage, corrects: bool = False) -> None:
        """With `corrects`, a text layer has the last word, so a reading that differs from it needs no retry."""
        self.rendered, self.corrects = rendered, corrects
        self.grids = find_grids(rendered.rules, rendered.glyph)
        self.zones: Sequence[Zone] = ()
        self.passages: list[Passage] = []
        self.had_only_strays = False  # when the rest was taken from the page
        self.readings: dict[Word, Reading] = {}
        self.excused: set[Word] = set()  # in a picture, or a sign that came with its text
        self.said: set[Word] = set()  # in the model's text, though tied to no reading
        self.answers = 0

    @property
    def open(self) -> list[Word]:
        """The words that a retry shows: those unread or in doubt, and the marks among them."""
        return [word for word in self.rendered.words if not self.is_settled(word)]

    @property
    def wanted(self) -> list[Word]:
        return [word for word in self.open if not word.mark]

    @property
    def unread(self) -> list[Word]:
        return [word for word in self.wanted if word not in self.readings]

    @property
    def coverage(self) -> float:
        total = sum(word.ink for word in self.rendered.words if not word.mark and word not in self.excused)
        return 1 - sum(word.ink for word in self.unread) / total if total else 1.0

    @property
    def to_place(self) -> list[Word]:
        """The words that the result must have, besides those that are unread."""
        return [w for w in self.rendered.words if w not in self.said and (w.mark or w in self.readings)]

    def is_settled(self, word: Word) -> bool:
        reading = self.readings.get(word)
        return not reading.doubtful if reading else word in self.excused
