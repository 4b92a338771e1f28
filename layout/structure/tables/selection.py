"""Finds a page's tables: the sources propose grids, one score ranks them, and the best that do not overlap win."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from layout.answers.matching.readings import Passage
from layout.boxes import Box, bounding_box
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, PageIndex
from layout.structure.tables.features.surroundings import in_picture, in_table_zone
from layout.structure.tables.header import with_header
from layout.structure.tables.ranking import Ranking
from layout.structure.tables.regions import regions
from layout.structure.tables.sources.layout_model import from_layout_model
from layout.structure.tables.sources.ruled import from_rules
from layout.structure.tables.sources.vision_model import from_vision_model
from layout.structure.tables.sources.whitespace import from_whitespace

MIN_SCORE, MIN_SCORE_WITH_EVIDENCE = 0.3, 0.01  # the score under which a grid is no table
MAX_PROSE = 0.25  # of a poor grid's words
MAX_CELL_LENGTH = 40  # characters: more is a paragraph, and less may be a cell that a model wrote as one
MIN_SENTENCE_WORDS = 4
MIN_ZONE_OVERLAP = 0.3  # for the layout model's table to be evidence
MAX_CHOICES = 1000  # kept open at once, which bounds the time on a page with very many grids


class TableSearch(NamedTuple):
    regions: list[Box]
    ranking: Ranking
    chosen: list[Candidate]

    @property
    def candidates(self) -> list[Candidate]:
        """Returns all the candidates, each measured in full."""
        measured = set(self.ranking.best_first(self.ranking.tables))
        return [table for table in self.ranking.tables if table in measured]

    def rivals(self, table: Candidate, share: float) -> Iterator[Candidate]:
        """Yields the other candidates that have over `share` of their words in common with a table, best first."""
        overlapping = (other for other in self.ranking.tables if other is not table and table.overlap(other) > share)
        return self.ranking.best_first(overlapping)


def search(page: PageIndex, answers: Sequence[Passage] = ()) -> TableSearch:
    """Finds the tables of a page. `answers` are the elements that a vision model wrote for it."""
    # A model that is asked for a table calls anything one.
    tables = [answer for answer in answers if answer.kind == "table" and not answer.forced]
    given = _with_own_region(page, tables)
    places = regions(page, [table.frame for table in given])
    proposed = [*given, *(table for lines in places for table in from_whitespace(lines, page))]
    ranking = Ranking(_distinct(proposed, page))
    chosen = _best_disjoint_set(_contenders(ranking, _paragraph_words(answers)))
    return TableSearch([bounding_box(line.box for line in lines) for lines in places], ranking, chosen)


def _with_own_region(page: PageIndex, answers: Sequence[Passage]) -> list[Candidate]:
    """Returns the candidates from rules, the layout model and the vision model, which need no region."""
    given = [table for grid in page.grids for table in from_rules(grid, page)]
    given += [table for zone in page.table_zones for table in from_layout_model(zone, page)]
    return [*given, *from_vision_model(answers, page)]


def _paragraph_words(answers: Sequence[Passage]) -> set[Word]:
    texts = (fragment for answer in answers if answer.kind != "table" for fragment in answer.fragments)
    return {word for fragment in texts if len(fragment.text) > MAX_CELL_LENGTH for word in fragment.words}


def _distinct(tables: Sequence[Candidate], page: PageIndex) -> list[Candidate]:
    """Returns the candidates with their headers found, without duplicates or unruled single columns."""
    distinct = {}
    for table in (with_header(table, page) for table in tables):
        if len({slot.col for slot in table.cells}) > 1 or table.grid:
            cells = frozenset(zip(table.cells, map(tuple, table.cells.values()), strict=True))
            distinct[table.source, id(table) if table.grid else None, cells] = table  # rules differ in blank cells too
    return list(distinct.values())


def _best_disjoint_set(tables: Sequence[Candidate]) -> list[Candidate]:
    """Returns the tables that are worth the most together and have no word twice."""
    tables = sorted(tables, key=lambda table: table.box.y0)
    # Going down the page: the best choice so far, for each set of later tables that it rules out. A set is a bit mask.
    choices: dict[int, tuple[float, int]] = {0: (0, 0)}
    for n, table in enumerate(tables):
        clashes = sum(1 << m for m in range(n + 1, len(tables)) if _share_a_word(table, tables[m]))
        own = _worth(table)
        options = [(worth, taken, barred & ~(1 << n)) for barred, (worth, taken) in choices.items()]
        options += [
            (worth + own, taken | 1 << n, barred | clashes)
            for barred, (worth, taken) in choices.items()
            if not barred >> n & 1
        ]
        choices = {}
        for worth, taken, barred in sorted(options, reverse=True):
            if len(choices) < MAX_CHOICES:
                choices.setdefault(barred, (worth, taken))
    taken = max(choices.values())[1]
    return sorted((table for n, table in enumerate(tables) if taken >> n & 1), key=_worth, reverse=True)


def _contenders(ranking: Ranking, paragraphs: set[Word]) -> list[Candidate]:
    """Returns the best candidate for each set of words, if it is good enough and no smaller tables beat it."""
    forms = [table for table in ranking.tables if _is_form(table)]
    by_words: dict[frozenset[Word], list[Candidate]] = {}
    for table in ranking.tables:
        by_words.setdefault(table.words, []).append(table)
    found: dict[Candidate, float] = {}  # each with its worth

    def best_of(tables: Sequence[Candidate]) -> Candidate | None:
        min_scores = {table: _min_score(table, forms, paragraphs) for table in tables}
        size, to_beat = max(map(_size, tables)), _worth_within(tables[0].words, found)
        ranked = ranking.best_first(
            tables[::-1], lambda table: table.score > min_scores[table] and size * table.score**2 >= to_beat
        )
        return next(ranked, None)

    for words in sorted(by_words, key=len):
        if best := best_of(by_words[words]):
            found[best] = _worth(best)
    return list(found)


def _worth_within(words: frozenset[Word], worths: dict[Candidate, float]) -> float:
    """Returns the joint worth of some tables that have only these words, and none twice."""
    total, taken = 0.0, set[Word]()
    for table in sorted((table for table in worths if table.words <= words), key=lambda table: -worths[table]):
        if taken.isdisjoint(table.words):
            total += worths[table]
            taken |= table.words
    return total


def _share_a_word(a: Candidate, b: Candidate) -> bool:
    return a.box.overlaps(b.box) and not a.words.isdisjoint(b.words)


def _is_form(table: Candidate) -> bool:
    """Returns whether the table is a ruled grid that is mostly blank. With so few words, its score says little."""
    is_mostly_blank = table.grid is not None and table.grid.is_regular and len(table.grid.slots) > 3 * len(table.cells)
    return is_mostly_blank and _is_ruled(table)


def _is_ruled(table: Candidate) -> bool:
    is_large = table.grid is not None and len(table.grid.slots) > 8 and len(table.cells) > 2
    return is_large and in_picture(table.box, table.page) < 0.5


def _min_score(table: Candidate, forms: Sequence[Candidate], paragraphs: set[Word]) -> float:
    """Returns the score that a table needs: low with other evidence of one, unless a model read paragraphs there."""
    if table in forms:
        return -math.inf
    if len(table.cells) < 2:
        return math.inf
    if table.money_count > 1 or _is_ruled(table):
        return MIN_SCORE_WITH_EVIDENCE
    if len(paragraphs & table.words) > MAX_PROSE * len(table.words):
        return MIN_SCORE
    is_in_zone = in_table_zone(table.box, table.page) > MIN_ZONE_OVERLAP
    has_evidence = table.source == "model" or (is_in_zone and not any(_share_a_word(table, form) for form in forms))
    return MIN_SCORE_WITH_EVIDENCE if has_evidence else MIN_SCORE


def _worth(table: Candidate) -> float:
    return _size(table) * table.score**2


def _size(table: Candidate) -> int:
    """Counts a table's words. A number counts twice, and the sentences under the table do not count."""
    alone = takewhile(lambda slots: len(slots) == 1, reversed(table.rows.values()))
    lengths = [len(table.cells[slot]) for (slot,) in alone if slot.col == 0]
    tail = sum(length for length in lengths if length >= MIN_SENTENCE_WORDS)
    return len(table.words) - tail + table.number_count - 1  # to leave out a figure is worse than a word
