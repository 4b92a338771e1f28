"""Whether a table continues the one before it. Two tables that only look alike stay apart."""

import re
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz

from layout.answers.matching.normalization import match_key
from layout.boxes import Box
from layout.result import Page, Table
from layout.structure.stitch.columns import MAX_WIDTH_DIFFERENCE, is_figure, last_rows, match_columns, match_headings
from layout.structure.stitch.declared import declared_part
from layout.structure.stitch.margins import is_page_break_note, only_margins_between
from layout.text.cell_types import classify_text

MIN_END_HEIGHT = 0.6  # of the page's height: a table with no header after it must have run on to here
MIN_MULTIPAGE_ASPECT = 2.5  # times its width: a page this tall has page breaks in it
MIN_HEADER_SIMILARITY = 90  # percent alike, which allows for a misreading
_YEAR = re.compile(r"(19|20)\d\d")


class Continuation(NamedTuple):
    columns: list[int]  # the upper part's column for each of the lower's
    repeated: int  # rows of the lower part that repeat the header
    header_rows: int  # of the two together
    cuts_row: bool | None = None  # whether the page break is within a row; None unless the file declares it


def _follows(before: Page, end: Box, after: Page, start: Box) -> bool:
    """Returns whether `start` comes right after `end`: on the next page, or further down a page made of several."""
    if after.number != before.number:
        return after.number == before.number + 1 and only_margins_between(before, end, after, start)
    between = (element for element in after.elements if end.y1 < Box(*element.bbox).cy < start.y0)
    return (
        after.height >= MIN_MULTIPAGE_ASPECT * after.width
        and start.y0 >= end.y1
        and all(map(is_page_break_note, between))
    )


def find_continuation(upper: Table, before: Page, lower: Table, after: Page) -> Continuation | None:
    """Returns how `lower`, on the page `after`, continues `upper`, or None if it is a table of its own."""
    if (part := declared_part(lower, after)) == "file":
        return None
    if part and declared_part(upper, before) and after.number == before.number + 1 and upper.n_cols == lower.n_cols:
        cuts_row = part == "file, row continued"
        return Continuation(list(range(lower.n_cols)), lower.header_rows, upper.header_rows, cuts_row)
    end, start = Box(*upper.regions[-1].bbox), Box(*lower.regions[0].bbox)
    if not _follows(before, end, after, start):
        return None
    is_alone = _is_only_header(upper)
    header_rows = upper.n_rows if is_alone else upper.header_rows
    if not (columns := (match_headings if is_alone else match_columns)(upper, lower)):
        return None
    if repeated := _repeated_rows(upper, lower, header_rows or lower.header_rows):
        return Continuation(columns, repeated, header_rows or repeated)
    if (after.number != before.number and end.y1 <= MIN_END_HEIGHT * before.height) or _is_headed_by_periods(lower):
        return None
    if is_alone:
        is_one_grid = len(columns) == upper.n_cols and abs(end.width - start.width) < MAX_WIDTH_DIFFERENCE * end.width
        is_more = _lacks_header(lower, is_one_grid)
    else:
        is_more = _is_more_data(upper, lower, columns)
    return Continuation(columns, 0, header_rows) if is_more else None


def _is_only_header(table: Table) -> bool:
    """Returns whether it has no body. A single row of words counts, as nothing on its page can show it is a header."""
    if table.n_rows == 1 and not table.header_rows:
        return table.n_cols > 1 and not any(is_data_value(text) or text.endswith(":") for text in table.rows[0])
    return table.n_rows == table.header_rows


def is_data_value(text: str) -> bool:
    """Returns whether the text is a number or a date other than a year, and so no heading."""
    return is_figure(text) and not _YEAR.fullmatch(text)


def _is_headed_by_periods(table: Table) -> bool:
    """Returns whether the header has years or dates over amounts, and so is a header though it has figures."""
    head, body = table.rows[: table.header_rows], table.rows[table.header_rows :]
    periods = {col for row in head for col, text in enumerate(row) if is_figure(text) and not _is_amount(text)}
    are_over_amounts = [any(_is_amount(row[col]) for row in body) for col in periods]
    return sum(are_over_amounts) > 1 and not any(_is_amount(text) for row in head for text in row)


def _is_amount(text: str) -> bool:
    return classify_text(text) == "number" and is_data_value(text)


def _lacks_header(table: Table, is_same_grid: bool) -> bool:
    """Returns whether the first row is data, even if taken for a header. If all is text, only the grid can tell."""
    if not table.header_rows:
        return True
    first = next((row for row in table.rows if sum(map(bool, row)) > 1), [])
    return any(map(is_data_value, first)) or (
        is_same_grid and not any(is_data_value(t) for row in table.rows for t in row)
    )


def _repeated_rows(upper: Table, lower: Table, most: int) -> int:
    """Counts the rows of `lower` that repeat the first `most` of `upper`. A body row may well equal another."""
    heads = (cell for table in (upper, lower) for cell in table.cells[: most * upper.n_cols] if cell.text)
    count, exactly = 0, all(cell.source == "text_layer" or cell.check == "confirmed" for cell in heads)
    for ours, theirs in zip(upper.rows[:most], lower.rows, strict=False):
        digits_agree = re.findall(r"\d+", " ".join(ours)) == re.findall(r"\d+", " ".join(theirs))
        if not digits_agree or sum(map(bool, ours)) != sum(map(bool, theirs)):
            break
        if not all(map(partial(_is_same_heading, exactly), filter(None, ours), filter(None, theirs))):
            break
        count += 1
    spans_past = any(cell.row < count < cell.row + cell.row_span for cell in lower.cells)
    return 0 if spans_past else count


def _is_same_heading(exactly: bool, a: str, b: str) -> bool:
    """Compares two headings. A misreading is allowed for in long words only: Class A is not Class B."""
    ours, theirs = ([match_key(word) for word in text.split() if len(word) <= 2] for text in (a, b))
    return match_key(a) == match_key(b) or (
        not exactly and ours == theirs and fuzz.ratio(match_key(a), match_key(b)) >= MIN_HEADER_SIMILARITY
    )


def _is_more_data(upper: Table, lower: Table, columns: list[int]) -> bool:
    """Returns whether `lower` has figures where `upper` has, from its first row on. A header has words there."""
    sample = last_rows(upper)
    first = next((row for row in lower.rows if any(row)), [])
    for col, theirs in enumerate(columns):
        ours, more = (
            [is_figure(row[n]) for row in rows if row[n]] for rows, n in ((sample, theirs), (lower.rows, col))
        )
        if ours and more and abs(sum(ours) / len(ours) - sum(more) / len(more)) > 0.7:
            return False
        if ours and all(ours) and first and any(map(str.isalpha, first[col])) and not is_figure(first[col]):
            return False
    return True
