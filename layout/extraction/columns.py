"""Which column fills which field of an array's items, and the copying of rows by that mapping."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from layout.extraction.document import Document, Row, SourceGrid
from layout.extraction.labels import label_score
from layout.extraction.rows import sample_rows
from layout.extraction.schema_tree import Path, Shape, at, nested
from layout.extraction.values import Item, Value, new_flag, read_cell
from layout.extraction.words import alphanumerics, name_words
from layout.result import Flag


@dataclass
class ColumnMapping:
    document: Document
    grid: SourceGrid
    shapes: dict[Path, Shape]
    columns: dict[Path, int] = field(default_factory=dict)
    shared: dict[Path, Value] = field(default_factory=dict)  # printed once outside the table, for every row
    flags: dict[Path, Flag] = field(default_factory=dict)
    left_null: set[Path] = field(default_factory=set)  # in every example
    can_copy: bool = True  # not if a field is part of a cell, or of several


def map_by_header(document: Document, grid: SourceGrid, item: Shape) -> dict[Path, int]:
    """Returns the column of each field that a header names. `price.amount` goes by its full path, not by "Amount"."""
    found = {}
    for path, shape in item.leaves():
        spellings = ["".join(path)] if len(path) > 1 else [shape.name, shape.title]
        names = set(map(alphanumerics, spellings)) - {""}
        named = [col for col, header in enumerate(grid.headers) if alphanumerics(header) in names]
        if len(named) == 1 and fits(document, grid, named[0], shape):
            found[path] = named[0]
    return found


def is_named_for(document: Document, grid: SourceGrid, item: Shape) -> bool:
    """Returns whether the headers name at least half of the item's fields."""
    return 2 * len(map_by_header(document, grid, item)) >= len(list(item.leaves()))


def map_by_example(document: Document, grid: SourceGrid, item: Shape, examples: Sequence[Item]) -> ColumnMapping:
    """Maps fields to columns by the items that the model wrote for some of the rows, and by the headers."""
    mapping = ColumnMapping(document, grid, dict(item.leaves()), map_by_header(document, grid, item))
    has_two_per_row = len(examples) >= 2 * len({example.row for example in examples}) > 0
    if has_two_per_row or not all(shape.is_scalar for shape in mapping.shapes.values()):
        return replace(mapping, columns={}, can_copy=False)
    for path in mapping.shapes:
        _map_field(mapping, path, [(example.row, at(example.content, path)) for example in examples if example.row])
    for path, col in mapping.columns.items():
        if reason := _reason_to_doubt(mapping, path):
            mapping.flags.setdefault(path, _uncertain_column(grid, col, reason))
    return mapping


def with_named_columns(mapping: ColumnMapping, named: dict[Path, int]) -> ColumnMapping | None:
    """Adds the columns that the model named when asked. Returns None if they contradict what is known."""
    document, grid, columns = mapping.document, mapping.grid, named | mapping.columns
    agrees = all(columns[p] == col and fits(document, grid, col, mapping.shapes[p]) for p, col in named.items())
    added = [col for path, col in named.items() if path not in mapping.columns]
    if not named or not agrees or len(set(added) - set(mapping.columns.values())) < len(added):
        return None
    flags = {path: flag for path, flag in mapping.flags.items() if path in mapping.columns or path not in named}
    for path in mapping.left_null.intersection(named).difference(mapping.columns):
        if not label_score(mapping.shapes[path], grid.headers[named[path]]):
            flags[path] = _uncertain_column(grid, named[path], "the model first left it null")
    return replace(mapping, columns=columns, flags=flags)


def may_miss_a_column(mapping: ColumnMapping) -> bool:
    """Returns whether a field that the model left null could be in a column that fills no other."""
    unused = set(range(len(mapping.grid.headers))) - set(mapping.columns.values())
    return bool(mapping.left_null.difference(mapping.columns)) and any(map(mapping.grid.column, unused))


def copy_rows(mapping: ColumnMapping, rows: Iterable[Row]) -> list[Item]:
    items = []
    for row in rows:
        if any((copied := _read_row(mapping, row)).values()):
            content = nested({path: copied.get(path) or mapping.shared.get(path) for path in mapping.shapes})
            items.append(Item(content, row))
    return items


def with_copied_fields(mapping: ColumnMapping, written: Item) -> Item:
    """Returns an item that the model wrote, with each field that has a column copied from its row instead."""
    copied = _read_row(mapping, written.row) if written.row else {}
    return replace(written, content=nested({path: at(written.content, path) for path in mapping.shapes} | copied))


