"""Which column fills which field, and the copying of rows that follows from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from layout.extraction.document import Document, Grid, Row
from layout.extraction.labels import resemblance
from layout.extraction.rows import sample
from layout.extraction.schema_tree import Path, Shape, at, nested
from layout.extraction.values import Doubt, Item, Value, read_cell
from layout.extraction.words import name_words, squeezed


@dataclass
class Mapping:
    shapes: dict[Path, Shape]
    columns: dict[Path, int] = field(default_factory=dict)
    shared: dict[Path, Value] = field(default_factory=dict)  # said once outside the table, for every row
    doubts: dict[Path, Doubt] = field(default_factory=dict)
    left_null: set[Path] = field(default_factory=set)  # in every example
    can_copy: bool = True  # not if a field is part of a cell, or of several


def by_name(document: Document, grid: Grid, item: Shape) -> dict[Path, int]:
    """The fields that a header names. A nested one goes by its whole path: `price.amount` is not the "Amount"."""
    found = {}
    for path, shape in item.leaves():
        called = ["".join(path)] if len(path) > 1 else [shape.name, shape.title]
        names = set(map(squeezed, called)) - {""}
        named = [col for col, header in enumerate(grid.headers) if squeezed(header) in names]
        if len(named) == 1 and fits(document, grid, named[0], shape):
            found[path] = named[0]
    return found


def is_named_for(document: Document, grid: Grid, item: Shape) -> bool:
    """Whether the headers name at least half of the item's fields."""
    return 2 * len(by_name(document, grid, item)) >= len(list(item.leaves()))


def by_example(document: Document, grid: Grid, item: Shape, examples: Sequence[Item]) -> Mapping:
    """From the items that the model wrote for some of the rows, and from the headers."""
    mapping = Mapping(dict(item.leaves()), by_name(document, grid, item))
    is_two_up = len(examples) >= 2 * len({example.row for example in examples}) > 0
    if is_two_up or not all(shape.is_scalar for shape in mapping.shapes.values()):
        return Mapping(mapping.shapes, can_copy=False)
    for path in mapping.shapes:
        _settle(document, grid, mapping, path, [(one.row, at(one.content, path)) for one in examples if one.row])
    for path in mapping.columns:
        if rival := _rival(document, grid, mapping, path):
            mapping.doubts.setdefault(path, _uncertain(grid, mapping.columns[path], rival))
    return mapping


def with_answer(document: Document, grid: Grid, mapping: Mapping, named: dict[Path, int]) -> Mapping | None:
    """With the columns that the model named when it was asked. None if they are at odds with what is known."""
    columns = named | mapping.columns
    agrees = all(
        columns[path] == col and fits(document, grid, col, mapping.shapes[path]) for path, col in named.items()
    )
    added = [col for path, col in named.items() if path not in mapping.columns]
    if not named or not agrees or len(set(added) - set(mapping.columns.values())) < len(added):
        return None
    doubts = {path: doubt for path, doubt in mapping.doubts.items() if path in mapping.columns or path not in named}
    for path in mapping.left_null.intersection(named).difference(mapping.columns):
        if not resemblance(mapping.shapes[path], grid.headers[named[path]]):
            doubts[path] = _uncertain(grid, named[path], "the model first left it null")
    return replace(mapping, columns=columns, doubts=doubts)


def may_lack_one(grid: Grid, mapping: Mapping) -> bool:
    """Whether a field that the model left null could be in a column that fills no other."""
    spare = set(range(len(grid.headers))) - set(mapping.columns.values())
    return bool(mapping.left_null.difference(mapping.columns)) and any(map(grid.column, spare))


def copied(document: Document, mapping: Mapping, rows: Iterable[Row]) -> list[Item]:
    items = []
    for row in rows:
        if any((own := _read(document, mapping, row)).values()):
            items.append(
                Item(nested({path: own.get(path) or mapping.shared.get(path) for path in mapping.shapes}), row)
            )
    return items


def corrected(document: Document, mapping: Mapping, written: Item) -> Item:
    """An item that the model wrote, with the fields that have a column copied all the same."""
    own = _read(document, mapping, written.row) if written.row else {}
    return replace(written, content=nested({path: at(written.content, path) for path in mapping.shapes} | own))


def fits(document: Document, grid: Grid, col: int, shape: Shape) -> bool:
    """Whether no more than half of the column's cells are of another type."""
    read = [read_cell(document, row.cells[col], shape) for row in sample(grid) if col in row.cells]
    return sum(isinstance(one, Doubt) for one in read) <= sum(isinstance(one, Value) for one in read)


