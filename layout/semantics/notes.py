"""`DoubtIndex`, in the form in which `layout.extraction` reads it."""

from typing import NamedTuple

from layout.result import Cell, Doubt, Element, Result, Table
from layout.semantics.doubt_index import DISPUTED as DISPUTED
from layout.semantics.doubt_index import DoubtIndex, describe_other_reading


class Note(NamedTuple):
    kind: str
    detail: str
    cell: Cell | None
    where: str

    def __str__(self) -> str:
        return f"{self.where}: {self.detail}"


class Notes:
    def __init__(self, result: Result) -> None:
        self._index = DoubtIndex(result)

    def at(self, table: Table, cell: Cell) -> list[Note]:
        return self._notes(self._index.of_cell(table, cell))

    def of(self, part: Table | Element) -> list[Note]:
        return self._notes(self._index.of_table(part) if isinstance(part, Table) else self._index.of_element(part))

    def _notes(self, doubts: list[Doubt]) -> list[Note]:
        return [Note(doubt.kind, doubt.detail, self._index.cell(doubt), self._index.where(doubt)) for doubt in doubts]


def second_reading(cell: Cell) -> str:
    return describe_other_reading([text for text in (cell.text, cell.other_text) if text is not None])