def fits(document: Document, grid: SourceGrid, col: int, shape: Shape) -> bool:
    """Returns whether at least half of the column's cells are of the field's type."""
    read = [read_cell(document, row.cells[col], shape) for row in sample_rows(grid) if col in row.cells]
    return sum(isinstance(cell, Flag) for cell in read) <= sum(isinstance(cell, Value) for cell in read)


def _read_row(mapping: ColumnMapping, row: Row) -> dict[Path, Value | Flag | None]:
    return {
        path: read_cell(mapping.document, row.cells[col], mapping.shapes[path]) if col in row.cells else None
        for path, col in mapping.columns.items()
    }


def _map_field(mapping: ColumnMapping, path: Path, written: list[tuple[Row, Any]]) -> None:
    document, grid = mapping.document, mapping.grid
    shape, named = mapping.shapes[path], mapping.columns.get(path)
    values = [(row, value) for row, value in written if isinstance(value, Value)]
    if values and all(_is_rewritten_date(value) for _, value in values):
        shape = mapping.shapes[path] = replace(shape, is_date=True)
    votes = Counter(col for row, value in values for col in row.cells if _cell_gives(document, row, col, shape, value))
    most = max(votes.values(), default=0)
    if 2 * most > len(values):
        free = set(votes) - set(mapping.columns.values())
        tied = sorted(col for col in votes if votes[col] == most)
        best = max(tied, key=lambda col: (col == named, label_score(shape, grid.headers[col]), col in free))
        others = [row for row, v in values if v.span.row is row and not _cell_gives(document, row, best, shape, v)]
        _take_column(grid, mapping, path, best, others)
    elif named is None:
        _without_column(mapping, path, [value for _, value in written])


def _take_column(grid: SourceGrid, mapping: ColumnMapping, path: Path, best: int, others: list[Row]) -> None:
    """Maps a field to `best`, which has most of the model's values. In the rows `others` it took another cell."""
    if (named := mapping.columns.get(path)) is not None:
        if named != best:
            mapping.flags[path] = _uncertain_column(grid, named, f"the model took {_column_name(grid, best)}")
    elif any(best not in row.cells for row in others):  # such as an amount that is now a debit and now a credit
        mapping.can_copy = False
    else:
        mapping.columns[path] = best
        if others:
            mapping.flags[path] = _uncertain_column(grid, best, "for some rows the model took other text")


def _without_column(mapping: ColumnMapping, path: Path, written: list[Any]) -> None:
    """Records a field that no column has, as one value from outside the table, or as null."""
    values = [value for value in written if isinstance(value, Value)]
    if values and len({value.span for value in values}) == 1 and values[0].span.row.grid is not mapping.grid:
        mapping.shared[path] = values[0]
    elif values:
        mapping.can_copy = False
    elif flags := [value for value in written if isinstance(value, Flag)]:
        mapping.flags[path] = flags[0]
    elif written and not mapping.shapes[path].is_const:
        mapping.left_null.add(path)


def _is_rewritten_date(value: Value) -> bool:
    is_date = any(value.value in date.readings.values() for date in value.span.dates)
    return is_date and value.value not in value.span.text


def _cell_gives(document: Document, row: Row, col: int, shape: Shape, value: Value) -> bool:
    """Returns whether copying the cell gives what the model wrote."""
    read = read_cell(document, row.cells[col], shape) if col in row.cells else None
    if not isinstance(read, Value):
        return False
    if read.doubt and read.span is value.span:
        return True
    if isinstance(read.value, str) and isinstance(value.value, str):
        return (alphanumerics(read.value) or read.value) == (alphanumerics(value.value) or value.value)
    return bool(read.value == value.value)


def _reason_to_doubt(mapping: ColumnMapping, path: Path) -> str | None:
    """Returns why a column that no header names may be the wrong one."""
    grid, shape, col = mapping.grid, mapping.shapes[path], mapping.columns[path]
    if label_score(shape, grid.headers[col]):
        return None
    for other, same in mapping.columns.items():
        if other != path and same == col and mapping.shapes[other].types == shape.types and not shape.options:
            return f"it also fills {'/'.join(other)}"
    for rival, header in enumerate(grid.headers):
        is_closer = name_words(header) and name_words(header) <= name_words(shape.name)
        if is_closer and rival not in mapping.columns.values() and fits(mapping.document, grid, rival, shape):
            return f"{_column_name(grid, rival)} has a header more like its name"
    return None


def _uncertain_column(grid: SourceGrid, col: int, but: str) -> Flag:
    return new_flag("uncertain_column", f"Check {_column_name(grid, col)} of {grid.name}: it is copied, but {but}.")


def _column_name(grid: SourceGrid, col: int) -> str:
    return f"column {grid.headers[col][:80]!r}" if grid.headers[col] else f"column {col + 1}"
