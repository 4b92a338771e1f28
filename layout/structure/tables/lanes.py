"""Predicts the role of each line in a lane of the page, and from those roles where tables and their headers end."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from layout.boxes import Box
from layout.fitted import Array, chance
from layout.page.lines import Line
from layout.page.rendered import Word
from layout.structure.tables.features.lines import line_features
from layout.structure.tables.page_index import PageIndex

CONTEXT = 10  # glyph heights that a lane reaches above and below the box that it is cut for
MAX_ENDS = 4  # tried for one start
MAX_HEADERS, MAX_HEADER_LINES = 3, 14


class Role(IntEnum):
    """What is predicted of a line. A title or a note is in no table, and a section's title or a total is a row."""

    TABLE = 0  # it is in a table
    FIRST = 1  # if it is in a table: it is the first line
    CONTINUES = 2  # if the line above is in a table: it is in the same one
    HEADER = 3  # if it is in a table: it has headings or their units
    WRAPPED = 4  # if it and the line above are in one table's body: they are in one row
    MIXED = 5  # if it has words of a table: it also has others, of a text or a table beside that


class Lane:
    """The lines that a page has between a left and a right edge, from the top."""

    def __init__(self, lines: Sequence[Line], page: PageIndex) -> None:
        self.lines, self._page = lines, page
        self.line_of = {word: n for n, line in enumerate(lines) for word in line.words}
        self.word_counts = [sum([len(chunk.words) for chunk in line.chunks]) for line in lines]

    @cached_property
    def log_odds(self) -> Array:
        """Returns a row for each `Role`, with a column for each line."""
        return self._page.models.lines.log_odds(line_features(self.lines, self._page)).T

    def share_of_lines(self, words: Collection[Word]) -> float:
        """Returns some words as a share of all on the lines that they stand on, or 0 if the lane lacks any."""
        if not words or not all(word in self.line_of for word in words):
            return 0
        return len(words) / sum(self.word_counts[n] for n in {self.line_of[word] for word in words})

    def level_with(self, box: Box) -> range:
        start, stop = (bisect_left(self.lines, y, key=lambda line: line.middle) for y in (box.y0, box.y1))
        return range(start, stop)

    def words_in_tables(self, words: Collection[Word]) -> float:
        """Returns how many of some words are expected to be in a table."""
        lines = sorted(self.line_of[word] for word in words if word in self.line_of)
        return float(chance(self.log_odds[Role.TABLE, lines]).sum())

    def table_share(self, extent: range) -> float:
        """Returns the expected share of some lines that are a table's, with nothing beside it."""
        roles = chance(self.log_odds[:, extent])
        return float((roles[Role.TABLE] * (1 - roles[Role.MIXED])).sum() / max(1, len(extent)))

    def extents(self) -> Iterator[range]:
        """Yields the runs of lines that may each be one table, the likeliest first."""
        min_chance, max_times_tried, *_ = self._page.breadth
        table, first, continues, *_ = chance(self.log_odds)
        starts, stops = table * first, np.r_[1 - continues, 1]
        starts[0] = table[0]
        ends = np.flatnonzero(stops > min_chance)
        found = []
        for start in np.flatnonzero(starts > min_chance).tolist():
            later = ends[ends > start]
            chances = stops[later] * np.r_[1, np.cumprod(1 - stops[later[:-1]])]
            best = [n for n in np.argsort(-chances)[:MAX_ENDS] if chances[n] > min_chance]
            found += [(starts[start] * chances[n], start, int(later[n])) for n in best]
        tried = np.zeros(len(self.lines))
        for likelihood, start, stop in sorted(found, reverse=True):
            if likelihood > min_chance / 2 and stop - start > 1 and tried[start:stop].max() < max_times_tried:
                tried[start:stop] += 1
                yield range(start, stop)


class Lanes:
    """A page's lanes. The first is the whole page, and another is cut for each box that has writing beside it."""

    def __init__(self, page: PageIndex) -> None:
        self.page = page
        self.whole_page = Lane(page.lines, page)
        self.all = [self.whole_page]

    def around(self, box: Box) -> Lane:
        """Returns a lane that has the words in a box, the lines above and below them, and nothing beside them."""
        page = self.page
        words = [word for chunk in page.chunks_reaching(box) for word in chunk.words]
        for lane in self.all:
            if not words or lane.share_of_lines(words) == 1:
                return lane
        lines = page.builder.lines(page.chunks_reaching(box.grown(0, CONTEXT * page.glyph)))
        self.all.append(Lane(lines, page))
        return self.all[-1]


def header_lengths(log_odds: Array, min_chance: float) -> list[int]:
    """Returns the likely numbers of header rows, the likeliest first, given each row's log odds of being in it."""
    totals = np.r_[0, np.cumsum(log_odds[:MAX_HEADER_LINES])]
    likeliest = np.argsort(-totals)[:MAX_HEADERS].tolist()
    return [length for length in likeliest if totals[length] > totals.max() + np.log(min_chance)]
