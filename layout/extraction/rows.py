"""Which of a table's rows are entries, and which few of them show a model what the table is like."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import combinations
from statistics import median_high

from layout.extraction.document import Grid, Row, Spot
from layout.extraction.words import words

FIRST_ROWS, MOST_ROWS = 3, 10  # in a sample
FEW_VALUES = 6  # a column with no more than these may sort the rows into kinds
WIDEST_PAIRED = 16  # columns
_SUM = re.compile(
    r"(?:(?:sub|grand|page|net|gross|invoice|order) ?)?totals?(?: (?:due|amount|net|gross|payable|ht|ttc|usd|eur|gbp)"
    r"| (?:for|of|this|excl|incl|before|after|excluding|including) .*)?"
    r"|(?:opening|closing|beginning|ending|starting|previous) balance|(?:balance )?(?:brought|carried) forward"
    r"|(?:amount|balance) due|(?:zwischen|gesamt)?summe|gesamt(?:betrag)?|übertrag|sous total|totale|totaal|合计|合計"
)


def entries(grid: Grid) -> list[Row]:
    """All rows but sums, the short rows under a sum, lone cells such as a section's title, and the header again."""
    if grid.is_list or not grid.rows:
        return grid.rows
    usual, found, is_under_sum = _usual_size(grid), [], False
    for row in grid.rows:
        is_short = len(row.cells) < usual
        is_under_sum = is_sum(row) or (is_under_sum and is_short and 2 * len(row.cells) <= max(usual, 4))
        is_header = all(spot.text == grid.headers[col] for col, spot in row.cells.items())
        if not (is_under_sum or is_header or _is_lone(row, usual)):
            found.append(row)
    return found


def lone_rows(grid: Grid) -> list[Row]:
    """Those that may be an entry, or the rest of one: one cell, which is not a line's letter or a band across."""
    usual = _usual_size(grid)
    lone = (row for row in grid.rows if _is_lone(row, usual) and not is_sum(row))
    return [row for row in lone if any(len(spot.text) > 3 and not spot.is_wide for spot in row.cells.values())]


def is_sum(row: Row) -> bool:
    """By the table's arithmetic, or by a label that is nothing else."""
    label = next((spot.text for spot in row.cells.values() if not spot.dates and spot.text[:1].isalpha()), "")
    return row.is_total or bool(_SUM.fullmatch(" ".join(words(label))) or _SUM.fullmatch(label))


def is_false_header(grid: Grid) -> bool:
    """Whether the header has a date over dates, or decimals over numbers, and so may be the first entry."""
    below = grid.rows[0].cells if grid.rows else {}
    pairs = ((spot, below[col]) for col, spot in (grid.head.cells if grid.head else {}).items() if col in below)
    return any((_is_date(a) and _is_date(b)) or (_is_decimal(a) and _is_decimal(b)) for a, b in pairs)


def sample(grid: Grid) -> list[Row]:
    """The first entries and the last, and those that show something new, so that few columns or kinds look alike."""
    rows = entries(grid)
    if len(rows) <= MOST_ROWS:
        return rows
    counts = [Counter(_kind(spot.text) for spot in grid.column(col)) for col in range(len(grid.headers))]
    sorting = {col for col, count in enumerate(counts) if len(count) <= FEW_VALUES}
    chosen = [*rows[:FIRST_ROWS], rows[-1]]
    seen = {trait for row in chosen for trait in _traits(row, sorting)}
    for row in rows:
        if len(chosen) < MOST_ROWS and not seen.issuperset(traits := set(_traits(row, sorting))):
            chosen.append(row)
            seen |= traits
    return sorted(chosen, key=lambda row: row.order)


def are_kin(a: Grid, b: Grid) -> bool:
    """Whether `b` may hold more of what `a` holds: it has the same header, or goes on from it with none."""
    if a.is_list or b.is_list or len(a.headers) != len(b.headers):
        return False
    if any(b.headers):
        return [words(header) for header in a.headers] == [words(header) for header in b.headers]
    return b.regions[0].page > a.regions[-1].page and _numeric_columns(a) == _numeric_columns(b)


def _usual_size(grid: Grid) -> int:
    return median_high([len(row.cells) for row in grid.rows if len(row.cells) > 1] or [1])


def _is_lone(row: Row, usual: int) -> bool:
    is_band = any(spot.is_wide for spot in row.cells.values())
    return len(row.cells) == 1 and (usual > 2 or is_band)


def _is_date(spot: Spot) -> bool:
    return any(date.end - date.start == len(spot.text) for date in spot.dates)


def _is_decimal(spot: Spot) -> bool:
    return any(one.end - one.start == len(spot.text) and not one.digits.isdecimal() for one in spot.numbers)


def _kind(text: str) -> str:
    """A number's kind is its sign."""
    return text if text[:1].isalpha() else "-" * (text[0] in "-−(" or text[-1] == "-")


def _traits(row: Row, sorting: set[int]) -> Iterator[Hashable]:
    yield tuple(row.cells)
    yield from ((col, _kind(spot.text)) for col, spot in row.cells.items() if col in sorting)
    pairs = combinations(list(row.cells.values())[:WIDEST_PAIRED], 2)
    yield from (("differ", a.col, b.col) for a, b in pairs if a.text != b.text)


def _numeric_columns(grid: Grid) -> list[bool]:
    columns = (grid.column(col) for col in range(len(grid.headers)))
    return [2 * sum(not spot.text[0].isalpha() for spot in column) > len(column) for column in columns]
