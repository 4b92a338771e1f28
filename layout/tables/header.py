"""How many rows a candidate's header has, and its headings as whole cells."""

import re
from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import Box, hull
from layout.page.grids import Slot
from layout.tables.candidate import Candidate, Cells, Page
from layout.tables.lines import Chunk, sort_of

MOST_ROWS = 7
_CENTS = re.compile(r"[$€£¥₹] ?\d[\d., ]*[.,]\d\d\b|\d[.,]\d\d ?[€£]")
FULL = 0.85  # of the table's width: a rule that ends the header


def header_rows(table: Candidate, page: Page) -> int:
    """The rows above the first that holds values, as far as the last of them that names columns."""
    rows = list(table.rows.items())
    box = table.frame
    if table.grid and any(leader.box.y_overlap(_row_box(table, rows[0][1])) > 0 and box.holds(leader.box) for leader in page.sheet.leaders):
        return 0  # a form's line
    if table.marked_header:
        return table.marked_header
    first = next((n for n, (_, slots) in enumerate(rows) if _has_values(table, slots, n, page)), None)
    above = rows[: min(MOST_ROWS, len(rows) if first is None else first)]
    naming = [n for n, (_, slots) in enumerate(above) if any(slot.col > 0 for slot in slots)]
    if not naming:
        return 0
    start = next((n for n in naming if len(above[n][1]) > 1), naming[0])
    end = naming[-1] if first is not None and first <= MOST_ROWS else start
    for n in range(start, naming[-1] + 1):
        is_open = any(slot.row_span > 1 and slot.row + slot.row_span > above[n][0] + 1 for _, slots in above[: n + 1] for slot in slots)
        is_group = any(slot.col_span > 1 and slot.col > 0 for slot in above[n][1])
        if n < naming[-1] and (is_open or (is_group and len(above[n + 1][1]) > 1)):
            end = max(end, n + 1)
        elif _is_closed(table, rows, n, page):
            end = n
            break
    if first is None and not _stands_out(table, rows, end, page):
        return 0
    return max(slot.row + slot.row_span for _, slots in above[: end + 1] for slot in slots if slot.col > 0 or slot.row == above[end][0] and slot.row_span == 1 or len(slots) == 1 and slot.row_span == 1)


def _row_box(table: Candidate, slots: Sequence[Slot]) -> Box:
    return hull(table.boxes[slot] for slot in [slot for slot in slots if slot.row_span == 1] or slots)


def _has_values(table: Candidate, slots: Sequence[Slot], index: int, page: Page) -> bool:
    """Years, dates and numbers can head columns too, where the row stands out from the next."""
    figures = [slot for slot in slots if table.sorts[slot] in ("number", "date")]
    figures = [slot for slot in figures if not _is_note(table.texts[slot]) or len(figures) < len(slots) / 2]
    if not figures:
        return any(_CENTS.search(table.texts[slot]) for slot in slots[1:])
    rows = list(table.rows.items())
    if index >= min(MOST_ROWS, len(rows) - 1):
        return True
    amounts = [slot for slot in figures if Chunk(table.cells[slot]).is_amount]
    below = [slot for _, others in rows[index + 1 : index + 4] for slot in others]
    shapes = {(slot.col, _shape(table.texts[slot])) for slot in below}
    is_like_next = 2 * sum((slot.col, _shape(table.texts[slot])) in shapes for slot in figures) >= len(figures)
    if not amounts:
        return is_like_next and not (all(table.sorts[s] == "number" and s.col for s in figures) and not any(
            table.sorts[s] == "number" and not Chunk(table.cells[s]).is_amount and s.col == figures[0].col for s in below))
    is_first_band = not any(_is_ruled(table, rows, n, page) and len(rows[n][1]) > 1 for n in range(index) if table.grid is None)
    is_set_off = _is_ruled(table, rows, index, page) and not _is_ruled(table, rows, index + 1, page)
    is_set_off |= is_bold(table, slots) and not is_bold(table, rows[index + 1][1])
    is_grouped = index > 0 and any(slot.col_span > 1 and slot.col for slot in rows[index - 1][1])
    has_cents = any(_shape(table.texts[slot]).endswith((".00", ",00")) for slot in amounts)
    return not ((is_set_off or (is_grouped and not is_like_next)) and is_first_band and not (has_cents and is_like_next) and len(slots) > 2)


