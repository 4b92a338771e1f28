"""A job's result under review, with no service: each correction is stored, and the next starts from what was stored."""

import json

from layout.extraction.review.setting import ValueChanges
from layout.result import Result
from layout.semantics.retyping import ElementCorrection, TableChanges, TableCorrection
from layout.storage.stored import from_zip, json_pieces, pack_result, to_zip
from layout.structure.edits.bodies import NewShape, NewTable
from layout.structure.edits.paragraphs import NewWriting, TypedWriting
from layout.structure.edits.tables import Reshaping, TableAddition
from tests.support.ledgers import written
from workers.jobs.revising import NewValues, OtherReadings, Versions, correct, revert


def ruled(text, top=200, **about):
    """A table as `written` takes it, with cells 90 wide and 14 high."""
    table = written(text, **about)
    for cell in table.cells:
        x, y = 50 + 90 * cell.col, top + 14 * cell.row
        cell.bbox = (x, y, x + 90 * cell.col_span, y + 14 * cell.row_span)
    return table


def in_place(part):
    """Gives a page's tables, and their elements, the boxes of their cells."""
    for table in part.tables:
        box = (*table.cells[0].bbox[:2], *table.cells[-1].bbox[2:])
        next(one for one in part.page.elements if one.table_id == table.id).bbox = table.regions[0].bbox = box
    return part


def sent(model, **body):
    return model.model_validate_json(json.dumps(body))


class Reviewed:
    def __init__(self, original, schema=None, xml=None):
        self.versions, self.options, self.others = (
            Versions(pack_result(original), {}),
            {"schema": schema},
            OtherReadings(xml),
        )
        self.revisions, self.now, self.told = [{}], original, []

    def apply(self, correction):
        return self._store(correct(self.versions, correction, self.options, self.others))

    def revert(self, number):
        return self._store(revert(self.versions, self.revisions[number - 1], number))

    def set(self, values=None, document=None, **more):
        return self.apply(NewValues(sent(ValueChanges, values=values or {}, **more), document)).extraction

    def cell(self, row, col, text, table_id="t1"):
        return self.apply(TableCorrection(table_id, TableChanges(cells=[{"row": row, "col": col, "text": text}])))

    def reword(self, old, new):
        index = [element.text for element in self.now.pages[0].elements].index(old)
        return self.apply(ElementCorrection(1, index, new))

    def reshape(self, rows=None, table_id="t1", **more):
        rows = [row.split("|") for row in rows.split("; ")] if isinstance(rows, str) else rows
        return self.apply(Reshaping(table_id, sent(NewShape, rows=rows, **more)))

    def add_table(self, bbox, page=1, **more):
        return self.apply(TableAddition(sent(NewTable, page=page, bbox=bbox, **more)))

    def type(self, bbox, text):
        return self.apply(TypedWriting(1, sent(NewWriting, bbox=bbox, text=text)))

    def _store(self, revision):
        self.revisions.append(from_zip(to_zip(revision.changes)))
        self.versions = self.versions._replace(changes=self.revisions[-1])
        self.now = Result.model_validate_json(b"".join(json_pieces(self.versions.current)))
        self.told = [(change.pointer, change.old, change.new) for change in revision.told.changes]
        return self.now
