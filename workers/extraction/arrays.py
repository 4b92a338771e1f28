"""Fills one array. The model writes a few rows of a table, which shows its columns, and code copies the rest."""

from collections.abc import Collection, Sequence

from layout.extraction import columns, prompts
from layout.extraction.columns import ColumnMapping
from layout.extraction.document import Row, SourceGrid
from layout.extraction.row_counts import source_grids, unlisted_rows
from layout.extraction.rows import header_may_be_item, item_rows, may_share_items, sample_rows, single_cell_rows
from layout.extraction.schema_tree import Path, Shape, at
from layout.extraction.values import Item, values_in
from layout.extraction.words import quoted
from layout.result import Flag
from layout.text.pointers import pointer_to
from workers.extraction.asking import Asker
from workers.extraction.listing import MAX_FAILED_ANSWERS, Listing, ListingOutcome

ROWS_AT_ONCE = 12  # that the model writes out itself, where they cannot be copied
MAX_GUESSES = 3  # tables that the model is shown one by one, when it has listed nothing


class ArrayFiller:
    def __init__(self, asker: Asker, root: Shape, path: Path, shape: Shape) -> None:
        self._asker, self._document = asker, asker.finder.document
        self._path, self._shape, self._item = path, shape, shape.child()
        self._listing = Listing(asker, root, path, self._item)
        self._written = self._listing.items
        self._faults: list[Flag] = []
        self.copies: dict[SourceGrid, list[Item]] = {}
        self.flags: list[Flag] = []

    @property
    def items(self) -> list[Item]:
        """Returns the copied and the written items, in the document's order."""
        heads = {grid.head for grid in self.copies if not header_may_be_item(grid)}
        written = [i for i in self._written.found if not i.row or not (i.row.grid in self.copies or i.row in heads)]
        return sorted([*written, *(item for items in self.copies.values() for item in items)], key=_position)

    def fill(self) -> None:
        is_flat = all(shape.is_scalar for _, shape in self._item.leaves())
        shown = prompts.abridged(self._document, self._document.grids if is_flat else ())
        self._faults = [fault for window in prompts.windows(shown) if (fault := self._listing.write_all(window))]
        for grid in source_grids(self._written.found):
            self._take_rows(grid)

    def finish(self, taken: Collection[SourceGrid]) -> None:
        """Offers the model the tables that no array has `taken`: those like this array's, or any if it has none."""
        unused = [grid for grid in self._document.grids if grid not in taken and item_rows(grid)]
        if unused and not self._written.found:
            self._take_rows(self._likeliest_grid(unused))
        sources = source_grids(self.items)
        for grid in unused:
            if grid not in sources and any(may_share_items(other, grid) for other in sources):
                self._write(grid, sample_rows(grid), prompts.ROWS)
                if self._examples(grid):
                    self._take_rows(grid)
        self._flag_faults()

    def _flag_faults(self) -> None:
        # After a broken answer, only a table's rows can show that nothing is missing.
        if self._faults and not (source_grids(self.items) and self._listing.has_ended_well):
            self._flag(self._faults[0].code, self._faults[0].detail)
        if (invented := self._written.invented) and not self.copies:
            first = quoted(invented[0])
            self._flag("not_in_document", f"Items that the model made up are left out, such as {first}.")

    def _likeliest_grid(self, grids: list[SourceGrid]) -> SourceGrid:
        named = {grid: len(columns.map_by_header(self._document, grid, self._item)) for grid in grids}
        likely = sorted(grids, key=lambda grid: (named[grid], len(grid.rows)), reverse=True)
        for grid in likely[:MAX_GUESSES]:
            is_named = columns.is_named_for(self._document, grid, self._item)
            if is_named or self._write(grid, sample_rows(grid), prompts.ROWS).new:
                return grid
        return likely[0]

    def _take_rows(self, grid: SourceGrid) -> None:
        """Makes items of a table's rows: by copying its columns if that can be done, or else by the model's writing."""
        shown = sample_rows(grid)
        if skipped := self._skipped_rows(grid, shown):
            self._write(grid, skipped, prompts.MORE_ROWS)
        examples, skipped = self._examples(grid), self._skipped_rows(grid, shown)
        mapping, scope = columns.map_by_example(self._document, grid, self._item, examples), None
        if mapping.can_copy and (skipped or columns.may_miss_a_column(mapping)):
            mapping, scope = self._ask_for_columns(grid, mapping)
        if (skipped and scope == "some") or not mapping.can_copy:
            self._write_all_rows(grid)
            self._keep(grid, mapping, [columns.with_copied_fields(mapping, item) for item in self._examples(grid)])
        elif examples or (scope != "none" and 2 * len(mapping.columns) >= len(mapping.shapes)):
            self._copy(grid, mapping, examples)
            if skipped and (scope != "all" or (examples and skipped[0].order < _position(examples[-1]))):
                detail = f"The model skipped {len(skipped)} of the {len(shown)} rows of {grid.name} that it saw."
                self._flag("uncertain_rows", f"{detail} All are copied: check that they belong.")

    def _ask_for_columns(self, grid: SourceGrid, mapping: ColumnMapping) -> tuple[ColumnMapping, str | None]:
        """Has the model name the columns, and say which rows belong: "all", "some" or "none"."""
        schema, names = prompts.columns_schema(self._item, grid), prompts.column_names(grid)
        rows = prompts.with_title(self._document, grid, sample_rows(grid))
        *_, reply = self._asker.ask(rows, prompts.columns_task(self._shape), schema)
        answers = {path: at(reply.value, ("columns", prompts.field_name(path))) for path in mapping.shapes}
        named = {path: names.index(name) for path, name in answers.items() if name in names}
        better = columns.with_named_columns(mapping, named)
        scope = None if reply.fault else at(reply.value, ("rows",))
        if not better or not scope:
            return mapping, "none" if scope == "none" else None
        self._listing.has_ended_well = True
        return better, str(scope)

    def _copy(self, grid: SourceGrid, mapping: ColumnMapping, examples: Sequence[Item]) -> None:
        rows = {*item_rows(grid), *(item.row for item in examples)}
        self._keep(grid, mapping, columns.copy_rows(mapping, (row for row in grid.rows if row in rows)))
        if header_may_be_item(grid) and all(item.row is not grid.head for item in self._written.found):
            self._flag("uncertain_rows", f"The header of {grid.name} looks like an item. It is left out: check it.")
        for row in single_cell_rows(grid):
            if row not in rows and (col := min(row.cells)) in mapping.columns.values():
                text = quoted(row.cells[col].text)
                self._flag("uncertain_rows", f"A row of {grid.name} that says only {text} is left out.")

    def _keep(self, grid: SourceGrid, mapping: ColumnMapping, items: list[Item]) -> None:
        if items:
            self.copies[grid] = items
        for path, flag in mapping.flags.items():
            self._flag(flag.code, f"{prompts.field_name(path)}: {flag.detail}")

    def _write_all_rows(self, grid: SourceGrid) -> None:
        """Has the model write the rows, a few at a time. Those of a cut answer are asked for again."""
        left, failures = self._skipped_rows(grid, item_rows(grid)), 0
        while left and failures < MAX_FAILED_ANSWERS:
            rows, left = left[:ROWS_AT_ONCE], left[ROWS_AT_ONCE:]
            written = self._write(grid, rows, prompts.ROWS)
            failures = failures + 1 if written.fault and not written.new else 0
            left = self._skipped_rows(grid, rows + left if written.new and written.fault else left)

    def _write(self, grid: SourceGrid, rows: Sequence[Row], task: str) -> ListingOutcome:
        return self._listing.write(prompts.with_title(self._document, grid, rows), task)

    def _examples(self, grid: SourceGrid) -> list[Item]:
        return sorted((item for item in self._written.found if item.row and item.row.grid is grid), key=_position)

    def _skipped_rows(self, grid: SourceGrid, rows: Sequence[Row]) -> list[Row]:
        examples = self._examples(grid)
        left = set(unlisted_rows(grid, examples) if examples else rows)
        return [row for row in rows if row in left]

    def _flag(self, code: str, detail: str) -> None:
        self.flags.append(Flag(pointer=pointer_to(self._path), code=code, detail=detail))


def _position(item: Item) -> int:
    return item.row.order if item.row else min((value.span.row.order for value in values_in(item.content)), default=0)
