"""The model's text, tied word by word to the ink that it stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from layout.boxes import Box, hull, lines
from layout.dialects.answer import Entry
from layout.dialects.events import Kind
from layout.page.sheet import Word
from layout.page.words import is_right_to_left


@dataclass(eq=False)
class Reading:
    words: tuple[Word, ...]
    text: str  # with the punctuation and the space that follow it
    doubtful: bool = False  # the second reading has other digits

    @property
    def box(self) -> Box:
        return hull(word.box for word in self.words)


@dataclass(eq=False)
class Fragment:
    """What is believed of one cell or one paragraph."""

    entry: Entry
    readings: list[Reading]
    marks: list[Word] = field(default_factory=list)  # signs that its text includes

    @cached_property
    def box(self) -> Box:
        return hull(reading.box for reading in self.readings)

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
    """What is believed of one element of one answer."""

    kind: Kind
    box: Box | None  # the model's own, on the page
    answer: int
    forced: bool  # the prompt asked for a table, so the model would call anything one
    entries: list[Entry]
    fragments: list[Fragment] = field(default_factory=list)


def joined(fragments: Iterable[Fragment]) -> Fragment:
    """Fragments of one cell or paragraph as one, in the order that they stand on the page."""
    first, *others = fragments
    if not others:
        return first
    readings = []
    for fragment in (first, *others):
        following = [*fragment.readings[1:], None]
        readings += list(zip(fragment.readings, following, strict=True))
    ordered = []
    for line in lines(readings, lambda pair: pair[0].words[0].box):
        ordered += line[::-1] if is_right_to_left("".join(reading.text for reading, _ in line)) else line
    spaced = [
        reading if after and after[0] is follower else replace(reading, text=reading.text.rstrip() + " ")
        for (reading, follower), after in zip(ordered, [*ordered[1:], None], strict=True)
    ]
    return Fragment(first.entry, spaced)
