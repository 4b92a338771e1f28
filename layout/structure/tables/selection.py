"""A page's tables: every source proposes grids, one score ranks them, and the best that do not overlap are taken."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from layout.answers.matching.readings import Passage
from layout.boxes import Box, hull
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, Page
from layout.structure.tables.features.surroundings import in_picture, in_table_zone
from layout.structure.tables.header import with_header
from layout.structure.tables.ranking import Ranking
from layout.structure.tables.regions import regions
from layout.structure.tables.sources.layout_model import from_layout_model
from layout.structure.tables.sources.ruled import from_rules
from layout.structure.tables.sources.vision_model import from_vision_model
from layout.structure.tables.sources.whitespace import from_whitespace

LEAST, LEAST_BORNE_OUT = 0.3, 0.01  # the score under which a grid is no table
MOST_PROSE = 0.25  # of a poor grid's words
LONGEST_CELL = 40  # characters: more is a paragraph, and less may be a cell that a model wrote as one
SENTENCE = 4  # words
MOST_CHOICES = 1000  # kept open at once, which bounds the time on a page with very many grids


class Search(NamedTuple):
    regions: list[Box]
    ranking: Ranking
    chosen: list[Candidate]

    @property
    def candidates(self) -> list[Candidate]:
        """All of them, each measured in full."""
        measured = set(self.ranking.best_first(self.ranking.tables))
        return [table for table in self.ranking.tables if table in measured]

    def rivals(self, table: Candidate, share: float) -> Iterator[Candidate]:
        """The others that have over a `share` of words in common with a table, from the best."""
        return self.ranking.best_first(
            one for one in self.ranking.tables if one is not table and table.overlap(one) > share
        )


def search(page: Page, answers: Sequence[Passage] = ()) -> Search:
    """`answers` are the elements that a vision model wrote."""
    tables = [one for one in answers if one.kind == "table" and not one.forced]  # when asked, it calls anything one
    given = _given(page, tables)
    places = regions(page, [table.frame for table in given])
    proposed = [*given, *(table for lines in places for table in from_whitespace(lines, page))]
    ranking = Ranking(_distinct(proposed, page))
    chosen = _chosen(_contenders(ranking, _in_paragraphs(answers)))
    return Search([hull(line.box for line in lines) for lines in places], ranking, chosen)


def _given(page: Page, answers: Sequence[Passage]) -> list[Candidate]:
    """The candidates that bring their own region."""
    given = [table for grid in page.grids for table in from_rules(grid, page)]
    given += [table for zone in page.zones if zone.kind == "table" for table in from_layout_model(zone, page)]
    return [*given, *from_vision_model(answers, page)]


def _in_paragraphs(answers: Sequence[Passage]) -> set[Word]:
    texts = (fragment for one in answers if one.kind != "table" for fragment in one.fragments)
    return {word for fragment in texts if len(fragment.text) > LONGEST_CELL for word in fragment.words}


def _distinct(tables: Sequence[Candidate], page: Page) -> list[Candidate]:
    distinct = {}
    for table in (with_header(table, page) for table in tables):
        if len({slot.col for slot in table.cells}) > 1 or table.grid:
            cells = frozenset(zip(table.cells, map(tuple, table.cells.values()), strict=True))
            distinct[table.source, id(table) if table.grid else None, cells] = table  # rules differ in blank cells too
    return list(distinct.values())


def _chosen(tables: Sequence[Candidate]) -> list[Candidate]:
    """The set with no word twice that puts most cells, by their scores, in their places."""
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
            if len(choices) < MOST_CHOICES:
                choices.setdefault(barred, (worth, taken))
    taken = max(choices.values())[1]
    return sorted((table for n, table in enumerate(tables) if taken >> n & 1), key=_worth, reverse=True)


def _contenders(ranking: Ranking, paragraphs: set[Word]) -> list[Candidate]:
    """The best for each set of words, if it is good enough, and no worse than other tables among those words."""
    forms = [table for table in ranking.tables if _is_form(table)]
    by_words: dict[frozenset[Word], list[Candidate]] = {}
    for table in ranking.tables:
        by_words.setdefault(table.words, []).append(table)
    found: dict[Candidate, float] = {}  # each with its worth

    def best_of(tables: Sequence[Candidate]) -> Candidate | None:
        least = {table: _least_score(table, forms, paragraphs) for table in tables}
        size, to_beat = max(map(_size, tables)), _worth_within(tables[0].words, found)
        ranked = ranking.best_first(tables[::-1], lambda one: one.score > least[one] and size * one.score**2 >= to_beat)
        return next(ranked, None)

    for words in sorted(by_words, key=len):
        if best := best_of(by_words[words]):
            found[best] = _worth(best)
    return list(found)


def _worth_within(words: frozenset[Word], worths: dict[Candidate, float]) -> float:
    """What some tables that have only these words, and none twice, are worth together."""
    total, taken = 0.0, set[Word]()
    for table in sorted((one for one in worths if one.words <= words), key=lambda one: -worths[one]):
        if taken.isdisjoint(table.words):
            total += worths[table]
            taken |= table.words
    return total


def _share_a_word(a: Candidate, b: Candidate) -> bool:
    return a.box.overlaps(b.box) and not a.words.isdisjoint(b.words)


def _is_form(table: Candidate) -> bool:
    """Whether it is a ruled grid that is mostly blank. With so few words, its score says little."""
    return _is_ruled(table) and bool(
        table.grid and table.grid.is_regular and len(table.grid.slots) > 3 * len(table.cells)
    )


def _is_ruled(table: Candidate) -> bool:
    return bool(
        table.grid and len(table.grid.slots) > 8 and len(table.cells) > 2 and in_picture(table.box, table.page) < 0.5
    )


def _least_score(table: Candidate, forms: Sequence[Candidate], paragraphs: set[Word]) -> float:
    """A poor grid is better than none where there is surely a table, and not what a model read as paragraphs."""
    if table in forms:
        return -math.inf
    if len(table.cells) < 2:
        return math.inf
    if table.money > 1 or _is_ruled(table):
        return LEAST_BORNE_OUT
    if len(paragraphs & table.words) > MOST_PROSE * len(table.words):
        return LEAST
    is_in_zone = in_table_zone(table.box, table.page) > 0.3 and not any(_share_a_word(table, form) for form in forms)
    return LEAST_BORNE_OUT if table.source == "model" or is_in_zone else LEAST


def _worth(table: Candidate) -> float:
    return _size(table) * table.score**2


def _size(table: Candidate) -> int:
    """A figure that is left out matters more than a word, and a table gains nothing by the sentences under it."""
    alone = takewhile(lambda slots: len(slots) == 1, reversed(table.rows.values()))
    tail = sum(len(table.cells[slot]) for (slot,) in alone if slot.col == 0 and len(table.cells[slot]) >= SENTENCE)
    return len(table.words) - tail + table.numbers - 1
