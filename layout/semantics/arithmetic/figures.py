"""A grid of texts as columns of figures, with what its labels and headings say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from layout.cached import cached
from layout.semantics.arithmetic.roles import SUMMING, role_of, uses_of
from layout.text.cell_types import kind_of
from layout.text.conventions import decimal_mark
from layout.text.marks import standing
from layout.text.numbers import CACHED, Number, number_of
from layout.text.values import is_code

Place = tuple[int, int, int]  # a table's index, a row and a column
_WITH_WORD = re.compile(r"(?P<number>.*?\d[-)]?) ?(?P<word>[^\W\d_][^\s\d]{0,11}[23]?)|[x×@] ?(?P<after>\S+)")


class Figure(NamedTuple):
    table: int
    row: int
    col: int
    value: float
    step: float  # of its last digit, as 0.01 is of 12.50
    number: Number

    @property
    def place(self) -> Place:
        return self.table, self.row, self.col


@dataclass
class Grid:
    index: int
    rows: Sequence[Sequence[str]]
    header_rows: int
    columns: dict[int, dict[int, Figure]] = field(default_factory=dict)  # those that have figures, each by row
    labels: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column: the roles of its texts
    dated: set[int] = field(default_factory=set)  # rows

    @property
    def body(self) -> range:
        return range(self.header_rows, len(self.rows))

    @cached
    def usual_cells(self) -> float:
        """How many cells of a row have text."""
        return median([sum(map(bool, self.rows[row])) for row in self.body] or [0])

    def heading(self, col: int) -> str:
        return " ".join(row[col] for row in self.rows[: self.header_rows])

    @cached
    def uses(self) -> dict[int, frozenset[str]]:
        """What each column's heading says that it is for."""
        return {col: uses_of(self.heading(col)) for col in self.columns}

    def role(self, row: int, within: range | None = None) -> str | None:
        """By the labels in the row, or by those `within` some columns."""
        if row not in self.labels:
            return None
        roles = [role for col, role in self.labels[row].items() if not within or col in within]
        return next(filter(roles.__contains__, (*SUMMING, "less", "tax")), None)

    @cached
    def amounts(self) -> list[int]:
        """The columns that are not mostly percentages."""
        shares = {
            col: [one.number.symbol for one in own.values()].count("%") / len(own) for col, own in self.columns.items()
        }
        return [col for col, share in shares.items() if share <= 0.5]


def grid_of(rows: Sequence[Sequence[str]], header_rows: int, index: int = 0, mark: str | None = None) -> Grid:
    """`mark` is the document's decimal mark. Where none is known, 1,234 and 1.234 are taken for thousands."""
    width = max(map(len, rows), default=0)
    grid = Grid(index, [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows], header_rows)
    numbers = _sort_cells(grid, rows, width)
    every = [one for column in numbers.values() for one in column.values()]
    is_open = any(one.is_ambiguous for one in every)
    mark = decimal_mark(every) or mark if is_open else None
    minus = "DR" if any(one.side == "DR" for one in every) else "CR"
    for col, column in numbers.items():
        if column:
            own = decimal_mark(column.values()) or mark if is_open else None
            grid.columns[col] = {
                row: Figure(index, row, col, *_size(one, own, minus), one) for row, one in column.items()
            }
    return grid


def _sort_cells(grid: Grid, rows: Sequence[Sequence[str]], width: int) -> dict[int, dict[int, Number]]:
    """Notes the dates and labels in `grid`. Gives the numbers, by column and row."""
    numbers: dict[int, dict[int, Number]] = {col: {} for col in range(width)}
    for row in grid.body:
        for col, text in enumerate(rows[row]):
            if not text:
                continue
            if isinstance(found := _read(text), Number):
                numbers[col][row] = found
            elif found == "date":
                grid.dated.add(row)
            elif found:
                grid.labels.setdefault(row, {})[col] = found
    return numbers


@lru_cache(CACHED)
def _read(text: str) -> Number | str | None:
    """A number, which may have a unit or a tax code after it; or "date"; or a label's role."""
    text = standing(text).strip()
    if (kind := kind_of(text)) in ("blank", "date"):
        return "date" if kind == "date" else None
    if not any(map(str.isdecimal, text)):
        return role_of(text)
    number = number_of(text)
    if not number and not role_of(text) and (parts := _WITH_WORD.fullmatch(text)):
        number = number_of(parts["number"] or parts["after"])
    return role_of(text) if not number else None if is_code(number) else number


def _size(number: Number, mark: str | None, minus: str) -> tuple[float, float]:
    value, step = _sized(number.digits, mark or ("." if "," in number.digits else ","))
    is_negative = number.side == minus or number.sign in ("-", " -", "(")
    return -value if is_negative else value, step


@lru_cache(CACHED)
def _sized(digits: str, mark: str) -> tuple[float, float]:
    value = number.read(mark) if (number := number_of(digits)) else None
    return (0, 1) if value is None else (float(value), 10.0 ** int(value.as_tuple().exponent))
