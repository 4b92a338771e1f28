"""Results that are too big for a worksheet, or are exported by a child process."""

import io
import zipfile
from contextlib import closing

import openpyxl
from fastapi.testclient import TestClient

from layout.exports import sheets
from layout.exports.formats import EXPORTS
from service.api import exporting
from service.api.app import create_app
from service.api.context import Parts
from tests.support.big import encoded, stored_job
from tests.support.results import doubtful, page, result, table
from workers.config.service_settings import ServiceSettings
from workers.store.store import open_store
from workers.store.tables import BatchRow


def test_what_a_worksheet_cannot_hold_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    monkeypatch.setattr(sheets, "MAX_COLUMNS", 2)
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
            session.add(BatchRow(id="b", owner="local", base_url="", created_at=0, finished_at=1))
        _, gone = (stored_job(store, encoded(whole), name, "b") for name in ("here.pdf", "gone.pdf"))
        store.files.erase(gone.result_key)
        with TestClient(create_app(Parts(store, None, None)), "http://localhost") as client:
            archive = zipfile.ZipFile(io.BytesIO(client.get("/v1/batches/b/result?format=json,md").content))
    assert archive.namelist() == ["here.json", "here.md", "gone.error.txt"]
    assert archive.read("here.md") == EXPORTS["md"].write(whole)
