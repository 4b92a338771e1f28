"""Finds the rows of a table that are records, such as an invoice's lines. Their cells have headings, and no labels."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from layout.page.lines import FIGURE_TYPES
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate


def record_words(table: Candidate) -> Iterator[Word]:
    """Yields the words of each run of two or more records, and of the header over them."""
    rows = [slots for slots in table.rows.values() if len(slots) > 1]
    is_record = [_is_record([table.contents[slot].type in FIGURE_TYPES for slot in slots]) for slots in rows]
    for are_records, run in groupby(range(len(rows)), is_record.__getitem__):
        numbers = list(run)
        if are_records and len(numbers) > 1:
            header = [n for n in range(numbers[0]) if rows[n][0].row < table.header_rows]
            yield from (word for n in (*header, *numbers) for slot in rows[n] for word in table.cells[slot])


def _is_record(are_figures: list[bool]) -> bool:
    """Returns whether a row is a record. In a row of labels and values, by contrast, each figure follows a text."""
    return len(are_figures) > 2 and any(a and b for a, b in pairwise([True, *are_figures]))
