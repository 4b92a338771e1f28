"""How many rows a candidate's header has, and its headings as whole cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from layout.boxes import Box, bounding_box
from layout.page.grids import Slot, slot_at
from layout.page.lines import cell_type
from layout.structure.tables.candidate import Candidate, Cells, PageIndex
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

MAX_HEADER_ROWS = 7
FULL_RULE = 0.85  # of the table's width: a rule that ends the header
ROWS_COMPARED = 3  # under a row of figures, to tell whether those are values
_CENTS = re.compile(rf"{CURRENCY_SIGN} ?\d[\d., ]*[.,]\d\d\b|\d[.,]\d\d ?{CURRENCY_SIGN}")

Row = Sequence[Slot]  # the cells that start in it, from the left


def with_header(table: Candidate, page: PageIndex) -> Candidate:
    """The candidate with its header found.

    Without rules to box them, the lines of one heading are joined, and a heading reaches down to the body.
    """
    count = header_rows(table, page)
    if table.grid or count < 2 or table.source == "model":
        return table.with_header_rows(count)
    headings = _joined_headings(table, count, page)
    levels = {slot: _level(slot, headings) for slot in headings}
    depth = max(levels.values()) + 1
    cells: Cells = {}
    for slot, words in headings.items():
        below = (other for other in headings if other.row > slot.row and _share_a_column(other, slot))
        end = min((levels[other] for other in below), default=depth)
        cells[slot._replace(row=levels[slot], row_span=end - levels[slot])] = words
    for slot, words in table.cells.items():
        if slot.row >= count:
            cells[slot if count == depth else slot_at(slot.row - count + depth, *slot[1:])] = words
    return replace(table, cells=cells, header_rows=depth)


def header_rows(table: Candidate, page: PageIndex) -> int:
    """The rows above the first that holds values, as far as the last of them that names columns."""
    if table.grid and _starts_as_a_form(table, page):
        return 0
    if table.marked_header_rows:
        return table.marked_header_rows
    rows = list(table.rows.values())
    first_values = next((n for n in range(len(rows)) if _has_values(table, rows, n, page)), None)
    naming = [n for n, row in enumerate(rows[:first_values][:MAX_HEADER_ROWS]) if any(slot.col > 0 for slot in row)]
    if not naming:
        return 0
    are_values_near = first_values is not None and first_values <= MAX_HEADER_ROWS
    last = _last_header_row(table, rows, naming, are_values_near, page)
    if first_values is None and not _stands_out(table, rows, last, page):
        return 0
    return _depth(rows[: last + 1])


def is_bold(table: Candidate, slots: Iterable[Slot]) -> bool:
    """Whether over two thirds of the cells' words are."""
    return sum([table.contents[slot].boldness for slot in slots]) > 0


def _starts_as_a_form(table: Candidate, page: PageIndex) -> bool:
    """Whether its first row has a leader, as a form's line does."""
    frame, first = table.frame, _row_box(table, next(iter(table.rows.values())))
    return any(
        leader.box.y_overlap(first) > 0 and frame.contains_centre(leader.box) for leader in page.rendered.leaders
    )


def _last_header_row(
    table: Candidate, rows: Sequence[Row], naming: Sequence[int], are_values_near: bool, page: PageIndex
) -> int:
    """The first of the rows that name columns to be closed off. Failing that, the last of them if values follow."""
    start = next((n for n in naming if len(rows[n]) > 1), naming[0])
    last = naming[-1] if are_values_near else start
    for n in range(start, naming[-1] + 1):
        if n < naming[-1] and _needs_next_row(rows, n):
            last = max(last, n + 1)
        elif _is_closed(table, rows, n, page):
            return n
    return last


def _needs_next_row(rows: Sequence[Row], n: int) -> bool:
    """Whether a heading reaches below row `n`, or one in it groups those of the next."""
    end = rows[n][0].row + 1
    reaches_below = any(slot.row_span > 1 and slot.row + slot.row_span > end for row in rows[: n + 1] for slot in row)
    return reaches_below or (_has_group(rows[n]) and len(rows[n + 1]) > 1)


def _has_group(row: Row) -> bool:
    """Whether it has a heading over several columns."""
    return any(slot.col_span > 1 and slot.col > 0 for slot in row)


def _depth(header: Sequence[Row]) -> int:
    """How many rows of the grid a header covers. A tall cell in the first column does not make it deeper."""
    ends: list[int] = []
    for row in header:
        counts_label = row is header[-1] or len(row) == 1
        ends += (slot.row + slot.row_span for slot in row if slot.col > 0 or (counts_label and slot.row_span == 1))
    return max(ends)


