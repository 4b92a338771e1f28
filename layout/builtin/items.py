"""An invoice's lines, from the tables that have them."""

import re
from dataclasses import replace

from layout.builtin.found import Amount, Entry, Found
from layout.builtin.labels import labels_in, role_of, words
from layout.builtin.reading import Reading
from layout.extraction.document import Grid, Row, Spot
from layout.text.kinds import kind_of
from layout.text.numbers import number_of, numbers_in

TOTALS = ("net", "subtotal", "gross", "due", "total", "tax_total")
UNDER_LINES = ("tax", "paid", "adjustment")
MOST_OTHER_WORDS = 2  # beside a total's label
_TAX_CLASS = re.compile(r"(.*\d[.,]\d\d-?) ?(?:[A-Z*]{1,2}|\d)")  # as a till prints it after the price


def items_of(reading: Reading) -> dict[Grid, list[tuple[Row, Entry]]]:
    """From tables whose headers name the columns. A till prints none, so failing those, from the first that fits."""
    grids = [grid for grid in reading.grids if not grid.is_list]
    named = {grid: columns for grid in grids if len(columns := _named(grid)) > 1 and "amount" in columns}
    priced = {grid: one for grid, one in named.items() if one.keys() & {"quantity", "unit_price"}}
    found = {grid: _lines(reading, grid, _with_description(grid, one)) for grid, one in (priced or named).items()}
    if any(found.values()):
        return {grid: lines for grid, lines in found.items() if lines}
    for grid in grids:
        if (columns := _by_content(grid)) and (lines := _lines(reading, grid, columns)):
            return {grid: lines}
    return {}


def _named(grid: Grid) -> dict[str, int]:
    roles = [role_of(header, "item_columns") for header in grid.headers]
    columns = {role: col for col, role in reversed(list(enumerate(roles))) if role and role != "other"}
    amounts = [col for col, role in enumerate(roles) if role == "amount"]
    if len(amounts) > 1 and "quantity" in columns and "unit_price" not in columns:
        columns["unit_price"], columns["amount"] = amounts[0], amounts[-1]
    elif not amounts and "unit_price" in columns:
        prices = [col for col, role in enumerate(roles) if role == "unit_price"]
        columns["amount"] = prices[-1]
        if len(prices) == 1:
            del columns["unit_price"]
    return columns


def _by_content(grid: Grid) -> dict[str, int]:
    prices = [col for col in range(len(grid.headers)) if any(_is_price(one.text) for one in grid.column(col))]
    columns = _with_description(grid, {"amount": prices[-1]}) if prices else {}
    return columns if "description" in columns else {}


def _with_description(grid: Grid, columns: dict[str, int]) -> dict[str, int]:
    letters = {
        col: sum(len(one.text) for one in grid.column(col) if kind_of(one.text) == "text")
        for col in range(len(grid.headers))
        if col not in columns.values()
    }
    return {"description": max(letters, key=letters.__getitem__)} | columns if any(letters.values()) else columns


def _lines(reading: Reading, grid: Grid, columns: dict[str, int]) -> list[tuple[Row, Entry]]:
    lines: list[tuple[Row, Entry]] = []
    is_under = False
    for row in grid.rows:
        cells = {name: row.cells.get(col) for name, col in columns.items()}
        amount, price = _price(reading, cells["amount"]), _figure(reading, cells.get("unit_price"))
        quantity, text = _figure(reading, cells.get("quantity")), cells.get("description")
        if not amount:
            continue
        if not (price and quantity):
            role = _role(row)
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
    return bool(_TAX_CLASS.fullmatch(text) or ((one := number_of(text)) and re.search(r"[.,]\d\d$", one.digits)))


def _price(reading: Reading, spot: Spot | None) -> Amount | None:
    if spot and not number_of(spot.text) and (match := _TAX_CLASS.fullmatch(spot.text)):
        return reading.read_number(number, spot) if (number := number_of(match[1])) else None
    amount, number = reading.amount(spot), number_of(spot.text) if spot else None
    return replace(amount, value=-amount.value) if amount and number and number.side == "CR" else amount


def _figure(reading: Reading, spot: Spot | None) -> Amount | None:
    """It may have a unit, as in "5 kg"."""
    first = next(numbers_in(spot.text), None) if spot else None
    return reading.read_number(first, spot) if spot and first and not first.start and not first.is_percent else None