def _read(document: Document, mapping: Mapping, row: Row) -> dict[Path, Value | Doubt | None]:
    return {
        path: read_cell(document, row.cells[col], mapping.shapes[path]) if col in row.cells else None
        for path, col in mapping.columns.items()
    }


def _settle(document: Document, grid: Grid, mapping: Mapping, path: Path, said: list[tuple[Row, Any]]) -> None:
    shape, named = mapping.shapes[path], mapping.columns.get(path)
    values = [(row, value) for row, value in said if isinstance(value, Value)]
    if values and all(_is_rewritten_date(value) for _, value in values):
        shape = mapping.shapes[path] = replace(shape, is_date=True)
    votes = Counter(col for row, value in values for col in row.cells if _says(document, row, col, shape, value))
    most = max(votes.values(), default=0)
    if 2 * most > len(values):
        free = set(votes) - set(mapping.columns.values())
        tied = sorted(col for col in votes if votes[col] == most)
        best = max(tied, key=lambda col: (col == named, resemblance(shape, grid.headers[col]), col in free))
        others = [
            row for row, value in values if value.spot.row is row and not _says(document, row, best, shape, value)
        ]
        _take_column(grid, mapping, path, best, others)
    elif named is None:
        _without_column(grid, mapping, path, [value for _, value in said])


def _take_column(grid: Grid, mapping: Mapping, path: Path, best: int, others: list[Row]) -> None:
    """`best` has most of the model's values, and `others` are the rows in which it took another cell."""
    if (named := mapping.columns.get(path)) is not None:
        if named != best:
            mapping.doubts[path] = _uncertain(grid, named, f"the model took {_called(grid, best)}")
    elif any(best not in row.cells for row in others):  # such as an amount that is now a debit and now a credit
        mapping.can_copy = False
    else:
        mapping.columns[path] = best
        if others:
            mapping.doubts[path] = _uncertain(grid, best, "for some rows the model took other text")


def _without_column(grid: Grid, mapping: Mapping, path: Path, said: list[Any]) -> None:
    """A field that no column has may be one value from outside the table, or null."""
    values = [value for value in said if isinstance(value, Value)]
    if values and len({value.spot for value in values}) == 1 and values[0].spot.row.grid is not grid:
        mapping.shared[path] = values[0]
    elif values:
        mapping.can_copy = False
    elif doubts := [value for value in said if isinstance(value, Doubt)]:
        mapping.doubts[path] = doubts[0]
    elif said and not mapping.shapes[path].is_const:
        mapping.left_null.add(path)


def _is_rewritten_date(value: Value) -> bool:
    is_date = any(value.value in date.readings.values() for date in value.spot.dates)
    return is_date and value.value not in value.spot.text


def _says(document: Document, row: Row, col: int, shape: Shape, value: Value) -> bool:
    """Whether copying the cell gives what the model wrote."""
    read = read_cell(document, row.cells[col], shape) if col in row.cells else None
    if not isinstance(read, Value):
        return False
    if read.doubt and read.spot is value.spot:
        return True
    if isinstance(read.value, str) and isinstance(value.value, str):
        return (squeezed(read.value) or read.value) == (squeezed(value.value) or value.value)
    return bool(read.value == value.value)


def _rival(document: Document, grid: Grid, mapping: Mapping, path: Path) -> str | None:
    """Why a column that no header names may be the wrong one."""
    shape, col = mapping.shapes[path], mapping.columns[path]
    if resemblance(shape, grid.headers[col]):
        return None
    for other, same in mapping.columns.items():
        if other != path and same == col and mapping.shapes[other].types == shape.types and not shape.options:
            return f"it also fills {'/'.join(other)}"
    for rival, header in enumerate(grid.headers):
        is_closer = name_words(header) and name_words(header) <= name_words(shape.name)
        if is_closer and rival not in mapping.columns.values() and fits(document, grid, rival, shape):
            return f"{_called(grid, rival)} is nearer to its name"
    return None


def _uncertain(grid: Grid, col: int, but: str) -> Doubt:
    return Doubt("uncertain_column", f"It is copied from {_called(grid, col)} of {grid.name}, but {but}.")


def _called(grid: Grid, col: int) -> str:
    return f"column {grid.headers[col][:80]!r}" if grid.headers[col] else f"column {col + 1}"
