"""A result as the stuff that a schema is filled from: rows of spots, each with its text and its place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from layout.extraction.words import spaced
from layout.result import Element, Region, Result, Table
from layout.semantics.notes import Note, Notes
from layout.text.conventions import Convention, told_by
from layout.text.dates import Date, dates_in
from layout.text.locales import given
from layout.text.marks import standing
from layout.text.numbers import Number, numbers_in

_BULLET = re.compile(r"^(?:[•◦▪‣·●○■*–-]|\(?(?:\d{1,3}|[a-z])[.)])\s+")


@dataclass(eq=False)
class Spot:
    """A cell or a paragraph, less what is struck out in it."""

    text: str
    region: Region
    row: "Row" = field(repr=False)
    col: int = 0
    notes: Sequence[Note] = ()  # why it may be wrong
    is_wide: bool = False
    value: float | str | None = None  # a cell's
    is_reviewed: bool = False

    @cached_property
    def numbers(self) -> list[Number]:
        return list(numbers_in(self.text))

    @cached_property
    def dates(self) -> list[Date]:
        return list(dates_in(self.text))


@dataclass(eq=False)
class Row:
    """A table's row, a list's item, or a paragraph, which has no grid."""

    order: int
    grid: "Grid | None" = field(default=None, repr=False)
    cells: dict[int, Spot] = field(default_factory=dict)  # those with text, by column
    is_header: bool = False  # over other rows, whose grid has its text
    is_total: bool = False  # by the table's `sums`


@dataclass(eq=False)
class Grid:
    """A table, or a list, which has one column."""

    id: str
    regions: list[Region]
    headers: list[str]  # one for each column, empty where it has none
    rows: list[Row] = field(default_factory=list)  # under the header, and not blank
    is_list: bool = False
    head: Row | None = None  # the header's last row
    notes: Sequence[Note] = ()  # about the whole of it

    @property
    def name(self) -> str:
        return f"the list on page {self.regions[0].page}" if self.is_list else f"table {self.id}"

    def column(self, col: int) -> list[Spot]:
        return [row.cells[col] for row in self.rows if col in row.cells]


class Document:
    def __init__(self, result: Result) -> None:
        self.rows: list[Row] = []  # in reading order, headers too
        self.grids: list[Grid] = []
        self._habits: dict[tuple[Grid | None, int], Convention] = {}
        self._notes = Notes(result)
        self._given = (
            given(result.locale).shown if result.locale and result.engine.options.get("locale") else Convention()
        )
        self._add_pages(result)
        self.spots = [spot for row in self.rows for spot in row.cells.values() if spot.row is row]

    def _add_pages(self, result: Result) -> None:
        tables = {table.id: table for table in result.tables}
        placed = [(page.number, element) for page in result.pages for element in page.elements]
        for is_list, run in groupby(placed, lambda one: one[1].kind == "list_item"):
            if is_list:
                self._add_list(list(run))
                continue
            for page, element in run:
                if element.table_id in tables:
                    self._add_table(tables.pop(element.table_id))
                elif text := _live(element.text or ""):
                    self._add_text(text, page, element, None)
        for table in tables.values():
            self._add_table(table)

    def habits(self, spot: Spot) -> Convention:
        """The decimal mark, and what comes first in a date: by the cell, its column, the option or the document."""
        marks = (mark for one in spot.numbers for mark, value in one.readings.items() if float(value) == spot.value)
        firsts = (first for one in spot.dates for first, day in one.readings.items() if day == spot.value)
        own = Convention(next(marks, None), next(firsts, None))
        column = self._habits_of(spot.row.grid, spot.col) if spot.row.grid else Convention()
        return own.over(column).over(self._given).over(self._habits_of(None, 0))

    def _habits_of(self, grid: Grid | None, col: int) -> Convention:
        if (grid, col) not in self._habits:
            spots = grid.column(col) if grid else self.spots
            numbers = (number for spot in spots for number in spot.numbers)
            self._habits[grid, col] = told_by(numbers, (date for spot in spots for date in spot.dates))
        return self._habits[grid, col]

    def _add_text(self, text: str, page: int, element: Element, grid: Grid | None) -> Row:
        row = Row(len(self.rows), grid)
        row.cells[0] = Spot(text, Region(page=page, bbox=element.bbox), row, notes=self._notes.of(element))
        row.cells[0].is_reviewed = element.source == "reviewer"
        self.rows.append(row)
        return row

    def _add_list(self, items: list[tuple[int, Element]]) -> None:
        texts = [(text, page, item) for page, item in items if (text := _live(_BULLET.sub("", item.text or "")))]
        regions = [Region(page=page, bbox=item.bbox) for _, page, item in texts]
        grid = Grid(f"list{len(self.grids) + 1}", regions, [""], is_list=True)
        grid.rows = [self._add_text(text, page, item, grid) for text, page, item in texts]
        self.grids += [grid] if texts else []

    def _add_table(self, table: Table) -> None:
        grid = Grid(table.id, table.regions, [], notes=self._notes.of(table))
        first = len(self.rows)
        rows = [Row(first + n, grid if n >= table.header_rows else None) for n in range(table.n_rows)]
        for number in _total_rows(table):
            rows[number].is_total = True
        grid.headers = self._fill(rows, table)
        grid.rows = [row for row in rows[table.header_rows :] if any(spot.row is row for spot in row.cells.values())]
        for row in rows[: table.header_rows]:
            row.is_header, grid.head = bool(grid.rows), row
        self.rows += rows
        self.grids.append(grid)

    def _fill(self, rows: list[Row], table: Table) -> list[str]:
        """Puts the table's cells in `rows`. Gives each column's heading."""
        heads = defaultdict(list)
        on_page = {region.page: region for region in table.regions}
        for cell in sorted((cell for cell in table.cells if _live(cell.text)), key=lambda cell: (cell.col, cell.row)):
            region = Region(page=cell.page, bbox=cell.bbox) if cell.bbox else on_page.get(cell.page, table.regions[0])
            spot = Spot(
                _live(cell.text), region, rows[cell.row], cell.col, self._notes.at(table, cell), cell.col_span > 1
            )
            spot.value, spot.is_reviewed = cell.value, cell.source == "reviewer"
            is_head = cell.row < table.header_rows
            for row in rows[cell.row : cell.row + (1 if is_head else cell.row_span)]:
                row.cells[cell.col] = spot
            for col in range(cell.col, cell.col + cell.col_span) if is_head else ():
                heads[col].append(spot.text)
        return [" ".join(heads[col]) for col in range(table.n_cols)]


def _total_rows(table: Table) -> set[int]:
    """Those that sum other rows. A difference of two lines is no total, but a total less something is."""
    found: set[int] = set()
    for one in table.sums:
        is_down = all(row != one.cell[0] for row, _ in one.of)
        if is_down and (one.kind == "total" or one.of[1:]) and (not one.minus or one.of[0][0] in found):
            found.add(one.cell[0])
    return found


def _live(text: str) -> str:
    return spaced(standing(text))
