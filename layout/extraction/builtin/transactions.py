"""A statement's tables as sections of transactions, each signed as far as its table shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from layout.extraction.builtin.labels import labels_in, listed, role_of, words
from layout.extraction.builtin.reading import TextReading
from layout.extraction.builtin.values import Amount, Found, Text
from layout.extraction.document import Row, SourceGrid, TextSpan
from layout.text.cell_types import classify_text
from layout.text.cldr import months
from layout.text.dates import Date, parse_date, parse_partial_date
from layout.text.numbers import parse_number

BALANCES = ("opening", "closing", "brought", "carried", "balance")
MARKS = dict.fromkeys(("DR", "D", "OD", "S", "AF"), "DR") | dict.fromkeys(("CR", "C", "H", "BIJ"), "CR")
LONGEST_TITLE = 60  # characters
_DAY_AND_MONTH = re.compile(r"\d\d\.\d\d")


class Anchor(NamedTuple):
    """A date of the statement, which gives a year to those that have none."""

    day: str
    ahead: int  # days after it that a transaction may be


@dataclass
class Transaction:
    date: Text | None
    description: Text | None
    amount: Amount  # as printed, unless it is `is_signed`
    balance: Amount | None
    is_signed: bool  # by its column, or by CR or DR: money out is negative


@dataclass
class Section:
    grid: SourceGrid
    side: str | None  # by its title: debit or credit
    transactions: list[Transaction] = field(default_factory=list)
    is_dated: bool = False  # as a summary's lines are not

    @cached_property
    def has_minus(self) -> bool:
        return any(one.amount.value < 0 and not one.is_signed for one in self.transactions)


def sections_of(reading: TextReading, anchor: Anchor | None) -> list[Section]:
    found: list[Section] = []
    for grid in reading.grids:
        side = _side_above(reading, grid)
        for columns in _panels(grid) if not grid.is_list and side != "other" else ():
            found += [one for one in _sections(reading, grid, columns, side, anchor) if one.is_dated]
    return found


def balance_of(amount: Amount | None, is_card: bool) -> Amount | None:
    """What is owed is negative."""
    if not amount or not amount.span:
        return amount
    if mark := re.search(r"\d\W*((?ai:CR|DR|OD|S|H)|C|D)\b", amount.span.text):
        return replace(amount, value=-abs(amount.value)) if MARKS[mark[1].upper()] == "DR" else amount
    return replace(amount, value=-amount.value) if is_card else amount


def _side_above(reading: TextReading, grid: SourceGrid) -> str | None:
    if not grid.rows:
        return None
    rows, at = reading.document.rows, grid.rows[0].order
    while at and rows[at - 1].is_header:
        at -= 1
    for row in rows[max(0, at - 1) : at]:
        text = " ".join(one.text for one in row.cells.values())
        if len(text) <= LONGEST_TITLE and not (row.grid and re.search(r"\d", text)) and (side := _side(text)):
            return side
    return (
        _side(grid.headers[0]) if grid.headers and role_of(grid.headers[0], "transaction_columns") != "date" else None
    )


def _side(text: str) -> str | None:
    roles = {label.role for label in labels_in(text, "sections")}
    return "other" if "other" in roles else roles.pop() if len(roles) == 1 else None


def _panels(grid: SourceGrid) -> Iterator[dict[str, int]]:
    """Cheques are often listed in several panels side by side."""
    roles = [_column_role(grid, col) for col in range(len(grid.headers))]
    starts = [col for col, header in enumerate(grid.headers) if header == grid.headers[0]]
    is_repeated = roles.count("date") == roles.count("amount") == len(starts)
    for start, end in pairwise([*(starts if is_repeated else [0]), len(roles)]):
        panel = range(start, end)
        columns = {role: col for col in reversed(panel) if (role := roles[col])}
        if _find_date(grid, panel, columns) and _find_amounts(grid, [n for n in panel if roles[n] is None], columns):
            _find_description(grid, panel, columns)
            yield columns


def _find_date(grid: SourceGrid, panel: range, columns: dict[str, int]) -> bool:
    """Whether the panel has dates. If no heading names their column, it is added to `columns`."""
    dated = (col for col in panel if _share(grid, col, "date") > 0.5)
    if "date" not in columns and (col := columns.get("value_date", next(dated, None))) is not None:
        columns["date"] = col
    return "date" in columns


def _find_amounts(grid: SourceGrid, spare: list[int], columns: dict[str, int]) -> bool:
    if columns.keys() & {"amount", "debit", "credit"}:
        return True
    figures = [col for col in spare if col != columns["date"] and _is_money(grid, col)]
    if not figures or len(figures) > 2 or (figures[1:] and "balance" in columns):
        return False
    for role, col in zip(("amount", "balance"), figures, strict=False):
        columns.setdefault(role, col)
    return True


def _find_description(grid: SourceGrid, panel: range, columns: dict[str, int]) -> None:
    texts = [col for col in panel if col != columns["date"] and _share(grid, col, "text") > 0.5]
    if texts and "description" not in columns:
        columns["description"] = max(texts, key=lambda col: sum(len(one.text) for one in grid.column(col)))


def _column_role(grid: SourceGrid, col: int) -> str | None:
    """In a header of two rows, such as Amount over Paid out, the lower says more."""
    if (spots := grid.column(col)) and all(one.text.upper() in MARKS for one in spots):
        return "mark"
    lowest = grid.head.cells[col].text if grid.head and col in grid.head.cells else ""
    role = role_of(lowest, "transaction_columns") or role_of(grid.headers[col], "transaction_columns")
    return None if role == "date" and not any(map(_day, grid.column(col))) else role


def _share(grid: SourceGrid, col: int, kind: str) -> float:
    spots = grid.column(col)
    return sum(classify_text(one.text) == kind for one in spots) / max(len(spots), 1)


def _is_money(grid: SourceGrid, col: int) -> bool:
    return _share(grid, col, "number") > 0.5 and any(re.search(r"[.,]\d\d(?!\d)", s.text) for s in grid.column(col))


def _sections(
    reading: TextReading, grid: SourceGrid, columns: dict[str, int], side: str | None, anchor: Anchor | None
) -> Iterator[Section]:
    section, date = Section(grid, side), None
    for row in grid.rows:
        cells = _by_role(row, columns)
        day, text = _day(cells.get("date")), " ".join(one.text for one in row.cells.values())
        amount, is_signed = _amount(reading, cells)
        date = _date(reading, day, cells["date"], anchor) if day else date
        if not amount:
            if not day and len(row.cells) == 1 and cells.keys() != {"description"} and len(text) <= LONGEST_TITLE:
                yield section
                section = Section(grid, _side(text))
        elif not day and (row.is_total or _is_total(row)):
            section.side = section.side or _side(text)
            yield section
            section = Section(grid, None)
        elif not _is_balance(row):
            told = cells.get("description")
            description = Found(" ".join(told.text.split()), told) if told else None
            balance = _marked(reading, cells.get("balance"))[0]
            if day or description:
                section.is_dated |= bool(day)
                section.transactions.append(Transaction(date, description, amount, balance, is_signed))
    yield section


def _by_role(row: Row, columns: dict[str, int]) -> dict[str, TextSpan]:
    cells = {name: spot for name, col in columns.items() if (spot := row.cells.get(col))}
    if "date" not in cells and "value_date" in cells:
        cells["date"] = cells["value_date"]
    return cells


def _amount(reading: TextReading, cells: dict[str, TextSpan]) -> tuple[Amount | None, bool]:
    debit, credit = (_marked(reading, cells.get(name))[0] for name in ("debit", "credit"))
    if either := debit if debit and (debit.value or not credit) else credit:
        value = (credit.value if credit else Decimal()) - (abs(debit.value) if debit else Decimal())
        return replace(either, value=value), True
    amount, mark = _marked(reading, cells.get("amount"))
    if amount and amount.value > 0 and not mark and "mark" in cells:
        mark = MARKS.get(cells["mark"].text.upper(), "")
    return (replace(amount, value=-amount.value) if amount and mark == "DR" else amount), bool(mark)


def _marked(reading: TextReading, spot: TextSpan | None) -> tuple[Amount | None, str]:
    """With CR or DR, which German banks write H and S, and Dutch ones Bij and Af."""
    if not spot:
        return None, ""
    text = re.sub(rf"(?i)(?a:(?<=\d) ?({'|'.join(MARKS)}))$", lambda mark: f" {MARKS[mark[1].upper()]}", spot.text)
    number = parse_number(text)
    return (reading.read_number(number, spot), number.credit_mark) if number and not number.is_percent else (None, "")


def _is_total(row: Row) -> bool:
    totals = ("total", "subtotal", "gross")
    return any(label.role in totals for one in row.cells.values() for label in labels_in(one.text, "invoice")[:1])


def _is_balance(row: Row) -> bool:
    """As "Balance on 31 May" is, and "Balance transfer" is not."""
    return any(
        label.role in BALANCES
        and not label.start
        and all(word in listed("fillers") or word in months() for word in words(one.text[label.end :]))
        for one in row.cells.values()
        for label in labels_in(one.text, "statement")[:1]
    )


def _day(spot: TextSpan | None) -> Date | None:
    if not spot:
        return None
    text = " ".join(spot.text.split())
    tries = (one + "." * bool(_DAY_AND_MONTH.fullmatch(one)) for one in (text, text.partition(" ")[0]))
    return next((day for one in tries if (day := parse_date(one) or parse_partial_date(one))), None)


def _date(reading: TextReading, day: Date, spot: TextSpan, anchor: Anchor | None) -> Text | None:
    if spot.dates:
        return reading.read_date(day, spot)
    if not anchor:
        return None
    readings = {first: _in_year(iso, anchor) for first, iso in day.readings.items()}
    return reading.read_date(replace(day, readings=readings), spot)


def _in_year(iso: str, anchor: Anchor) -> str:
    """The latest that is not well after the anchor."""
    ahead = (int(iso[5:7]) - int(anchor.day[5:7])) * 30 + int(iso[8:]) - int(anchor.day[8:])
    return f"{int(anchor.day[:4]) + (anchor.ahead - ahead) // 360:04}{iso[4:]}"
