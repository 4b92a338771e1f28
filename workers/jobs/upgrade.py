"""Results that were stored in formats 1 and 2, brought to today's. No other code knows those formats.

Each is one JSON document: a line with all but the tables, and then a line for each table.
"""

import re
from pathlib import Path

from layout.result import Cell, Result, Table
from layout.storage.packed import Packed, map_cells, pack_all
from layout.storage.stored import PackedResult, pack_result
from layout.text.numbers import CURRENCY_SIGNS, Number, parse_number
from layout.text.values import as_json, is_code

OLD_SUFFIX = ".json"  # of their storage keys
_CELL = re.compile(rb'(\{"row":(?:[^"}]++|"(?:[^"\\]++|\\.)*+")*+\}),?')
_PLAIN = re.compile(rf"[-−(\s{CURRENCY_SIGNS}]*[0-9](?:[0-9.,'\u2019\s]*[0-9])?[-−)\s{CURRENCY_SIGNS}%]*")


def upgrade(path: Path) -> PackedResult:
    with path.open("rb") as file:
        result = Result.model_validate_json(file.readline() + b"]}")
        result.tables = [_table(line) for line in file if line.startswith(b"{")]
    return pack_result(result)


def with_plain_numbers(table: Table) -> Table:
    """Format 1 had no values. This gives one to each cell that can be only one number, judged by its table alone."""
    body = list(enumerate(table.rows))[table.header_rows :]
    found = {(row, col): n for row, texts in body for col, text in enumerate(texts) if (n := _plain_number(text))}
    marks = {mark for number in found.values() if len(number.readings) == 1 for mark in number.readings}
    mark = marks.pop() if len(marks) == 1 else None
    codes = {col for _, texts in body for col, text in enumerate(texts) if re.fullmatch(r"0[0-9]+", text)}

    def with_value(cell: Cell) -> Cell:
        number = found.get((cell.row, cell.col))
        if not number or (cell.col in codes and number.is_bare) or (value := number.read(mark)) is None:
            return cell
        return cell.model_copy(update={"value": as_json(value), "unit": number.unit})

    return table.model_copy(update={"cells": map_cells(with_value, table.cells)})


def _table(line: bytes) -> Table:
    """Takes the cells out one at a time, since all of a long table's would fill memory."""
    table = Table.model_validate_json(_CELL.sub(b"", line).rstrip(b",\n"))
    table.cells = Packed(Cell, pack_all(Cell.model_validate_json(found[1]) for found in _CELL.finditer(line)))
    return table if "sums" in table.model_fields_set else with_plain_numbers(table)


def _plain_number(text: str) -> Number | None:
    number = parse_number(text) if _PLAIN.fullmatch(text) else None
    return number if number and not is_code(number) and not number.may_be_label else None
