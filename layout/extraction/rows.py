"""Telling a table's item rows from its totals and titles, and sampling a few of them to show to a model."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import combinations
from statistics import median_high

from layout.extraction.document import Row, SourceGrid, TextSpan
from layout.extraction.words import words
from layout.text.cldr import currency
from layout.text.vocabulary import Matcher

LEADING_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 3, 10
MAX_CATEGORIES = 6  # a column with no more values than these may sort the rows into kinds
MAX_COMPARED_COLUMNS = 16
MAX_BALANCE_CELLS = 3  # a date, a label and an amount. A full row that says "New Balance" is an item.
_SUMMARY = Matcher(
    total=["total", "subtotal", "net_total", "gross_total"],
    balance=["opening_balance", "closing_balance", "brought_forward", "carried_forward", "amount_due"],
)
_TOTAL, _TOTAL_SCOPE = Matcher("total", "subtotal"), Matcher("total_scope")


def item_rows(grid: SourceGrid) -> list[Row]:
    """Returns all rows but totals, short rows under a total, lone cells such as titles, and repeats of the header."""
    if grid.is_list or not grid.rows:
        return grid.rows
    usual, found, is_under_total = _usual_cell_count(grid), [], False
    for row in grid.rows:
        is_short = len(row.cells) < usual
        is_under_total = is_summary_row(row) or (is_under_total and is_short and 2 * len(row.cells) <= max(usual, 4))
        is_header = all(cell.text == grid.headers[col] for col, cell in row.cells.items())
        if not (is_under_total or is_header or _is_lone(row, usual)):
            found.append(row)
    return found


def single_cell_rows(grid: SourceGrid) -> list[Row]:
    """Returns the rows of one cell that may be an item or the rest of one, unlike a line's letter or a wide title."""
    usual = _usual_cell_count(grid)
    lone = (row for row in grid.rows if _is_lone(row, usual) and not is_summary_row(row))
    return [row for row in lone if any(len(cell.text) > 3 and not cell.is_wide for cell in row.cells.values())]


def is_summary_row(row: Row) -> bool:
    """Returns whether a row is a total or a balance, by the table's arithmetic or by its label."""
    label = next((cell.text for cell in row.cells.values() if not cell.dates and cell.text[:1].isalpha()), "")
    is_short = not row.grid or len(row.cells) <= max(MAX_BALANCE_CELLS, len(row.grid.headers) - 2)
    return row.is_total or _is_summary_label(label, may_be_balance=is_short)


def header_may_be_item(grid: SourceGrid) -> bool:
    """Returns whether the header has a date over dates, or decimals over decimals, and so may be the first item."""
    below = grid.rows[0].cells if grid.rows else {}
    pairs = ((cell, below[col]) for col, cell in (grid.head.cells if grid.head else {}).items() if col in below)
    return any((_is_date(a) and _is_date(b)) or (_is_decimal(a) and _is_decimal(b)) for a, b in pairs)


def sample_rows(grid: SourceGrid) -> list[Row]:
    """Returns the first item rows, the last, and those that show something new, so that columns can be told apart."""
    rows = item_rows(grid)
    if len(rows) <= MAX_SAMPLE_ROWS:
        return rows
    counts = [Counter(_category(cell.text) for cell in grid.column(col)) for col in range(len(grid.headers))]
    categorical = {col for col, count in enumerate(counts) if len(count) <= MAX_CATEGORIES}
    chosen = [*rows[:LEADING_SAMPLE_ROWS], rows[-1]]
    seen = {feature for row in chosen for feature in _features(row, categorical)}
    for row in rows:
        if len(chosen) < MAX_SAMPLE_ROWS and not seen.issuperset(features := set(_features(row, categorical))):
            chosen.append(row)
            seen |= features
    return sorted(chosen, key=lambda row: row.order)


def may_share_items(a: SourceGrid, b: SourceGrid) -> bool:
    """Returns whether `b` may hold more items of `a`'s kind: it has the same header, or follows `a` with none."""
    if a.is_list or b.is_list or len(a.headers) != len(b.headers):
        return False
    if any(b.headers):
        return [words(header) for header in a.headers] == [words(header) for header in b.headers]
    return b.regions[0].page > a.regions[-1].page and _numeric_columns(a) == _numeric_columns(b)


def _is_summary_label(text: str, may_be_balance: bool) -> bool:
    """Returns whether the text is only the label of a total or a balance, unlike "Total Wine & More"."""
    for label in (label for label in _SUMMARY.find_all(text) if not label.start and not label.is_compound):
        rest = " ".join(words(text[label.end :]))
        is_balance = may_be_balance and label.role == "balance" and not rest
        is_currency = len(rest) == 3 and rest.isalpha() and currency(rest.upper())
        says_total = _TOTAL.search(text[: label.end])  # as "Net total" does and "Net price" does not
        if is_balance or (says_total and (not rest or is_currency or _TOTAL_SCOPE.is_at_start(rest))):
            return True
    return False


def _usual_cell_count(grid: SourceGrid) -> int:
    return median_high([len(row.cells) for row in grid.rows if len(row.cells) > 1] or [1])


def _is_lone(row: Row, usual: int) -> bool:
    is_band = any(cell.is_wide for cell in row.cells.values())
    return len(row.cells) == 1 and (usual > 2 or is_band)


def _is_date(cell: TextSpan) -> bool:
    return any(date.end - date.start == len(cell.text) for date in cell.dates)


def _is_decimal(cell: TextSpan) -> bool:
    return any(n.end - n.start == len(cell.text) and not n.digits.isdecimal() for n in cell.numbers)


def _category(text: str) -> str:
    """Returns a text itself, and of a number only whether it is negative."""
    return text if text[:1].isalpha() else "-" * (text[0] in "-−(" or text[-1] == "-")


def _features(row: Row, categorical: set[int]) -> Iterator[Hashable]:
    """Yields what a row shows: which cells it fills, its categories, and which pairs of its cells differ."""
    yield tuple(row.cells)
    yield from ((col, _category(cell.text)) for col, cell in row.cells.items() if col in categorical)
    pairs = combinations(list(row.cells.values())[:MAX_COMPARED_COLUMNS], 2)
    yield from (("differ", a.col, b.col) for a, b in pairs if a.text != b.text)


def _numeric_columns(grid: SourceGrid) -> list[bool]:
    columns = (grid.column(col) for col in range(len(grid.headers)))
    return [2 * sum(not cell.text[0].isalpha() for cell in column) > len(column) for column in columns]
