"""Interpreting only the pages round a correction, so that in a long document it costs what it does in a short one."""

import re
from bisect import bisect_left
from collections.abc import Collection
from itertools import chain

from layout.result import Cell, Doubt, Result, Sum, Table
from layout.semantics.arithmetic.roles import row_role
from layout.semantics.interpretation import interpret
from layout.storage.packed import prefiltered, row_slice, spliced

MIN_PAGES = 50  # of a document that is not interpreted from end to end
MARGIN_PAGES = 2  # on each side of those that a correction may change, to show the conventions and the arithmetic


def reinterpret(before: Result, edited: Result, original: Result, tag: str | None, pages: Collection[int]) -> Result:
    """Returns what `interpret` makes of `edited`, which is `before` with a correction that bears on `pages`.

    An excerpt is trusted only if it gives what `before` has on those pages, and the correction changes nothing in its
    margins. Otherwise the entire document is interpreted.
    """
    core = range(min(pages), max(pages) + 1)
    context = range(core.start - MARGIN_PAGES, core.stop + MARGIN_PAGES)
    if len(before.pages) >= max(MIN_PAGES, 3 * len(context)):
        outer, target = _Excerpt(before, context), _Excerpt(before, core)
        old, new = (interpret(outer.cut(version), tag, outer.cut(original)) for version in (before, edited))
        inner = _Excerpt(old, core)
        is_reproduced = _meaning(inner.cut(old)) == _meaning(target.cut(before))
        if is_reproduced and _meaning(inner.paste(old, inner.cut(new))) == _meaning(new):
            return target.paste(edited.model_copy(update={"fields": before.fields}), inner.cut(new))
    return interpret(edited, tag, original)


def pages_affected(result: Result, original: Result, index: int, rows: Collection[int]) -> set[int]:
    """Returns the pages of these rows of a table, and of the figures that arithmetic may tie them to."""
    table, pattern = result.tables[index], re.compile(rf"\[(?:{'|'.join(map(str, rows))}),".encode())
    sums = chain(prefiltered(table.sums, pattern), prefiltered(original.tables[index].sums, pattern))
    related = ({row for row, _ in (found.cell, *found.of)} for found in sums)
    tied = set(rows).union(*(own for own in related if not own.isdisjoint(rows)))
    # A total may add up the lines of earlier tables, which `sums` cannot show. So go from one total to the next.
    every = [(other, row) for other in result.tables for row in range(other.n_rows)]
    offset = sum(other.n_rows for other in result.tables[:index])
    first, last = offset + min(tied), offset + max(tied)
    if total := next(filter(_is_total, every[last:]), None):
        return {_page_of(*next(filter(_is_total, reversed(every[:first])), every[0])), _page_of(*total)}
    return {_page_of(*every[first]), _page_of(*every[last])}


class _Excerpt:
    """Some pages of a result. Each table on them has its header, and right under it its rows from these pages."""

    def __init__(self, result: Result, pages: range) -> None:
        self._pages = pages
        self._rows: dict[str | None, tuple[int, range]] = {
            table.id: (table.header_rows, range(_first_row_on(table, pages.start), _first_row_on(table, pages.stop)))
            for table in result.tables
            if any(region.page in pages for region in table.regions)
        }

    def cut(self, result: Result) -> Result:
        """Returns the excerpt as a result. The text of the first page comes along, as it often shows the locale."""
        parts = {
            "pages": [page for n, page in enumerate(result.pages) if not n or page.number in self._pages],
            "tables": [self._cut_table(table) for table in result.tables if table.id in self._rows],
            "doubts": [self._moved(doubt, -1) for doubt in result.doubts if self._has(doubt)],
            "fields": [field for field in result.fields if field.page in self._pages],
        }
        return result.model_copy(update=parts)

    def paste(self, result: Result, part: Result) -> Result:
        """Returns the result with `part` in place of what `cut` takes from it."""
        tables = {table.id: table for table in part.tables}
        doubts = [d for d in result.doubts if not self._has(d)] + [self._moved(doubt, 1) for doubt in part.doubts]
        fields = [field for field in result.fields if field.page not in self._pages] + part.fields
        parts = {
            "tables": [self._paste_table(t, tables[t.id]) if t.id in tables else t for t in result.tables],
            "doubts": sorted(doubts, key=lambda doubt: doubt.page),
            "fields": sorted(fields, key=lambda field: field.page),
        }
        return result.model_copy(update=parts)

    def _cut_table(self, table: Table) -> Table:
        head, rows = self._rows[table.id]
        header, body = (table.cells[row_slice(table.cells, own, _cell_row)] for own in (range(head), rows))
        parts = {
            "regions": [region for region in table.regions if region.page in self._pages],
            "n_rows": head + len(rows),
            "rows": table.rows[:head] + table.rows[rows.start : rows.stop],
            "cells": [*header, *(_moved_cell(cell, head - rows.start) for cell in body)],
            "sums": [_moved_sum(s, head - rows.start) for s in table.sums[row_slice(table.sums, rows, _sum_row)]],
        }
        return table.model_copy(update=parts)

    def _paste_table(self, table: Table, part: Table) -> Table:
        head, rows = self._rows[table.id]
        cells = [_moved_cell(cell, rows.start - head) for cell in part.cells if cell.row >= head]
        sums = [_moved_sum(found, rows.start - head) for found in part.sums]
        parts = {
            "rows": table.rows[: rows.start] + part.rows[head:] + table.rows[rows.stop :],
            "cells": spliced(table.cells, row_slice(table.cells, rows, _cell_row), cells),
            "sums": spliced(table.sums, row_slice(table.sums, rows, _sum_row), sums),
        }
        return table.model_copy(update=parts)

    def _has(self, doubt: Doubt) -> bool:
        head, rows = self._rows.get(doubt.table_id, (0, range(0)))
        return doubt.page in self._pages and (doubt.row is None or doubt.row < head or doubt.row in rows)

    def _moved(self, doubt: Doubt, direction: int) -> Doubt:
        head, rows = self._rows.get(doubt.table_id, (0, range(0)))
        if doubt.row is None or doubt.row < head:
            return doubt
        return doubt.model_copy(update={"row": doubt.row + direction * (rows.start - head)})


def _meaning(result: Result) -> object:
    """Returns what the steps work out, in a form to compare."""
    tables = [(table.rows, table.cells, table.sums) for table in result.tables]
    return result.locale, tables, result.fields, sorted(map(repr, result.doubts))


def _first_row_on(table: Table, page: int) -> int:
    at = bisect_left(table.cells, page, key=lambda cell: cell.page)
    return max(table.header_rows, table.cells[at].row) if at < len(table.cells) else table.n_rows


def _page_of(table: Table, row: int) -> int:
    return table.cells[min(bisect_left(table.cells, row, key=_cell_row), len(table.cells) - 1)].page


def _is_total(place: tuple[Table, int]) -> bool:
    table, row = place
    return any(row_role(text) == "total" for text in table.rows[row] if text[:1].isalpha())


def _cell_row(cell: Cell) -> int:
    return cell.row


def _sum_row(found: Sum) -> int:
    return found.cell[0]


def _moved_cell(cell: Cell, down: int) -> Cell:
    return cell.model_copy(update={"row": cell.row + down})


def _moved_sum(found: Sum, down: int) -> Sum:
    of, minus, (cell,) = ([(row + down, col) for row, col in own] for own in (found.of, found.minus, [found.cell]))
    return found.model_copy(update={"cell": cell, "of": of, "minus": minus})
