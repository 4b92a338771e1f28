"""Finds a page's tables: the sources propose grids, a network scores them, and the best that do not overlap win."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from layout.answers.matching.readings import Passage
from layout.boxes import Box, nearby_groups
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.vector import grid_features
from layout.structure.tables.headings import with_likely_headers
from layout.structure.tables.lanes import Lanes
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.regions import regions
from layout.structure.tables.scoring import set_scores
from layout.structure.tables.sources.declared import from_declared
from layout.structure.tables.sources.layout_model import from_layout_model
from layout.structure.tables.sources.ruled import from_rules
from layout.structure.tables.sources.vision_model import from_vision_model
from layout.structure.tables.sources.whitespace import from_whitespace

MIN_TABLE_CHANCE = 0.45
MIN_TABLE_WORDS = 6  # outside the tables that a file declares: with fewer, no other is looked for
MIN_RIVAL_OVERLAP = 0.4  # the share of words that two grids of one table have in common
MAX_CHOICES = 1000  # kept open at once, which bounds the time on a page with very many grids


class TableSearch(NamedTuple):
    regions: list[Box]
    candidates: list[Candidate]  # the best first
    chosen: list[Candidate]

    def rivals(self, table: Candidate) -> list[Candidate]:
        """Returns the other candidates for about the same words as a table, best first."""
        return [other for other in self.candidates if other is not table and table.overlap(other) > MIN_RIVAL_OVERLAP]


def search(page: PageIndex, answers: Sequence[Passage] = ()) -> TableSearch:
    """Finds the tables of a page. `answers` are the elements that a vision model wrote for it."""
    lanes = Lanes(page)
    declared = list(from_declared(lanes))
    taken = {word for table in declared for word in table.words}
    if declared and sum(word not in taken for word in page.words) < MIN_TABLE_WORDS:
        return TableSearch([], declared, declared)
    places, tables = propose(lanes, answers)
    set_scores(tables, page.models.grids)
    found = choose(places, [table for table in tables if taken.isdisjoint(table.words)])
    return TableSearch(places, declared + found.candidates, declared + found.chosen)


def propose(lanes: Lanes, answers: Sequence[Passage] = ()) -> tuple[list[Box], list[Candidate]]:
    """Returns the regions that may hold a table, and the candidates with their features."""
    given = given_grids(lanes, answers)
    places = regions(lanes, [table.frame for table in given])
    proposed = [headed for table in given for headed in with_likely_headers(table, lanes)]
    tables = _distinct([*proposed, *(table for region in places for table in from_whitespace(region, lanes.page))])
    for group in nearby_groups([table.box for table in tables]):
        near = [tables[n] for n in group]
        for table in near:
            table.features = grid_features(table, near, lanes.whole_page)
    return [region.box for region in places], tables


def given_grids(lanes: Lanes, answers: Sequence[Passage] = ()) -> list[Candidate]:
    """Returns the candidates from rules, the layout model and the vision model, which need no region."""
    page = lanes.page
    given = [table for grid in page.grids for table in from_rules(grid, page)]
    given += [table for zone in page.table_zones for table in from_layout_model(zone, page)]
    # A model that is asked for a table calls anything one.
    tables = [answer for answer in answers if answer.kind == "table" and not answer.forced]
    return [*given, *from_vision_model(tables, lanes)]


def _distinct(tables: Iterable[Candidate]) -> list[Candidate]:
    """Returns the candidates without duplicates, single cells or unruled single columns."""
    distinct = {}
    for table in tables:
        if len(table.cells) > 1 and (table.grid or len({slot.col for slot in table.cells}) > 1):
            cells = frozenset(zip(table.cells, map(tuple, table.cells.values()), strict=True))
            distinct[table.source, table.grid, table.header_rows, cells] = table  # rules differ in blank cells too
    return list(distinct.values())


def choose(places: list[Box], tables: Sequence[Candidate]) -> TableSearch:
    """Chooses among scored candidates: the best grid for each set of words that is a table, and the best of those."""
    ranked = sorted(tables, key=lambda table: -table.score)
    best: dict[frozenset[Word], Candidate] = {}
    for table in ranked:
        best.setdefault(table.words, table)
    contenders = [table for table in best.values() if table.table_chance > MIN_TABLE_CHANCE]
    return TableSearch(places, ranked, _best_disjoint_set(contenders))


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


def _share_a_word(a: Candidate, b: Candidate) -> bool:
    return a.box.overlaps(b.box) and not a.words.isdisjoint(b.words)


def _worth(table: Candidate) -> float:
    """Returns about how many of a table's words a grid has right. A figure counts twice."""
    words = table.lane.words_in_tables(table.words) if table.lane else len(table.words)
    return (words + table.number_count) * table.score
