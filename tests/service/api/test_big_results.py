"""Results that are packed, stored in pieces, and exported by a child process."""

import io
import zipfile
from contextlib import closing

import openpyxl
import pytest
from fastapi.testclient import TestClient

from layout.exports import sheets
from layout.exports.formats import EXPORTS
from layout.result import Cell, PageResult, Result
from layout.storage import stored
from layout.storage.packed import Packed
from layout.structure.assemble import assemble
from service.api import exporting
from service.api.app import create_app
from service.api.context import Parts
from tests.support.big import draft, statement_pages, stored_job
from tests.support.results import doubtful, page, result, table
from workers.config.service_settings import ServiceSettings
from workers.store.store import open_store
from workers.store.tables import Batch


def encoded(whole):
    return io.BytesIO(b"".join(stored.pieces(whole)))


@pytest.mark.parametrize("stitch", [True, False])
def test_packed_assembly_gives_the_same_result(stitch):
    about, pages = draft(3, stitch), list(statement_pages(3))
    plain = assemble(about.file, about.engine, map(PageResult.model_validate_json, pages), stitch)
    assert len(plain.tables) == (1 if stitch else 3)
    assert Result.model_validate_json(encoded(about.assembled(pages)).read()) == plain


def test_packed_cells_change_as_a_list_does():
    cells = table([[str(n)] for n in range(900)]).cells
    held = Packed(Cell, cells)
    for at in (slice(398, 403), slice(897, 900), slice(0, 0)):
        held[at] = cells[at] = cells[5:8]
        assert (list(held), list(reversed(held)), held[-1], held[3:500]) == (
            cells,
            cells[::-1],
            cells[-1],
            cells[3:500],
        )


@pytest.mark.parametrize("size", [*range(16, 24), 4096])
def test_a_stored_result_is_read_wherever_its_pieces_end(monkeypatch, size):
    monkeypatch.setattr(stored, "PIECE", size)
    whole = result(doubtful(), page(table([[',"cells":[', ',{"row":'], ['],"sums":[', "}],"]]), number=2))
    back = stored.read(encoded(whole))
    assert [(list(one.cells), list(one.sums)) for one in back.tables] == [(t.cells, t.sums) for t in whole.tables]
    assert all(EXPORTS[name].write(back) == EXPORTS[name].write(whole) for name in ("csv", "jsonl", "html", "md"))


def test_what_a_worksheet_cannot_hold_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 3)
    monkeypatch.setattr(sheets, "MOST_COLUMNS", 2)
    grid = table([list("ABC"), list("def"), list("ghi"), list("jkl")], disputed=[(1, 0), (3, 2)])
    book = openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].write(result(page(grid)))))
    found = {sheet.title: ["".join(row) for row in sheet.values] for sheet in book.worksheets[:4]}
    assert found == {"t1": ["AB", "de", "gh"], "t1-2": ["C", "f", "i"], "t1-3": ["AB", "jk"], "t1-4": ["C", "l"]}
    assert [row[1] for row in book["Review-3"].values] == ["Where", "Table t1, page 1, cell A2 of t1-4"]


def test_a_zip_has_a_childs_export_and_names_a_result_that_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "BIG", 0)
    whole = result(doubtful())
    with closing(open_store(ServiceSettings(data_dir=tmp_path))) as store:
        with store.database.write() as session:
            session.add(Batch(id="b", owner="local", base_url="", created_at=0, finished_at=1))
        _, gone = (stored_job(store, encoded(whole), name, "b") for name in ("here.pdf", "gone.pdf"))
        store.files.erase(gone.result_key)
        with TestClient(create_app(Parts(store, None, None)), "http://localhost") as client:
            archive = zipfile.ZipFile(io.BytesIO(client.get("/v1/batches/b/result?format=json,md").content))
    assert archive.namelist() == ["here.json", "here.md", "gone.error.txt"]
    assert archive.read("here.md") == EXPORTS["md"].write(whole)
