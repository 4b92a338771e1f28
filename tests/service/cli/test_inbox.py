"""A folder as it comes, through the command."""

import json
import subprocess
from hashlib import sha256
from pathlib import Path

import openpyxl

from tests.support.inbox import mail
from tests.support.invoices import cii
from tests.support.running import WHITEOUT, environment


def test_every_file_has_a_row_and_an_e_invoice_has_its_own_values():
    inbox = {"a.xml": cii(), "b.eml": bytes(mail({"b.xml": cii(code="381"), "c.eml": mail()})), "notes.txt": b"Call Jo"}
    Path("in").mkdir()
    for name, content in (inbox | {"Thumbs.db": b"x"}).items():
        Path("in", name).write_bytes(content)
    command = [WHITEOUT, "parse", "in", "-o", "out", "--schema", "auto", "--format", "sheet"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment())
    assert done.returncode == 2, done.stderr
    result, attached = (json.loads(Path("out", name).read_bytes()) for name in ("a.json", "b/b.json"))
    assert result["file"] == {"name": "a.xml", "sha256": sha256(cii()).hexdigest(), "page_count": 1}
    data = result["extraction"]["data"]
    assert (result["extraction"]["status"], data["total"], data["buyer"]) == ("complete", 119, None)
    assert [(one["kind"], one["confidence"]) for one in result["documents"]] == [("invoice", 1)]
    assert attached["extraction"]["data"]["type"] == "credit_note"
    cells = {cell for row in openpyxl.load_workbook("out/whiteout-sheet.xlsx")["Documents"].values for cell in row}
    files = {cell for cell in cells if str(cell).startswith("in/")}
    assert files == {"in/a.xml", "in/b.eml/b.xml", "in/b.eml/c.eml", "in/notes.txt"}
