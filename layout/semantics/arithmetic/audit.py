"""The arithmetic of a result's tables: their `sums`, the doubts that it raises, and those that it settles."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from layout.result import Cell, Doubt, Sum, Table
from layout.semantics.arithmetic.after_correction import with_carried
from layout.semantics.arithmetic.alternative_readings import Texts, chosen, confirmed, with_texts
from layout.semantics.arithmetic.checks import Check
from layout.semantics.arithmetic.failures import doubted
from layout.semantics.arithmetic.figures import Grid, Place, grid_of
from layout.semantics.arithmetic.messages import detail
from layout.semantics.arithmetic.search import checks_of
from layout.storage.packed import disputed
from layout.text.numbers import numbers_in


class Audit(NamedTuple):
    sums: list[list[Sum]]  # for each table
    doubts: list[Doubt]  # those given, less the settled, with the new
    texts: Texts  # the other readings that were taken
    settled: set[Place]  # the cells that are no longer in doubt


def audit(
    tables: Sequence[Table],
    doubts: Sequence[Doubt],
    prose: Iterable[str],
    mark: str | None,
    may_swap: bool,
    as_read: Sequence[Table] = (),
) -> Audit:
    """`mark` is the decimal mark. Unless `may_swap`, a cell's other reading is never taken.

    `as_read` are the same tables before any correction.
    """
    grids = _grids(tables, mark)
    checks, indexes = checks_of(grids), {table.id: index for index, table in enumerate(tables)}
    places = [_place(doubt, indexes) for doubt in doubts]
    others, unsure = _other_readings(tables, zip(places, doubts, strict=True))
    texts, settled = chosen(grids, checks, others, mark) if others else ({}, set())
    if texts := texts if may_swap else {}:
        grids = with_texts(grids, texts, mark)
        checks = checks_of(grids)
    amounts = _amounts_in(prose)
    if as_read:
        earlier = checks_of(before := _grids(as_read, mark))
        doubted(earlier, before, amounts)
        checks = with_carried(checks, grids, earlier)
    failures = doubted(checks, grids, amounts)
    settled |= texts.keys() | (unsure & confirmed(checks) if unsure else set())
    cells = _cells(tables, {check.cell.place for check in failures})
    kept = [doubt for place, doubt in zip(places, doubts, strict=True) if place not in settled]
    raised = [_doubt(check, tables[check.cell.table], cells.get(check.cell.place)) for check in failures]
    return Audit(_sums(checks, len(tables)), kept + raised, texts, settled)


def _amounts_in(prose: Iterable[str]) -> list[float]:
    return [
        float(value)
        for text in prose
        for one in numbers_in(text)
        if not one.digits.isdecimal()
        for value in one.readings.values()
    ]


def _grids(tables: Sequence[Table], mark: str | None) -> list[Grid]:
    return [grid_of(table.rows, table.header_rows, index, mark) for index, table in enumerate(tables)]


def _place(doubt: Doubt, indexes: dict[str, int]) -> Place | None:
    """Of a `text` doubt about a cell."""
    if doubt.kind != "text" or doubt.table_id not in indexes or doubt.row is None or doubt.col is None:
        return None
    return indexes[doubt.table_id], doubt.row, doubt.col


def _other_readings(tables: Sequence[Table], doubts: Iterable[tuple[Place | None, Doubt]]) -> tuple[Texts, set[Place]]:
    """The whole text of each cell as it was also read, and the cells that are unsure with no other reading."""
    others, unsure = {}, set()
    for place, doubt in doubts:
        if place:
            text = tables[place[0]].rows[place[1]][place[2]]
            own = max((one for one in doubt.readings if one in text), key=len, default=None)
            if own and (rest := [one for one in doubt.readings if one != own]):
                others[place] = text.replace(own, rest[0], 1)
            else:
                unsure.add(place)
    for index, table in enumerate(tables):
        for cell in disputed(table.cells):
            if cell.other_text is None:
                unsure.discard((index, cell.row, cell.col))
            else:
                others[index, cell.row, cell.col] = cell.other_text
    return others, unsure - others.keys()


def _cells(tables: Sequence[Table], places: set[Place]) -> dict[Place, Cell]:
    wanted = {place[0] for place in places}
    cells = (((index, cell.row, cell.col), cell) for index in wanted for cell in tables[index].cells)
    return {place: cell for place, cell in cells if place in places}


def _doubt(check: Check, table: Table, cell: Cell | None) -> Doubt:
    region = next((one for one in table.regions if cell and one.page == cell.page), table.regions[0])
    bbox = cell.bbox if cell and cell.bbox else region.bbox
    where = {"table_id": table.id, "row": check.cell.row, "col": check.cell.col}
    return Doubt(kind="sum", detail=detail(check), page=region.page, bbox=bbox).model_copy(update=where)


def _sums(checks: Sequence[Check], count: int) -> list[list[Sum]]:
    """A relation with cells in another table is left out, since [row, col] cannot name them."""
    found, fields = defaultdict(list), set(Sum.model_fields)  # a set for each would double their size
    for check in sorted(checks, key=lambda check: check.cell.place):
        cell, terms = check.cell, check.terms
        if (check.is_meant or check.holds) and all(term.table == cell.table for term in terms):
            of = [(term.row, term.col) for term in terms]
            minus = [place for place, sign in zip(of, check.signs, strict=True) if sign < 0]
            found[cell.table].append(
                Sum.model_construct(
                    fields, kind=check.kind, holds=check.holds, cell=(cell.row, cell.col), of=of, minus=minus
                )
            )
    return [found[index] for index in range(count)]
