"""A page's tables: every source proposes grids, one score ranks them, and the best that do not overlap are taken."""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import NamedTuple

from layout.boxes import Box, hull
from layout.matching.readings import Passage
from layout.page.rendered import Word
from layout.tables.candidate import Candidate, Page
from layout.tables.header import with_header
from layout.tables.regions import regions
from layout.tables.signs import signs_of
from layout.tables.sources.layout_model import from_layout_model
from layout.tables.sources.ruled import from_rules
from layout.tables.sources.vision_model import from_vision_model
from layout.tables.sources.whitespace import from_whitespace

LEAST, LEAST_BORNE_OUT = 0.3, 0.01  # the score under which a grid is no table
MODEL_TRUST = 3.0  # in log odds: the weights are fitted with no vision model
MOST_PROSE = 0.25  # of a poor grid's words
LONGEST_CELL = 40  # characters: more is a paragraph, and less may be a cell that a model wrote as one
SENTENCE = 4  # words
MOST_CHOICES = 1000  # kept open at once, which bounds the time on a page with very many grids


class Search(NamedTuple):
    regions: list[Box]
    candidates: list[Candidate]
    chosen: list[Candidate]


def search(page: Page, answers: Sequence[Passage] = ()) -> Search:
    """`answers` are the elements that a vision model wrote."""
    tables = [one for one in answers if one.kind == "table" and not one.forced]  # when asked, it calls anything one
    paragraphs = _in_paragraphs(answers)
    given = _given(page, tables)
    places = regions(page, [table.frame for table in given])
    found = _scored([*given, *(table for lines in places for table in from_whitespace(lines, page))], page)
    likely = [table for table in found if not _is_prose(table, paragraphs)]
    return Search([hull(line.box for line in lines) for lines in places], found, _chosen(likely))


def _given(page: Page, answers: Sequence[Passage]) -> list[Candidate]:
    """The candidates that bring their own region."""
    given = [table for grid in page.grids for table in from_rules(grid, page)]
    given += [table for zone in page.zones if zone.kind == "table" for table in from_layout_model(zone, page)]
    return [*given, *from_vision_model(answers, page)]


def _in_paragraphs(answers: Sequence[Passage]) -> set[Word]:
    texts = (fragment for one in answers if one.kind != "table" for fragment in one.fragments)
    return {word for fragment in texts if len(fragment.text) > LONGEST_CELL for word in fragment.words}


def _scored(tables: Sequence[Candidate], page: Page) -> list[Candidate]:
    distinct = {}
    for table in (with_header(table, page) for table in tables):
        if len({slot.col for slot in table.cells}) > 1 or table.grid:
            cells = frozenset((slot, *words) for slot, words in table.cells.items())
            distinct[table.source, id(table) if table.grid else None, cells] = table  # rules differ in blank cells too
    found = list(distinct.values())
    for table in found:
        table.signs = signs_of(table, [other for other in found if other.box.overlaps(table.box)], page)
        table.score = score(table.signs)
    return found


def score(signs: dict[str, float]) -> float:
    weights = _weights()
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights[name] * value for name, value in signs.items())))


def _chosen(found: Sequence[Candidate]) -> list[Candidate]:
    """The set with no word twice that puts most cells, by their scores, in their places."""
    tables = _good_enough(found)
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


def _good_enough(found: Sequence[Candidate]) -> list[Candidate]:
    """The best for each set of words, from the top of the page down."""
    best: dict[frozenset[object], Candidate] = {}
    forms = [table for table in found if _is_form(table)]
    for table in sorted(found, key=lambda table: table.score):
        if table in forms or (len(table.cells) > 1 and table.score > _least_score(table, forms)):
            best[frozenset(table.places)] = table
    return sorted(best.values(), key=lambda table: table.box.y0)


def _share_a_word(a: Candidate, b: Candidate) -> bool:
    return a.box.overlaps(b.box) and not a.places.keys().isdisjoint(b.places)


def _is_prose(table: Candidate, paragraphs: set[Word]) -> bool:
    """Whether a poor grid, with no rules and no money, has much in it that a model read as paragraphs."""
    if table.score > LEAST or table.money > 1 or _is_ruled(table):
        return False
    return len(paragraphs.intersection(table.places)) > MOST_PROSE * len(table.places)


def _is_form(table: Candidate) -> bool:
    """Whether it is a ruled grid that is mostly blank. With so few words, its score says little."""
    return _is_ruled(table) and bool(
        table.grid and table.grid.is_regular and len(table.grid.slots) > 3 * len(table.cells)
    )


def _is_ruled(table: Candidate) -> bool:
    return bool(table.grid and len(table.grid.slots) > 8 and len(table.cells) > 2 and table.signs["in_picture"] < 0.5)


def _least_score(table: Candidate, forms: Sequence[Candidate]) -> float:
    """A poor grid is better than none where there is surely a table."""
    is_in_zone = table.signs["in_table_zone"] > 0.3 and not any(_share_a_word(table, form) for form in forms)
    return LEAST_BORNE_OUT if table.source == "model" or table.money > 1 or _is_ruled(table) or is_in_zone else LEAST


def _worth(table: Candidate) -> float:
    """A figure that is left out matters more than a word, and a table gains nothing by the sentences under it."""
    figures = sum(sort == "number" for sort in table.sorts.values())
    alone = takewhile(lambda slots: len(slots) == 1, reversed(table.rows.values()))
    tail = sum(len(table.cells[slot]) for (slot,) in alone if slot.col == 0 and len(table.cells[slot]) >= SENTENCE)
    return (len(table.places) - tail + figures - 1) * table.score**2


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return weights | {"model": MODEL_TRUST}
