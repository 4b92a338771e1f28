"""An invoice's lines, from the tables that have them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from layout.extraction.builtin.labels import labels_in, listed, role_of, words
from layout.extraction.builtin.reading import TextReading, credited
from layout.extraction.builtin.values import Amount, Entry, Found
from layout.extraction.document import Row, SourceGrid, TextSpan
from layout.result import Sum
from layout.text.cell_types import classify_text
from layout.text.numbers import find_numbers, parse_number

TOTALS = ("net", "subtotal", "gross", "due", "total", "tax_total")
UNDER_LINES = ("tax", "paid", "adjustment")
HEADER_ROWS = 5
MOST_OTHER_WORDS = 2  # beside a total's label
_TAX_CLASS = re.compile(r"(.*\d[.,]\d\d-?) ?(?:[A-Z*]{1,2}|\d)")  # as a till prints it after the price


def items_of(reading: TextReading) -> dict[SourceGrid, list[tuple[Row, Entry]]]:
    """From the tables whose headers name the most. A till prints none, so failing those, from the first that fits."""
    grids = [grid for grid in reading.grids if not grid.is_list]
    sums = {table.id: table.sums for table in reading.result.tables}
    named = {grid: _named(grid, sums[grid.id]) for grid in grids}
    for needed in ("quantity", "unit_price", "description"):
        chosen = {grid: one for grid, one in named.items() if one.keys() >= {needed, "amount"}}
        found = {grid: lines for grid, one in chosen.items() if (lines := _lines(reading, grid, _described(grid, one)))}
        if found:
            return found
    for grid in grids:
        if (columns := _by_content(grid)) and (lines := _lines(reading, grid, columns)):
            return {grid: lines}
    return {}


def _named(grid: SourceGrid, sums: Sequence[Sum]) -> dict[str, int]:
    cols = _columns_by_role(grid)
    columns = {role: some[0] for role, some in cols.items()}
    if "description" in cols:
        columns["description"] = max(cols["description"], key=lambda col: _letters(grid, col))
    amounts, prices = cols.get("amount", []), cols.get("unit_price", [])
    if amounts[1:] and "quantity" in columns and not prices:
        columns["unit_price"], columns["amount"] = amounts[0], amounts[-1]
    elif amounts[1:] and prices and listed("counts") & set(words(grid.headers[amounts[0]])) and amounts[0] < prices[0]:
        columns = {"quantity": amounts[0]} | columns | {"amount": amounts[-1]}
    elif prices and not amounts:
        products = Counter(one.cell[1] for one in sums if one.kind == "product")
        columns["amount"] = max(products, key=products.__getitem__, default=prices[-1])
        if columns["amount"] == columns["unit_price"]:
            del columns["unit_price"]
    return columns


def _columns_by_role(grid: SourceGrid) -> dict[str, list[int]]:
    """The header may be among the first rows, under an invoice's number and date."""
    rows = (row for row in grid.rows[:HEADER_ROWS] if not any(one.numbers for one in row.cells.values()))
    inner = ([row.cells[col].text if col in row.cells else "" for col in range(len(grid.headers))] for row in rows)
    tries = ([role_of(text, "item_columns") for text in texts] for texts in (grid.headers, *inner))
    roles = max(tries, key=lambda roles: len(set(roles) - {None, "other"}))
    return {role: [col for col, own in enumerate(roles) if own == role] for role in roles if role and role != "other"}


def _by_content(grid: SourceGrid) -> dict[str, int]:
    prices = [col for col in range(len(grid.headers)) if any(_is_price(one.text) for one in grid.column(col))]
    columns = _described(grid, {"amount": prices[-1]}) if prices else {}
    if "description" not in columns:
        return {}
    before = [row.cells.get(columns["description"] - 1) for row in _above_totals(grid)]
    is_counted = all(one and re.fullmatch(r"[1-9]\d? ?[xX×]?", one.text) for one in before)
    is_numbered = [one.text for one in before if one] == [str(n + 1) for n in range(len(before))]
    return columns | {"quantity": columns["description"] - 1} if is_counted and not is_numbered else columns


def _described(grid: SourceGrid, columns: dict[str, int]) -> dict[str, int]:
    letters = {col: _letters(grid, col) for col in range(len(grid.headers)) if col not in columns.values()}
    return {"description": max(letters, key=letters.__getitem__)} | columns if any(letters.values()) else columns


def _letters(grid: SourceGrid, col: int) -> int:
    texts = (row.cells[col].text for row in _above_totals(grid) if col in row.cells)
    return sum(len(word) for text in texts if classify_text(text) == "text" for word in words(text))


def _above_totals(grid: SourceGrid) -> Iterator[Row]:
    return takewhile(lambda row: not row.is_total and _role(row) not in TOTALS, grid.rows)


def _lines(reading: TextReading, grid: SourceGrid, columns: dict[str, int]) -> list[tuple[Row, Entry]]:
    lines: list[tuple[Row, Entry]] = []
    is_under = False
    for row in grid.rows:
        cells = {name: row.cells.get(col) for name, col in columns.items()}
        amount, price = _price(reading, cells["amount"]), _figure(reading, cells.get("unit_price"))
        quantity, text = _figure(reading, cells.get("quantity")), cells.get("description")
        if not amount:
            continue
        role = _role(row)
        is_summary = row.is_total or role in TOTALS or (is_under and role)
        if not (quantity and (price or (text and not is_summary))):
            if row.is_total or role in TOTALS:
                is_under = True
            is_bare = columns.keys() & {"quantity", "unit_price"} and not text
            if is_under or is_bare or role == "paid" or (role == "tax" and "quantity" in columns):
                continue
        is_under = False
        description = Found(" ".join(text.text.split()), text) if text else None
        lines.append((row, {"description": description, "quantity": quantity, "unit_price": price, "amount": amount}))
    return lines


def _role(row: Row) -> str | None:
    for spot in row.cells.values():
        for label in labels_in(spot.text, "invoice")[:1]:
            is_alone = not words(spot.text[: label.start]) and len(words(spot.text[label.end :])) <= MOST_OTHER_WORDS
            if is_alone and label.role in TOTALS + UNDER_LINES:
                return label.role
    return None


def _is_price(text: str) -> bool:
    return bool(_TAX_CLASS.fullmatch(text) or ((one := parse_number(text)) and re.search(r"[.,]\d\d$", one.digits)))


def _price(reading: TextReading, spot: TextSpan | None) -> Amount | None:
    if spot and not parse_number(spot.text) and (match := _TAX_CLASS.fullmatch(spot.text)):
        return reading.read_number(number, spot) if (number := parse_number(match[1])) else None
    return credited(reading.amount(spot), spot.text) if spot else None


def _figure(reading: TextReading, spot: TextSpan | None) -> Amount | None:
    """It may have a unit, as in "5 kg"."""
    first = next(find_numbers(spot.text), None) if spot else None
    return reading.read_number(first, spot) if spot and first and not first.start and not first.is_percent else None
