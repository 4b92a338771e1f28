"""Filling one array. The model writes a few rows of a table, which shows its columns, and code copies the rest."""

from collections.abc import Collection, Sequence

from layout.extraction import columns, prompts
from layout.extraction.columns import Mapping
from layout.extraction.document import Grid, Row
from layout.extraction.row_counts import sources, unlisted
from layout.extraction.rows import are_kin, entries, is_false_header, lone_rows, sample
from layout.extraction.schema_tree import Path, Shape, at
from layout.extraction.values import Doubt, Item, quoted, values_in
from layout.result import Flag
from layout.text.pointers import pointer_to
from workers.extraction.asking import Asker
from workers.extraction.listing import MOST_FRUITLESS, Listing, Written

ROWS_AT_ONCE = 12  # that the model writes out itself, where they cannot be copied
MOST_GUESSES = 3  # tables that the model is shown one by one, when it has listed nothing


class ArrayFiller:
    def __init__(self, asker: Asker, root: Shape, path: Path, shape: Shape) -> None:
        self._asker, self._document = asker, asker.finder.document
        self._path, self._shape, self._item = path, shape, shape.child()
        self._listing = Listing(asker, root, path, self._item)
        self._written = self._listing.items
        self._faults: list[Doubt] = []
        self.copies: dict[Grid, list[Item]] = {}
        self.flags: list[Flag] = []

    @property
    def items(self) -> list[Item]:
        """In the document's order."""
        heads = {grid.head for grid in self.copies if not is_false_header(grid)}
        written = [i for i in self._written.found if not i.row or not (i.row.grid in self.copies or i.row in heads)]
        return sorted([*written, *(item for items in self.copies.values() for item in items)], key=_position)

    def fill(self) -> None:
        is_flat = all(shape.is_scalar for _, shape in self._item.leaves())
        shown = prompts.abridged(self._document, self._document.grids if is_flat else ())
        self._faults = [fault for window in prompts.windows(shown) if (fault := self._listing.write_all(window))]
        for grid in sources(self._written.found):
            self._mirror(grid)

    def finish(self, taken: Collection[Grid]) -> None:
        """Of the tables that no array has `taken`, offer the model those like its own, or if it has none, any."""
        spare = [grid for grid in self._document.grids if grid not in taken and entries(grid)]
        if spare and not self._written.found:
            self._mirror(self._likeliest(spare))
        own = sources(self.items)
        for grid in spare:
            if grid not in own and any(are_kin(one, grid) for one in own):
                self._write(grid, sample(grid), prompts.ROWS)
                if self._examples(grid):
                    self._mirror(grid)
        self._flag_faults()

    def _flag_faults(self) -> None:
        if self._faults and not (sources(self.items) and self._listing.has_ended_well):  # only rows vouch for the rest
            self._flag(self._faults[0])
        if (invented := self._written.invented) and not self.copies:
            first = quoted(invented[0])
            self._flag(Doubt("not_in_document", f"Items that the model made up are left out, such as {first}."))

    def _likeliest(self, grids: list[Grid]) -> Grid:
        named = {grid: len(columns.by_name(self._document, grid, self._item)) for grid in grids}
        likely = sorted(grids, key=lambda grid: (named[grid], len(grid.rows)), reverse=True)
        for grid in likely[:MOST_GUESSES]:
            is_named = columns.is_named_for(self._document, grid, self._item)
            if is_named or self._write(grid, sample(grid), prompts.ROWS).new:
                return grid
        return likely[0]

    def _mirror(self, grid: Grid) -> None:
        shown = sample(grid)
        if passed := self._passed_over(grid, shown):
            self._write(grid, passed, prompts.MORE_ROWS)
        examples, passed = self._examples(grid), self._passed_over(grid, shown)
        mapping, belong = columns.by_example(self._document, grid, self._item, examples), None
        if mapping.can_copy and (passed or columns.may_lack_one(grid, mapping)):
            mapping, belong = self._asked(grid, mapping)
        if (passed and belong == "some") or not mapping.can_copy:
            self._write_out(grid)
            self._keep(grid, mapping, [columns.corrected(self._document, mapping, one) for one in self._examples(grid)])
        elif examples or (belong != "none" and 2 * len(mapping.columns) >= len(mapping.shapes)):
            self._copy(grid, mapping, examples)
            if passed and (belong != "all" or (examples and passed[0].order < _position(examples[-1]))):
                told = f"The model passed over {len(passed)} of the {len(shown)} rows of {grid.name} that it saw."
                self._flag(Doubt("uncertain_rows", f"{told} All are copied."))

    def _asked(self, grid: Grid, mapping: Mapping) -> tuple[Mapping, str | None]:
        """Have the model name the columns, and say which rows belong: "all", "some" or "none"."""
        schema, names = prompts.columns_schema(self._item, grid), prompts.column_names(grid)
        rows = prompts.introduced(self._document, grid, sample(grid))
        *_, reply = self._asker.ask(rows, prompts.columns_task(self._shape), schema)
        said = {path: at(reply.value, ("columns", prompts.field_name(path))) for path in mapping.shapes}
        named = {path: names.index(name) for path, name in said.items() if name in names}
        better = columns.with_answer(self._document, grid, mapping, named)
        belong = None if reply.fault else at(reply.value, ("rows",))
        if not better or not belong:
            return mapping, "none" if belong == "none" else None
        self._listing.has_ended_well = True
        return better, str(belong)

    def _copy(self, grid: Grid, mapping: Mapping, examples: Sequence[Item]) -> None:
        rows = {*entries(grid), *(item.row for item in examples)}
        self._keep(grid, mapping, columns.copied(self._document, mapping, (row for row in grid.rows if row in rows)))
        if is_false_header(grid) and all(item.row is not grid.head for item in self._written.found):
            self._flag(Doubt("uncertain_rows", f"The header of {grid.name} looks like a row of data, and is left out."))
        for row in lone_rows(grid):
            if row not in rows and (col := min(row.cells)) in mapping.columns.values():
                text = quoted(row.cells[col].text)
                self._flag(Doubt("uncertain_rows", f"A row of {grid.name} that says only {text} is left out."))

    def _keep(self, grid: Grid, mapping: Mapping, items: list[Item]) -> None:
        if items:
            self.copies[grid] = items
        for path, doubt in mapping.doubts.items():
            self._flag(Doubt(doubt.code, f"{prompts.field_name(path)}: {doubt.detail}"))

    def _write_out(self, grid: Grid) -> None:
        """A few rows at a time. Those of a cut answer are asked for again."""
        left, fruitless = self._passed_over(grid, entries(grid)), 0
        while left and fruitless < MOST_FRUITLESS:
            rows, left = left[:ROWS_AT_ONCE], left[ROWS_AT_ONCE:]
            written = self._write(grid, rows, prompts.ROWS)
            fruitless = fruitless + 1 if written.fault and not written.new else 0
            left = self._passed_over(grid, rows + left if written.new and written.fault else left)

    def _write(self, grid: Grid, rows: Sequence[Row], task: str) -> Written:
        return self._listing.write(prompts.introduced(self._document, grid, rows), task)

    def _examples(self, grid: Grid) -> list[Item]:
        return sorted((item for item in self._written.found if item.row and item.row.grid is grid), key=_position)

    def _passed_over(self, grid: Grid, rows: Sequence[Row]) -> list[Row]:
        examples = self._examples(grid)
        left = set(unlisted(grid, examples) if examples else rows)
        return [row for row in rows if row in left]

    def _flag(self, doubt: Doubt) -> None:
        self.flags.append(Flag(pointer=pointer_to(self._path), code=doubt.code, detail=doubt.detail))


def _position(item: Item) -> int:
    return item.row.order if item.row else min((value.spot.row.order for value in values_in(item.content)), default=0)