def _is_note(text: str) -> bool:
    """As (1) and (2), which number the columns."""
    return len(text) < 5 and text[0] == "(" and text[1:-1].isdecimal()


def _shape(text: str) -> str:
    """What its decimals and its kind look like, whatever its size."""
    tail = text.rstrip(")-% €*")[-3:]
    marks = "".join("0" if one.isdecimal() else one for one in tail)
    return sort_of(text) + (marks[marks.find(".") :] if "." in marks else ",00" * (marks == ",00"))


def _is_ruled(table: Candidate, rows: Sequence[tuple[int, list[Slot]]], n: int, page: Page) -> bool:
    """Whether a rule runs right across under a row."""
    if n + 1 >= len(rows):
        return False
    top, bottom = (_row_box(table, rows[m][1]) for m in (n, n + 1))
    return page.ruled_share(table.box._replace(y0=top.cy, y1=bottom.cy)) > FULL


def is_bold(table: Candidate, slots: Sequence[Slot]) -> bool:
    words = [word for slot in slots for word in table.cells[slot] if not word.mark]
    return 3 * sum(word.style.bold for word in words) > 2 * len(words)


def _is_closed(table: Candidate, rows: Sequence[tuple[int, list[Slot]]], n: int, page: Page) -> bool:
    if n + 1 >= len(rows):
        return True
    is_under_group = len(rows[n + 1][1]) > len(rows[n][1]) and is_bold(table, rows[n][1]) == is_bold(table, rows[n + 1][1])
    ends_bold = is_bold(table, rows[n][1]) and not is_bold(table, rows[n + 1][1]) and len(rows[n][1]) >= len(rows[n + 1][1])
    return ends_bold or (_is_ruled(table, rows, n, page) and not is_under_group)


def _stands_out(table: Candidate, rows: Sequence[tuple[int, list[Slot]]], end: int, page: Page) -> bool:
    """Among rows of text, a header is ruled off or bold. Labels with colons have none."""
    has_colons = any(table.texts[slot].endswith(":") for slot in rows[end][1][:-1])
    return not has_colons and len(rows[end][1]) > 1 and (bool(table.grid) or _is_closed(table, rows, end, page))


def with_header(table: Candidate, page: Page) -> Candidate:
    """Without rules to box them, the lines of one heading are joined, and a heading reaches down to the body."""
    count = header_rows(table, page)
    if table.grid or count < 2 or table.source == "model":
        return replace(table, header_rows=count)
    headings = {slot: list(words) for slot, words in table.cells.items() if slot.row < count}
    for slot in sorted(headings, reverse=True):
        above = max((s for s in headings if s.row < slot.row and s.col <= slot.col < s.col + s.col_span), default=None)
        if above and (above.col, above.col_span) == (slot.col, slot.col_span):
            top, bottom = (hull(word.box for word in headings[one]) for one in (above, slot))
            if not page.rules_in(bottom._replace(y0=top.y1 - 1, y1=bottom.y0 + 1)):
                headings[above] += headings.pop(slot)
    levels = {slot: _level(slot, headings) for slot in headings}
    depth, cells = max(levels.values()) + 1, Cells()
    for slot, words in headings.items():
        end = min((levels[s] for s in headings if s.row > slot.row and _share_a_column(s, slot)), default=depth)
        cells[slot._replace(row=levels[slot], row_span=end - levels[slot])] = words
    cells |= {s._replace(row=s.row - count + depth): words for s, words in table.cells.items() if s.row >= count}
    return replace(table, cells=cells, header_rows=depth)


def _level(slot: Slot, headings: Cells) -> int:
    above = max((s for s in headings if s.row < slot.row and _share_a_column(s, slot)), default=None)
    return 0 if above is None else 1 + max(_level(s, headings) for s in headings if s.row == above.row and _share_a_column(s, slot))


def _share_a_column(a: Slot, b: Slot) -> bool:
    return a.col < b.col + b.col_span and b.col < a.col + a.col_span
