"""The model's text, matched word by word to the page's ink."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

from layout.answers.dialects.answer import AnswerEntry
from layout.boxes import Box, bounding_box, group_into_lines
from layout.page.direction import in_logical_order
from layout.page.rendered import Word, WordSource
from layout.result import ElementKind

T = TypeVar("T")


@dataclass(eq=False)
class WordReading:
    """The text that is taken for one of the page's words, or for a few in a row."""

    words: tuple[Word, ...]
    text: str  # with the punctuation and the space that follow it
    doubtful: bool = False  # the text layer or OCR has other digits
    source: Literal["model"] | WordSource = "model"
    start: int = 0  # of its text, in its entry's
    is_unverifiable: bool = False  # a formula or handwriting, which the page's words cannot check: it is kept as is

    @property
    def box(self) -> Box:
        return bounding_box([word.box for word in self.words])


@dataclass(eq=False)
class Fragment:
    """The part of one cell or one paragraph that matched the page."""

    entry: AnswerEntry
    readings: list[WordReading]
    marks: list[Word] = field(default_factory=list)  # signs that go with it

    @cached_property
    def box(self) -> Box:
        return bounding_box([word.box for reading in self.readings for word in reading.words])

    @property
    def extent(self) -> Box:
        return bounding_box([self.box, *(mark.box for mark in self.marks)])

    @property
    def text(self) -> str:
        return "".join(reading.text for reading in self.readings).strip()

    @cached_property
    def phrases(self) -> set[int]:
        return {word.phrase for word in self.words}

    @property
    def words(self) -> list[Word]:
        return [word for reading in self.readings for word in reading.words]


@dataclass(eq=False)
class Passage:
    """The part of one element of one answer that matched the page."""

    kind: ElementKind
    box: Box | None  # the model's own, on the page
    answer: int
    forced: bool  # the prompt asked for a table, so the model would call anything one
    entries: list[AnswerEntry]
    fragments: list[Fragment] = field(default_factory=list)
    from_page: bool = False  # by the text layer or OCR, and not by a model


def in_reading_order(items: Sequence[T], word: Callable[[T], Word]) -> list[T]:
    """Sorts items line by line. A word counts as tall as its phrase, or a short one could slip into another line."""
    if len(items) < 2:
        return list(items)
    if (angles := {round(word(item).angle) for item in items}) in ({90}, {270}):
        way = 1 if angles == {90} else -1  # turned clockwise, the first line is at the right
        turned = group_into_lines(items, lambda item: word(item).box.turned_back(way))
        return [item for line in turned for item in line]
    phrases = defaultdict(list)
    for item in items:
        phrases[word(item).phrase].append(word(item).box)
    bands = {
        n: band for n, own in phrases.items() if (band := bounding_box(own)).height < 2.2 * max(b.height for b in own)
    }

    def box(item: T) -> Box:
        own = word(item).box
        band = bands.get(word(item).phrase, own)
        return Box(own.x0, band.y0, own.x1, band.y1).grown(0, max(0, word(item).style.size / 2 - band.height) / 2)

    return [
        item for line in group_into_lines(items, box) for item in in_logical_order(line, lambda item: word(item).text)
    ]


def join_fragments(fragments: Iterable[Fragment]) -> Fragment:
    """Joins the fragments of one cell or paragraph into one, in their order on the page."""
    first, *others = fragments
    if not others:
        return first
    readings, marks = [], []
    for fragment in (first, *others):
        marks += fragment.marks
        following = [*fragment.readings[1:], None]
        readings += list(zip(fragment.readings, following, strict=True))
    ordered = in_reading_order(readings, lambda pair: pair[0].words[0])
    spaced = [
        reading if after and after[0] is follower else replace(reading, text=reading.text.rstrip() + " ")
        for (reading, follower), after in zip(ordered, [*ordered[1:], None], strict=True)
    ]
    return Fragment(first.entry, spaced, marks)