def _has_values(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether row `n` holds data. Years, dates and numbers can head columns too, where it stands out from the next."""
    row = rows[n]
    figures = [slot for slot in row if table.contents[slot].type in ("number", "date")]
    if 2 * len(figures) >= len(row):
        figures = [slot for slot in figures if not _is_column_number(table.contents[slot].text)]
    if not figures:
        return any(_CENTS.search(table.contents[slot].text) for slot in row[1:])
    if n >= min(MAX_HEADER_ROWS, len(rows) - 1):
        return True

    return _are_data(table, rows, n, figures, page)


def _are_data(table: Candidate, rows: Sequence[Row], n: int, figures: list[Slot], page: PageIndex) -> bool:
    """Whether the `figures` of row `n` belong with the rows below."""
    below = [slot for lower in rows[n + 1 : n + 1 + ROWS_COMPARED] for slot in lower]
    amounts = [slot for slot in figures if _is_amount(table, slot)]
    if amounts and len(rows[n]) <= 2:
        return True
    is_like_below = _are_alike(table, figures, below)
    if not amounts:
        return is_like_below and not _are_year_headings(table, figures, below)

    has_cents = any(_shape(table.contents[slot].text).endswith((".00", ",00")) for slot in amounts)
    if (has_cents and is_like_below) or _is_under_a_header(table, rows, n, page):
        return True
    is_under_group = n > 0 and _has_group(rows[n - 1])
    are_headings = _is_set_off(table, rows, n, page) or (is_under_group and not is_like_below)
    return not are_headings


def _is_amount(table: Candidate, slot: Slot) -> bool:
    return table.page.builder.chunk(*table.cells[slot]).is_amount


def _are_alike(table: Candidate, figures: Sequence[Slot], below: Sequence[Slot]) -> bool:
    """Whether at least half of the figures have one of the same shape under them."""
    shapes = {(slot.col, _shape(table.contents[slot].text)) for slot in below}
    return 2 * sum((slot.col, _shape(table.contents[slot].text)) in shapes for slot in figures) >= len(figures)


def _are_year_headings(table: Candidate, figures: Sequence[Slot], below: Sequence[Slot]) -> bool:
    """Whether figures, none of them an amount, are years after the first column with no year under the first."""
    if not all(table.contents[slot].type == "number" and slot.col > 0 for slot in figures):
        return False
    numbers = (slot for slot in below if slot.col == figures[0].col and table.contents[slot].type == "number")
    return all(_is_amount(table, slot) for slot in numbers)


def _is_under_a_header(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether a row of several cells above row `n` is ruled off. In a ruled grid, that tells nothing."""
    return not table.grid and any(len(rows[m]) > 1 and _is_ruled(table, rows, m, page) for m in range(n))


def _is_set_off(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether row `n` is ruled off, or bold, and the next is not."""
    if _is_ruled(table, rows, n, page) and not _is_ruled(table, rows, n + 1, page):
        return True
    return is_bold(table, rows[n]) and not is_bold(table, rows[n + 1])


def _is_column_number(text: str) -> bool:
    """Whether it is like (1) and (2), which number the columns."""
    return len(text) < 5 and text[0] == "(" and text[1:-1].isdecimal()


@lru_cache(8192)
def _shape(text: str) -> str:
    """A figure's kind and its decimals, whatever its size: "number.00" for 1,234.56."""
    tail = text.rstrip(f")-% *{CURRENCY_SIGNS}")[-3:]
    pattern = "".join("0" if character.isdecimal() else character for character in tail)
    if "." in pattern:
        return cell_type(text) + pattern[pattern.find(".") :]
    return cell_type(text) + (pattern if pattern == ",00" else "")


def _row_box(table: Candidate, row: Row) -> Box:
    own = [slot for slot in row if slot.row_span == 1] or row
    return bounding_box([table.contents[slot].box for slot in own])


def _is_ruled(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether a rule runs right across between row `n` and the next."""
    if n + 1 >= len(rows):
        return False
    return page.ruled_share(table.box, _row_box(table, rows[n]).cy, _row_box(table, rows[n + 1]).cy) > FULL_RULE


def _is_closed(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether the end of the table, the end of bold type or a rule ends the header at row `n`."""
    if n + 1 >= len(rows):
        return True
    bold, next_bold = is_bold(table, rows[n]), is_bold(table, rows[n + 1])
    if len(rows[n + 1]) > len(rows[n]):  # in the same type, the next may hold subheadings
        return bold != next_bold and _is_ruled(table, rows, n, page)
    return (bold and not next_bold) or _is_ruled(table, rows, n, page)


def _stands_out(table: Candidate, rows: Sequence[Row], n: int, page: PageIndex) -> bool:
    """Whether row `n` is a header among rows of text: ruled off or bold, and not labels with colons."""
    if len(rows[n]) < 2 or any(table.contents[slot].text.endswith(":") for slot in rows[n][:-1]):
        return False
    return bool(table.grid) or _is_closed(table, rows, n, page)


def _joined_headings(table: Candidate, count: int, page: PageIndex) -> Cells:
    """The cells of the first `count` rows, each joined to the one above if that is as wide and no rule parts them."""
    headings = {slot: list(words) for slot, words in table.cells.items() if slot.row < count}
    for slot in sorted(headings, reverse=True):
        higher = (other for other in headings if other.row < slot.row)
        above = max((other for other in higher if other.col <= slot.col < other.col + other.col_span), default=None)
        if above and (above.col, above.col_span) == (slot.col, slot.col_span):
            upper = bounding_box(word.box for word in headings[above])
            lower = bounding_box(word.box for word in headings[slot])
            if not page.rules_in(lower.between(upper.y1 - 1, lower.y0 + 1)):
                headings[above] += headings.pop(slot)
    return headings


def _level(slot: Slot, headings: Cells) -> int:
    """How many headings stand one above another over this one."""
    above = [other for other in headings if other.row < slot.row and _share_a_column(other, slot)]
    if not above:
        return 0
    nearest_row = max(above).row
    return 1 + max(_level(other, headings) for other in above if other.row == nearest_row)


def _share_a_column(a: Slot, b: Slot) -> bool:
    return a.col < b.col + b.col_span and b.col < a.col + a.col_span
