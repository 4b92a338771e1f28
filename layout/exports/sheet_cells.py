"""A result's cells, fields and extracted values as a spreadsheet holds them: numbers as numbers, dates as dates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import JsonValue

from layout.exports.numbers import SheetNumber, serial_day, sheet_number
from layout.exports.workbook import DATE, SheetCell
from layout.result import Extraction
from layout.text.dates import parse_date
from layout.text.pointers import pointer_to

Record = dict[str, SheetCell]  # by its heading
MAX_DIGITS = 15  # that a spreadsheet keeps


class ExtractedCells(NamedTuple):
    values: Record
    lists: dict[str, list[Record]]  # by the name of each array


def sheet_cell(text: str, value: float | str | None, note: str = "") -> SheetCell:
    if number := sheet_number(text, value):
        return SheetCell(float(number.value), _number_format(number), note, text)
    day = serial_day(text, value)
    return SheetCell(day, DATE, note, text) if day else SheetCell(text, note=note)


def extracted_cells(extraction: Extraction) -> ExtractedCells:
    """Returns the extraction's values, each under its path, as in `seller.name`. A flagged one has a note."""
    flags = defaultdict(list)
    for flag in extraction.flags:
        flags[flag.pointer].append(flag.detail)

    def record(value: JsonValue, path: list[str], start: int) -> Record:
        leaves = _leaves(value, path, into_lists=bool(start))
        return {
            ".".join(at[start:]) or "value": _json_cell(leaf, "\n".join(flags[pointer_to(at)]))
            for at, leaf in leaves
            if not isinstance(leaf, list)
        }

    lists = {
        ".".join(at) or "items": [record(item, [*at, str(n)], len(at) + 1) for n, item in enumerate(leaf)]
        for at, leaf in _leaves(extraction.data, [], into_lists=False)
        if isinstance(leaf, list)
    }
    return ExtractedCells(record(extraction.data, [], 0) if extraction.data is not None else {}, lists)


def in_columns(records: list[Record]) -> tuple[list[str], list[list[SheetCell]]]:
    """Returns the records' headings in the order that they first come, and a row for each record."""
    header, blank = list(dict.fromkeys(name for record in records for name in record)), SheetCell()
    return header, [[record.get(name, blank) for name in header] for record in records]


def _leaves(value: JsonValue, path: list[str], into_lists: bool) -> Iterator[tuple[list[str], JsonValue]]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _leaves(part, [*path, name], into_lists)
    elif isinstance(value, list) and into_lists:
        for n, part in enumerate(value):
            yield from _leaves(part, [*path, str(n)], into_lists)
    else:
        yield path, value


def _json_cell(value: JsonValue, note: str) -> SheetCell:
    if isinstance(value, bool):
        return SheetCell(str(value).lower(), note=note)
    if isinstance(value, int | float) and abs(value) < 10**MAX_DIGITS:
        return SheetCell(value, "General", note)
    text = "" if value is None else str(value)
    is_date = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and parse_date(text)
    return sheet_cell(text, text if is_date else None, note)


def _number_format(number: SheetNumber) -> str:
    """Returns a number format that shows the number as the page did."""
    printed, decimals = number.printed, "." + "0" * number.decimals if number.decimals else ""
    is_grouped = len(re.findall(r"\D", printed.digits)) > bool(decimals)
    shown = ("#,##0" if is_grouped else "0") + decimals
    if printed.is_percent:
        shown += "%"
    elif printed.symbol:
        shown = f'"{printed.symbol}"{shown}' if printed.is_symbol_first else f'{shown}" {printed.symbol}"'
    note = f'"{printed.footnote_marks}"' if printed.footnote_marks else ""
    if printed.credit_mark:
        marked = f'{shown}" {printed.credit_mark}"{note}'
        return f"{shown};{marked}" if number.value < 0 else f"{marked};-{shown}"
    return f"{shown}{note};({shown}){note}" if printed.sign == "(" else shown + note
