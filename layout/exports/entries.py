"""A result's cells, fields and extracted values as a spreadsheet holds them: numbers as numbers, dates as dates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import JsonValue

from layout.exports.numbers import Amount, amount_in, day_of
from layout.exports.workbook import DATE, Entry
from layout.result import Extraction, LabelledValue
from layout.text.dates import date_of
from layout.text.pointers import pointer_to

Record = dict[str, Entry]  # by its heading
MOST_DIGITS = 15  # that a spreadsheet keeps


class Extracted(NamedTuple):
    values: Record
    lists: dict[str, list[Record]]  # by the name of each array


def entry_of(text: str, value: float | str | None, number: Amount | None, note: str = "") -> Entry:
    if number:
        return Entry(float(number.value), _pattern(number), note, text)
    day = day_of(text, value)
    return Entry(day, DATE, note, text) if day else Entry(text, note=note)


def field_entry(field: LabelledValue) -> Entry:
    return entry_of(field.value, field.typed, amount_in(field.value, field.typed))


def extracted(extraction: Extraction) -> Extracted:
    """A nested value's heading is its path, as in `seller.name`. A flagged one has a note."""
    flags = defaultdict(list)
    for flag in extraction.flags:
        flags[flag.pointer].append(flag.detail)

    def record(value: JsonValue, path: list[str], start: int) -> Record:
        leaves = _leaves(value, path, into_lists=bool(start))
        return {
            ".".join(at[start:]) or "value": _of_json(leaf, "\n".join(flags[pointer_to(at)]))
            for at, leaf in leaves
            if not isinstance(leaf, list)
        }

    lists = {
        ".".join(at) or "items": [record(item, [*at, str(n)], len(at) + 1) for n, item in enumerate(leaf)]
        for at, leaf in _leaves(extraction.data, [], into_lists=False)
        if isinstance(leaf, list)
    }
    return Extracted(record(extraction.data, [], 0) if extraction.data is not None else {}, lists)


def in_columns(records: list[Record]) -> tuple[list[str], list[list[Entry]]]:
    """Their headings in the order that they first come, and a row for each."""
    header, blank = list(dict.fromkeys(name for record in records for name in record)), Entry()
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


def _of_json(value: JsonValue, note: str) -> Entry:
    if isinstance(value, bool):
        return Entry(str(value).lower(), note=note)
    if isinstance(value, int | float) and abs(value) < 10**MOST_DIGITS:
        return Entry(value, "General", note)
    text = "" if value is None else str(value)
    is_date = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and date_of(text)
    return entry_of(text, text if is_date else None, None, note)


def _pattern(number: Amount) -> str:
    """A number format that shows it as the page did."""
    printed, decimals = number.printed, "." + "0" * number.decimals if number.decimals else ""
    is_grouped = len(re.findall(r"\D", printed.digits)) > bool(decimals)
    shown = ("#,##0" if is_grouped else "0") + decimals
    if printed.is_percent:
        shown += "%"
    elif printed.symbol:
        shown = f'"{printed.symbol}"{shown}' if printed.is_symbol_first else f'{shown}" {printed.symbol}"'
    note = f'"{printed.note}"' if printed.note else ""
    if printed.side:
        marked = f'{shown}" {printed.side}"{note}'
        return f"{shown};{marked}" if number.value < 0 else f"{marked};-{shown}"
    return f"{shown}{note};({shown}){note}" if printed.sign == "(" else shown + note
