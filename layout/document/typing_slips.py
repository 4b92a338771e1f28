"""Doubts about a reviewer's text that should be a number or a date, and is neither."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial

from layout.boxes import Box
from layout.result import BBox, Doubt, Result, Table

QUOTED = 60  # characters


def typing_slips(before: Result, after: Result) -> list[Doubt]:
    """Returns a doubt for each text that a correction left with no value. Sending the same text again confirms it."""
    pairs = zip(before.tables, after.tables, strict=True)
    doubts = [doubt for old, new in pairs for doubt in _in_table(old, new)]
    had_values = {(field.page, field.bbox) for field in before.fields if field.typed is not None}
    for field in after.fields:
        if field.typed is None and (field.page, field.bbox) in had_values and _has_digit(field.value):
            doubt = _in_its_cell(_doubt(field.value, field.page, field.bbox), after.tables)
            if not doubt.table_id or not any(_place(doubt) == _place(other) for other in doubts):
                doubts.append(doubt)
    return doubts


def _in_table(old: Table, new: Table) -> Iterator[Doubt]:
    value_columns = cache(partial(_value_columns, new))
    for was, cell in zip(old.cells, new.cells, strict=True):
        is_just_typed = cell.source == "reviewer" and (was.source, was.text) != ("reviewer", cell.text)
        if not is_just_typed or cell.value is not None or cell.row < new.header_rows or not _has_digit(cell.text):
            continue
        if was.value is not None or cell.col in value_columns():
            doubt = _doubt(cell.text, cell.page, cell.bbox or new.regions[0].bbox)
            yield doubt.model_copy(update={"table_id": new.id, "row": cell.row, "col": cell.col})


def _has_digit(text: str) -> bool:
    """Returns False for a blank, a dash or a word, which stand for no value on purpose."""
    return any(map(str.isdigit, text))


def _value_columns(table: Table) -> set[int]:
    """Returns the columns in which at least half of the filled cells below the header have a value."""
    body = (cell for cell in table.cells if cell.text and cell.row >= table.header_rows)
    filled = Counter((cell.col, cell.value is not None) for cell in body)
    return {col for col in range(table.n_cols) if filled[col, True] >= max(1, filled[col, False])}


def _in_its_cell(doubt: Doubt, tables: Sequence[Table]) -> Doubt:
    for table in tables:
        for cell in table.cells:
            if cell.page == doubt.page and cell.bbox and Box(*cell.bbox).holds(Box(*doubt.bbox)):
                return doubt.model_copy(update={"table_id": table.id, "row": cell.row, "col": cell.col})
    return doubt


def _place(doubt: Doubt) -> tuple[str | None, int | None, int | None]:
    return doubt.table_id, doubt.row, doubt.col


def _doubt(text: str, page: int, bbox: BBox) -> Doubt:
    detail = f"“{text[:QUOTED]}” cannot be read as one number or date. Correct it, or confirm it if the page says so."
    return Doubt(kind="text", detail=detail, page=page, bbox=bbox)
