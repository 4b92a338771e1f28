"""A candidate grid for a table."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from layout.boxes import Box, bounding_box
from layout.page.grids import Grid, Slot
from layout.page.rendered import Word
from layout.structure.tables.cell_statistics import CellContent, Column
from layout.structure.tables.lanes import Lane
from layout.structure.tables.page_index import PageIndex

Cells = dict[Slot, list[Word]]  # blank cells are left out

_HEADERLESS_VIEWS = ("contents", "boxes", "box", "rows")  # what a candidate works out without its header


class Prediction(NamedTuple):
    """What is predicted of a grid, each from 0 to 1."""

    is_table: float  # the chance that its words are a table's, whatever their grid
    score: float  # how like the true grid it is expected to be
    is_placed: float  # the chance that each of its figures is in the right row and column


UNSCORED = Prediction(0, 0, 0)


@dataclass(eq=False)
class Candidate:
    """A grid that one source proposes. Its properties are cached, so change its cells or header with `replace`."""

    page: PageIndex
    source: str
    cells: Cells
    grid: Grid | None = None  # if the page's rules give one, blank cells and all
    header_rows: int = 0
    is_trusted: bool = False  # a vision model wrote it whole
    lane: Lane | None = None  # that it was found in, or that was cut for it
    features: dict[str, float] = field(default_factory=dict)  # that its scores are predicted from
    prediction: Prediction = UNSCORED  # the network's own
    table_chance: float = 0  # as predicted, but with what a vision model's answer adds
    score: float = 0  # likewise
    stated_texts: dict[Slot, str] = field(default_factory=dict)  # of the cells, if the file declares the table

    def with_header_rows(self, rows: int) -> "Candidate":
        """Returns a copy with a header of `rows` rows, keeping the cached properties that do not depend on it."""
        table = replace(self, header_rows=rows)
        vars(table).update({name: view for name, view in vars(self).items() if name in _HEADERLESS_VIEWS})
        return table

    @cached_property
    def words(self) -> frozenset[Word]:
        return frozenset(chain.from_iterable(self.cells.values()))

    @cached_property
    def places(self) -> dict[Word, Slot]:
        return {word: slot for slot, words in self.cells.items() for word in words}

    @cached_property
    def contents(self) -> dict[Slot, CellContent]:
        return dict(zip(self.cells, map(self.page.cell_content, map(tuple, self.cells.values())), strict=True))

    @cached_property
    def boxes(self) -> dict[Slot, Box]:
        return {slot: content.box for slot, content in self.contents.items()}

    @cached_property
    def box(self) -> Box:
        return bounding_box([content.box for content in self.contents.values()])

    @cached_property
    def column_count(self) -> int:
        return max(slot.col + slot.col_span for slot in self.cells)

    @property
    def frame(self) -> Box:
        """Returns the box of the table's rules if it has them, or else of its words."""
        return self.grid.box if self.grid else self.box

    @cached_property
    def rows(self) -> dict[int, list[Slot]]:
        """Returns the cells by the row that they start in, in order."""
        rows: dict[int, list[Slot]] = {}
        for slot in sorted(self.cells):
            rows.setdefault(slot.row, []).append(slot)
        return rows

    @cached_property
    def number_count(self) -> int:
        return [content.type for content in self.contents.values()].count("number")

    @cached_property
    def header_slots(self) -> list[Slot]:
        return [slot for slot in self.cells if slot.row < self.header_rows]

    @cached_property
    def body(self) -> dict[Slot, CellContent]:
        """Returns the cells below the header, or all the cells if the header has them all."""
        return {slot: cell for slot, cell in self.contents.items() if slot.row >= self.header_rows} or self.contents

    @cached_property
    def columns(self) -> dict[int, Column]:
        """Returns the cells below the header by column, without those that span several."""
        columns: dict[int, list[CellContent]] = {}
        for row, slots in self.rows.items():
            for slot in slots if row >= self.header_rows else ():
                if slot.col_span == 1:
                    columns.setdefault(slot.col, []).append(self.contents[slot])
        column = self.page.memoized(Column)
        return {col: column(tuple(columns[col])) for col in sorted(columns)}

    @cached_property
    def numeric_columns(self) -> set[int]:
        return {col for col, column in self.columns.items() if column.is_numeric}

    @cached_property
    def headed_columns(self) -> set[int]:
        return {col for slot in self.header_slots for _, col in slot.places}

    @cached_property
    def money_count(self) -> int:
        """Returns the most sums of money in any one column but the first."""
        columns = [slot.col for slot, content in self.contents.items() if content.is_money and slot.col > 0]
        return max(map(columns.count, set(columns)), default=0)

    @cached_property
    def has_labels(self) -> bool:
        """Returns whether at least half of the rows with several numbers also have a text or a date."""
        body = (slots for row, slots in self.rows.items() if row >= self.header_rows)
        rows = ([self.contents[slot].type for slot in slots] for slots in body)
        labelled = ["text" in types or "date" in types for types in rows if types.count("number") > 1]
        return 2 * sum(labelled) >= len(labelled)

    @cached_property
    def relations(self) -> set[tuple[frozenset[Word], frozenset[Word], int]]:
        """Returns the adjacency relations: each cell with the next to its right (0), and the next below (1)."""
        keys = [(slot, content.key) for slot, content in self.contents.items() if content.key]
        owners = sorted([(row, col, slot, key) for slot, key in keys for row, col in slot.places])
        found = {(a[3], b[3], 0) for a, b in pairwise(owners) if a[0] == b[0] and a[2] is not b[2]}
        owners.sort(key=itemgetter(1))
        found.update([(a[3], b[3], 1) for a, b in pairwise(owners) if a[1] == b[1] and a[2] is not b[2]])
        return found

    def overlap(self, other: "Candidate") -> float:
        """Returns the words that both candidates have, as a share of those that either has."""
        shared = len(self.words & other.words) if self.box.overlaps(other.box) else 0
        return shared / (len(self.words) + len(other.words) - shared)

    def agreement(self, other: "Candidate") -> float:
        """Returns the F1 of this candidate's adjacency relations against the other's."""
        return 2 * len(self.relations & other.relations) / max(1, len(self.relations) + len(other.relations))
