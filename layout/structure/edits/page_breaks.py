"""Cuts a table where a new document starts, and joins two that turn out to be in one document."""

from collections.abc import Collection, Sequence

from layout.boxes import Box
from layout.result import Cell, Doubt, Page, Result, Table
from layout.semantics.correction_input import next_table_number
from layout.structure.stitch.continuation import find_continuation
from layout.structure.stitch.joining import append_continuation


def cut_before(result: Result, starts: Collection[int], number: int) -> Result:
    """Returns the result with no table that runs on to one of these pages. New ids count from `number` at least."""
    number = next_table_number(result, number)
    tables, doubts = list[Table](), list(result.doubts)
    ids: dict[tuple[str, int], str] = {}  # by a table's old id and a page
    for whole in result.tables:
        tables.append(whole)
        for page in sorted(
            {region.page for region in whole.regions if region.page in starts} - {whole.regions[0].page}
        ):
            upper, lower = _halves(tables.pop(), page, f"t{number}")
            tables, number = [*tables, upper, lower], number + 1
            ids |= {(whole.id, region.page): lower.id for region in lower.regions}
            shift = lower.header_rows - upper.n_rows
            doubts = [
                _moved(one, lower, shift) if one.table_id == upper.id and one.page >= page else one for one in doubts
            ]
    return result.model_copy(update={"tables": tables, "doubts": doubts, "pages": _with_ids(result.pages, ids)})


def joined_before(result: Result, numbers: Collection[int]) -> Result:
    """Returns the result with the first table on each of these pages joined to the one before, if it continues that."""
    pages, tables, doubts = {page.number: page for page in result.pages}, list[Table](), list(result.doubts)
    ids: dict[tuple[str, int], str] = {}
    for table in result.tables:
        page, before = table.regions[0].page, tables[-1].regions[-1].page if tables else None
        may_join = page in numbers and before == page - 1
        if not may_join or not (continuation := find_continuation(tables[-1], pages[page - 1], table, pages[page])):
            tables.append(table)
            continue
        upper = tables[-1] = (
            tables[-1].model_copy(update={"cells": list(tables[-1].cells), "sums": []}).model_copy(deep=True)
        )
        moved = append_continuation(upper, table, continuation, [one for one in doubts if one.table_id == table.id])
        doubts = [one for one in doubts if one.table_id != table.id]
        doubts += [one.model_copy(update={"table_id": upper.id}) for one in moved]
        ids |= {(table.id, region.page): upper.id for region in table.regions}
    return result.model_copy(update={"tables": tables, "doubts": doubts, "pages": _with_ids(result.pages, ids)})


def _halves(table: Table, page: int, table_id: str) -> tuple[Table, Table]:
    """Returns the rows before a page, and the others. Those get the header if their page repeats it."""
    cells = list(table.cells)
    row = min((cell.row for cell in cells if cell.page >= page), default=table.n_rows)
    above, below = ([one for one in table.regions if (one.page >= page) == is_below] for is_below in (False, True))
    top, start = Box(*table.regions[0].bbox), Box(*below[0].bbox)
    first = min((Box(*cell.bbox) for cell in cells if cell.row == row and cell.bbox), key=lambda b: b.y0, default=None)
    header_rows = table.header_rows if not first or first.y0 - start.y0 > min(first.height, 12) / 2 else 0
    header = [_on_page(cell, page, start.x0 - top.x0, start.y0 - top.y0) for cell in cells if cell.row < header_rows]
    body = [cell.model_copy(update={"row": cell.row - row + header_rows}) for cell in cells if cell.row >= row]
    upper = {"regions": above, "rows": table.rows[:row], "cells": [cell for cell in cells if cell.row < row]}
    rows = [[*texts] for texts in (*table.rows[:header_rows], *table.rows[row:])]
    lower = {"id": table_id, "title": None, "regions": below, "rows": rows, "cells": [*header, *body]}
    return (
        table.model_copy(update=upper | {"n_rows": row, "sums": []}),
        table.model_copy(update=lower | {"n_rows": len(rows), "header_rows": header_rows, "sums": []}),
    )


def _on_page(cell: Cell, page: int, right: float, down: float) -> Cell:
    box = cell.bbox and (cell.bbox[0] + right, cell.bbox[1] + down, cell.bbox[2] + right, cell.bbox[3] + down)
    return cell.model_copy(update={"page": page, "bbox": box, "phrases": []})


def _moved(doubt: Doubt, lower: Table, shift: int) -> Doubt:
    return doubt.model_copy(update={"table_id": lower.id, "row": None if doubt.row is None else doubt.row + shift})


def _with_ids(pages: Sequence[Page], ids: dict[tuple[str, int], str]) -> list[Page]:
    def renamed(page: Page) -> Page:
        elements = [
            one.model_copy(update={"table_id": ids.get((one.table_id, page.number), one.table_id)})
            if one.table_id
            else one
            for one in page.elements
        ]
        return page.model_copy(update={"elements": elements})

    return list(map(renamed, pages))
