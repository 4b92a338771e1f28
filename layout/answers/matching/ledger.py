"""The record of which of a page's words have been read, and by which answer.

A word is claimed once. That is what keeps a repeated row out of the result, and rows that really are identical in it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from layout.answers.matching.readings import Passage, WordReading
from layout.answers.matching.verification import values_differ
from layout.boxes import Box
from layout.page.grids import find_grids
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone


class Ledger:
    def __init__(self, rendered: RenderedPage, corrects: bool = False) -> None:
        """Starts an empty record. If `corrects`, the text layer overrules the model, so a difference needs no retry."""
        self.rendered, self.corrects = rendered, corrects
        self.grids = find_grids(rendered.rules, rendered.glyph)
        self.zones: Sequence[Zone] = ()
        self.passages: list[Passage] = []
        self.had_minor_omissions = False  # whether the models left out only scattered words, or headers and footers
        self.readings: dict[Word, WordReading] = {}
        self.excused: set[Word] = set()  # in a picture, or a sign that came with its text
        self.in_model_text: set[Word] = set()  # in the model's text, though matched to no reading
        self.answers = 0

    @property
    def open(self) -> list[Word]:
        """Returns the words that a retry shows: those unread or in doubt, and the marks among them."""
        return [word for word in self.rendered.words if not self.is_settled(word)]

    @property
    def to_retry(self) -> list[Word]:
        """Returns the words that call for a retry, because they are unread or in doubt."""
        return [word for word in self.open if not word.mark]

    @property
    def unread(self) -> list[Word]:
        return [word for word in self.to_retry if word not in self.readings]

    @property
    def coverage(self) -> float:
        total = sum(word.ink for word in self.rendered.words if not word.mark and word not in self.excused)
        return 1 - sum(word.ink for word in self.unread) / total if total else 1.0

    @property
    def to_place(self) -> list[Word]:
        """Returns the words that the result must have, besides those that are unread."""
        return [w for w in self.rendered.words if w not in self.in_model_text and (w.mark or w in self.readings)]

    @property
    def unconfirmed_drafts(self) -> list[Word]:
        """Returns the figures that OCR has only drafted, and that the answers leave out or give otherwise."""
        drafts = (word for word in self.rendered.words if word.is_draft and word not in self.in_model_text)
        return [word for word in drafts if word not in self.readings or _is_disputed(self.readings[word])]

    def replace_words(self, words: Mapping[Word, Word]) -> None:
        """Puts new readings by OCR in the place of some of the page's words."""
        for reading in set(self.readings.values()):
            reading.words = tuple(words.get(word, word) for word in reading.words)
        self.readings = {words.get(word, word): reading for word, reading in self.readings.items()}
        self.rendered = replace(self.rendered, words=tuple(words.get(word, word) for word in self.rendered.words))
        self.excused = {words.get(word, word) for word in self.excused}

    def is_settled(self, word: Word) -> bool:
        reading = self.readings.get(word)
        return not reading.doubtful if reading else word in self.excused

    def has_picture_at(self, box: Box) -> bool:
        return any(
            passage.kind == "picture" and passage.box and passage.box.contains_centre(box) for passage in self.passages
        )


def _is_disputed(reading: WordReading) -> bool:
    return reading.doubtful or values_differ(reading.text, " ".join(word.text for word in reading.words))
