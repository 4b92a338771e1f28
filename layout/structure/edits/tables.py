"""The corrections that reshape a table, add one, or make one plain text."""

from typing import NamedTuple

from layout.result import Element, Region, Result, Table
from layout.semantics.correction_input import bad_correction, box_on, next_table_number, page_at, table_at
from layout.semantics.unread import with_read
from layout.structure.edits.bodies import NewShape, NewTable, valid_rows
from layout.structure.edits.cutting import cut
from layout.structure.edits.doubts import moved_doubts
from layout.structure.edits.drafts import Draft, drafts_of, words_in
from layout.structure.edits.matching import matched
from layout.structure.edits.paragraphs import loose_words, with_page, without_words
from layout.structure.edits.placing import check_no_table, loose_disputes, row_paragraphs, with_grid, with_replaced
from layout.structure.edits.proposals import with_proposal


class Reshaping(NamedTuple):
    table_id: str
    shape: NewShape

    def applied_to(self, result: Result) -> Result:
        table, shape = table_at(result, self.table_id), self.shape
        if shape.proposal and not shape.rows:
            return with_proposal(result, table, shape.proposal, shape.header_rows)
        if shape.proposal or not shape.rows:
            raise bad_correction("Send either `rows` or `proposal`.")
        old = drafts_of(table)
        grid = matched(old, valid_rows(shape.rows, {text for row in table.rows for text in row}))
        header_rows = min(table.header_rows, len(grid)) if shape.header_rows is None else shape.header_rows
        return with_grid(result, table.model_copy(update={"confidence": 1.0}), grid, header_rows, words_in(old))


class TableAddition(NamedTuple):
    table: NewTable
    number: int = 0  # its id has this one at least, so that it is none that was given before

    def applied_to(self, result: Result) -> Result:
        new, page = self.table, page_at(result, self.table.page)
        box = box_on(page, new.bbox)
        check_no_table(result.tables, page, box)
        if not (words := loose_words(page, box)) and not new.rows:
            raise bad_correction("No words were read in `bbox`. Send the table's `rows` too.")
        grid, header_rows = cut(words, page) if words else ([[Draft()]], 0)
        if new.rows:
            grid = matched(grid, valid_rows(new.rows, {word.text for word in words}))
        number = next_table_number(result, self.number)
        table = Table(
            id=f"t{number}", regions=[Region(page=page.number, bbox=box)], title=None, n_rows=0, n_cols=0,
            header_rows=0, needs_review=False, confidence=1 if new.rows else None, rows=[], cells=[],
        )  # fmt: skip
        page = without_words(page, taken := words_in(grid), Element(kind="table", bbox=box, table_id=table.id))
        result = with_page(result, with_read(page, [box] if new.rows else []))
        header_rows = min(header_rows, len(grid)) if new.header_rows is None else new.header_rows
        return with_grid(result, table, grid, header_rows, taken)


class TableRemoval(NamedTuple):
    table_id: str

    def applied_to(self, result: Result) -> Result:
        table = table_at(result, self.table_id)
        grid = drafts_of(table)
        words, lines = words_in(grid), row_paragraphs(grid)
        doubts = moved_doubts(result.doubts, table.id, words, {})
        doubts = [
            doubt.model_copy(update={"table_id": None}) if doubt.table_id == table.id else doubt for doubt in doubts
        ]
        update = {
            "pages": [with_replaced(page, table.id, lines[page.number]) for page in result.pages],
            "tables": [other for other in result.tables if other is not table],
            "doubts": [*doubts, *loose_disputes(table, table.cells)],
        }
        return result.model_copy(update=update)
