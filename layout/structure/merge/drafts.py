"""Tables and paragraphs while they are being merged, still in pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from layout.answers.matching.readings import Fragment, Passage, WordReading
from layout.boxes import Box
from layout.page.grids import Grid, Slot
from layout.page.rendered import Word
from layout.result import ElementKind
from layout.structure.tables.candidate import Candidate


class PassageFragment(NamedTuple):
    """A fragment, with the passage of the answer that it came in."""

    fragment: Fragment
    passage: Passage


@dataclass(eq=False)
class DraftTable:
    cells: dict[Slot, list[Fragment]]  # a blank cell has no fragments
    grid: Grid
    header_rows: int
    candidate: Candidate

    @property
    def is_ruled(self) -> bool:
        return self.candidate.grid is not None

    @property
    def box(self) -> Box:
        return self.grid.box


@dataclass(eq=False)
class DraftText:
    kind: ElementKind
    box: Box
    fragment: Fragment | None  # a picture has none
    level: int | None = None  # of a heading that the PDF's outline has
    picture: "DraftText | None" = None  # of which this is the caption or a label

    @property
    def text(self) -> str:
        return self.fragment.text if self.fragment else ""

    @property
    def words(self) -> list[Word]:
        return self.fragment.words if self.fragment else []

    @property
    def size(self) -> float:
        return median_size(self.words)


Draft = DraftTable | DraftText


def median_size(words: Iterable[Word]) -> float:
    """Returns the median font size of the words, leaving out marks."""
    return median([word.style.size for word in words if not word.mark] or [0])


def fragments_of(draft: Draft) -> list[Fragment]:
    if isinstance(draft, DraftTable):
        return [fragment for fragments in draft.cells.values() for fragment in fragments]
    return [draft.fragment] if draft.fragment else []


def part_of(fragment: Fragment, own: set[WordReading]) -> Fragment:
    """Returns the part of a fragment that has the `own` readings, with the marks that are nearest to those."""

    def nearest(mark: Word) -> WordReading:
        return min(fragment.readings, key=lambda reading: abs(reading.box.cy - mark.box.cy))

    readings = [reading for reading in fragment.readings if reading in own]
    return Fragment(fragment.entry, readings, [mark for mark in fragment.marks if nearest(mark) in own])
