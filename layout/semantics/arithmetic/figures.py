"""A table's texts as columns of figures, with the roles that its labels and headings give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from statistics import median
from typing import NamedTuple

from layout.semantics.arithmetic.roles import COMPUTED_ROLES, column_roles, row_role
from layout.semantics.arithmetic.rounding import ZERO, step_of
from layout.text.cell_types import classify_text
from layout.text.conventions import infer_decimal_mark
from layout.text.marks import without_struck_text
from layout.text.numbers import TEXT_CACHE_SIZE, Number, parse_number
from layout.text.values import is_code

CellKey = tuple[int, int, int]  # a table's index, a row and a column
_WITH_WORD = re.compile(r"(?P<number>.*?\d[-)]?) ?(?P<word>[^\W\d_][^\s\d]{0,11}[23]?)|[x×@] ?(?P<after>\S+)")


class Figure(NamedTuple):
    table: int
    row: int
    col: int
    value: Decimal
    step: Decimal  # the value of its last digit: 0.01 for 12.50
    number: Number

    @property
    def key(self) -> CellKey:
        return self[:3]


@dataclass
class FigureGrid:
    index: int
    rows: Sequence[Sequence[str]]
    header_rows: int
    columns: dict[int, dict[int, Figure]] = field(default_factory=dict)  # those that have figures, each by row
    labels: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column: the roles of its texts
    dated_rows: set[int] = field(default_factory=set)

    @property
    def body(self) -> range:
        return range(self.header_rows, len(self.rows))

    @cached_property
    def median_filled_cells(self) -> float:
        return median([sum(map(bool, self.rows[row])) for row in self.body] or [0])

    def heading(self, col: int) -> str:
        return " ".join(row[col] for row in self.rows[: self.header_rows])

    @cached_property
    def uses(self) -> dict[int, frozenset[str]]:
        """Returns what each column's heading says that it holds, such as "price"."""
        return {col: column_roles(self.heading(col)) for col in self.columns}

    def role(self, row: int, within: range | None = None) -> str | None:
        """Returns a row's role, such as "total", by all its labels or by those `within` some columns."""
        if row not in self.labels:
            return None
        roles = [role for col, role in self.labels[row].items() if not within or col in within]
        return next(filter(roles.__contains__, (*COMPUTED_ROLES, "less", "tax")), None)

    @cached_property
    def amount_columns(self) -> list[int]:
        """Returns the columns of figures that are not mostly percentages."""
        symbols = {col: [figure.number.symbol for figure in column.values()] for col, column in self.columns.items()}
        return [col for col in symbols if 2 * symbols[col].count("%") <= len(symbols[col])]


def read_grid(rows: Sequence[Sequence[str]], header_rows: int, index: int = 0, mark: str | None = None) -> FigureGrid:
    """Reads a table's figures by the document's decimal `mark`. With none, 1,234 and 1.234 are both thousands."""
    width = max(map(len, rows), default=0)
    padded = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
    grid = FigureGrid(index, padded, header_rows)
    columns = _classify_cells(grid, width)
    numbers = [number for column in columns.values() for number in column.values()]
    is_ambiguous = any(number.is_ambiguous for number in numbers)
    mark = infer_decimal_mark(numbers) or mark if is_ambiguous else None
    minus = "DR" if any(number.credit_mark == "DR" for number in numbers) else "CR"
    for col, column in columns.items():
        if column:
            column_mark = infer_decimal_mark(column.values()) or mark if is_ambiguous else None
            grid.columns[col] = {
                row: Figure(index, row, col, *_value_and_step(n.digits, n.sign, n.credit_mark == minus, column_mark), n)
                for row, n in column.items()
            }
    return grid


def _classify_cells(grid: FigureGrid, width: int) -> dict[int, dict[int, Number]]:
    """Records the dates and labels in `grid`, and returns the numbers by column and row."""
    numbers: dict[int, dict[int, Number]] = {col: {} for col in range(width)}
    for row in grid.body:
        for col, text in enumerate(grid.rows[row]):
            if not text:
                continue
            if isinstance(content := _read_cell(text), Number):
                numbers[col][row] = content
            elif content == "date":
                grid.dated_rows.add(row)
            elif content:
                grid.labels.setdefault(row, {})[col] = content
    return numbers


@lru_cache(TEXT_CACHE_SIZE)
def _read_cell(text: str) -> Number | str | None:
    """Returns the cell's number, which may have a unit or a tax code after it; or "date"; or its role as a label."""
    text = without_struck_text(text).strip()
    if (kind := classify_text(text)) in ("blank", "date"):
        return "date" if kind == "date" else None
    if not any(map(str.isdecimal, text)):
        return row_role(text)
    number = parse_number(text)
    if not number and not row_role(text) and (parts := _WITH_WORD.fullmatch(text)):
        number = parse_number(parts["number"] or parts["after"])
    return row_role(text) if not number else None if is_code(number) else number


@lru_cache(TEXT_CACHE_SIZE)
def _value_and_step(digits: str, sign: str, is_minus_side: bool, mark: str | None) -> tuple[Decimal, Decimal]:
    number = parse_number(digits)
    if not number or (value := number.read(mark or ("." if "," in digits else ","))) is None:
        value = ZERO
    return -value if is_minus_side or sign in ("-", " -", "(") else value, step_of(value)
