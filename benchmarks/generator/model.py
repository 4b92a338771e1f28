"""What a document is made of before it is printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import prod
from typing import Literal, TypeAlias

from benchmarks.generator.chance import rounded
from benchmarks.generator.styles import TableStyle

Role: TypeAlias = Literal["head", "body", "section", "subtotal", "total"]


@dataclass(eq=False)
class Cell:
    """A newline in `text` is a forced break. `value` has the decimals that are printed, and 19% is 0.19."""

    text: str = ""
    value: Decimal | None = None
    col_span: int = 1
    row_span: int = 1
    align: str = ""  # its column's, if empty
    bold: bool = False
    indent: int = 0
    currency: str = ""  # a sign that stands apart from the figure, at the cell's left edge
    numbered: bool = False  # whether the first word hangs in the margin, as a line's number does
    classes: str = ""  # from page.css

    @property
    def printed(self) -> str:
        return " ".join(f"{self.currency} {self.text}".split())

    @property
    def figure(self) -> Decimal:
        return self.value or Decimal(0)


@dataclass
class Row:
    """As in HTML, a row lacks the cells that are spanned from above."""

    cells: list[Cell]
    role: Role = "body"
    classes: str = ""  # from page.css
    css: str = ""
    typed_rule: str = ""  # a character repeated under each column, on a line that is no row of the table


@dataclass(frozen=True)
class Column:
    """`heading` runs from the top header row down. Neighbours that start alike share a spanning head."""

    key: str
    heading: tuple[str, ...] = ()
    align: str = "right"
    wraps: bool = False
    width: str = ""  # a CSS length; left to the browser if empty
    classes: str = ""  # from page.css, for each cell that starts in the column


@dataclass(frozen=True)
class Bars:
    """The characters typed between a table's columns. They are in no cell."""

    mark: str
    joint: str  # where a typed rule crosses a bar; the rule's own character if empty
    outer: bool  # whether there are bars at the table's sides too
    top_rule: str  # repeated on a line above the table


@dataclass(eq=False)
class Table:
    """With `fields`, a block of labels and values: it is set like a table, but the truth does not count it as one."""

    columns: Sequence[Column]
    rows: list[Row]
    style: TableStyle
    fields: bool = False
    splits: bool = False  # whether it may run onto the next page
    classes: str = ""  # from page.css
    css: str = ""
    bars: Bars | None = None  # only for a table with no cell that wraps or spans rows

    @property
    def header_rows(self) -> int:
        return sum(row.role == "head" for row in self.rows)

    def placed(self) -> Iterator[tuple[int, int, Cell]]:
        """Each cell with its row and column."""
        taken: set[tuple[int, int]] = set()
        for r, row in enumerate(self.rows):
            c = 0
            for cell in row.cells:
                while (r, c) in taken:
                    c += 1
                taken |= {(r + i, c + j) for i in range(cell.row_span) for j in range(cell.col_span)}
                yield r, c, cell


@dataclass
class Box:
    """A `div` with classes from page.css. A string among its children is HTML."""

    classes: str
    children: Sequence["Block"]
    css: str = ""


Block: TypeAlias = str | Table | Box


def tables_in(blocks: Sequence[Block]) -> Iterator[Table]:
    for block in blocks:
        if isinstance(block, Table):
            yield block
        elif isinstance(block, Box):
            yield from tables_in(block.children)


@dataclass
class Sum:
    """A total or balance is `of` added up, less `minus`. A product is `of` multiplied, less the rates in `minus`."""

    kind: Literal["total", "balance", "product"]
    cell: Cell
    of: Sequence[Cell]
    minus: Sequence[Cell] = ()

    def result(self) -> Decimal:
        if self.kind == "product":
            factors = [cell.figure for cell in self.of] + [1 - cell.figure for cell in self.minus]
            return rounded(prod(factors))
        return Decimal(sum(cell.figure for cell in self.of) - sum(cell.figure for cell in self.minus))

    def holds(self) -> bool:
        return self.result() == self.cell.figure


@dataclass
class Content:
    """What a kind of document writes. With `roll`, the page is that many points wide and as long as its content."""

    variant: str
    blocks: list[Block]
    footer: list[Block] = field(default_factory=list)
    text_columns: int = 1
    roll: int | None = None
    header: list[Block] = field(default_factory=list)
