"""Doubts about a reviewer's text that should be a number or a date, and is neither."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from layout.boxes import Box
from layout.result import BBox, Doubt, Result, Table
from layout.storage.packed import cells_at, changed_cells

MAX_QUOTED_CHARS = 60


def typing_slips(original: Result, before: Result, after: Result) -> list[Doubt]:
    """Returns a doubt for each text that a correction left with no value. Sending the same text again confirms it."""
    versions = zip(original.tables, before.tables, after.tables, strict=True)
    doubts = [doubt for tables in versions for doubt in _in_table(*tables)]
    had_values = {(field.page, field.bbox) for field in (*original.fields, *before.fields) if field.typed is not None}
    edited = cache(lambda: list(_edited(before, after)))
    for field in after.fields:
        if field.typed is not None or (field.page, field.bbox) not in had_values or not _has_digit(field.value):
            continue
        for page, bbox, place in edited():
            is_told = place and any(place.items() <= vars(doubt).items() for doubt in doubts)
            if page == field.page and Box(*bbox).contains_centre(Box(*field.bbox)) and not is_told:
                doubts.append(_doubt(field.value, page, field.bbox).model_copy(update=place))
    return doubts


def _in_table(original: Table, before: Table, after: Table) -> Iterator[Doubt]:
    value_columns = cache(partial(_value_columns, after))
    for was, cell in changed_cells(before.cells, after.cells):
        is_just_typed = cell.source == "reviewer" and (was.source, was.text) != ("reviewer", cell.text)
        if not is_just_typed or cell.value is not None or cell.row < after.header_rows or not _has_digit(cell.text):
            continue
        (first,) = cells_at(original.cells, [(cell.row, cell.col)])
        if first.value is not None or was.value is not None or cell.col in value_columns():
            doubt = _doubt(cell.text, cell.page, cell.bbox or after.regions[0].bbox)
            yield doubt.model_copy(update={"table_id": after.id, "row": cell.row, "col": cell.col})


def _edited(before: Result, after: Result) -> Iterator[tuple[int, BBox, dict[str, str | int]]]:
    """Yields the page and box of each passage or cell whose text has changed, with a cell's place in its table."""
    for old_page, page in zip(before.pages, after.pages, strict=True):
        pairs = zip(old_page.elements, page.elements, strict=True)
        yield from ((page.number, new.bbox, {}) for old, new in pairs if old.text != new.text)
    for old_table, table in zip(before.tables, after.tables, strict=True):
        for was, cell in changed_cells(old_table.cells, table.cells):
            if cell.bbox and cell.text != was.text:
                yield cell.page, cell.bbox, {"table_id": table.id, "row": cell.row, "col": cell.col}


def _has_digit(text: str) -> bool:
    """Returns False for a blank, a dash or a word, which stand for no value on purpose."""
    return any(map(str.isdigit, text))


def _value_columns(table: Table) -> set[int]:
    """Returns the columns in which at least half of the filled cells below the header have a value."""
    body = (cell for cell in table.cells if cell.text and cell.row >= table.header_rows)
    filled = Counter((cell.col, cell.value is not None) for cell in body)
    return {col for col in range(table.n_cols) if filled[col, True] >= max(1, filled[col, False])}


def _doubt(text: str, page: int, bbox: BBox) -> Doubt:
    problem = f"“{text[:MAX_QUOTED_CHARS]}” cannot be read as one number or date."
    return Doubt(kind="text", detail=f"{problem} Correct it, or confirm it if the page says so.", page=page, bbox=bbox)
