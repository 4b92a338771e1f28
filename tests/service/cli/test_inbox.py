"""A folder as it comes, through the command."""

import json
import subprocess
from hashlib import sha256
from pathlib import Path

import openpyxl

import whiteout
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


def test_an_e_invoice_s_page_shows_what_leads_from_its_lines_to_the_amount_due():
    steps = {"LineTotal": 110, "AllowanceTotal": 15, "ChargeTotal": 5, "Rounding": 1, "DuePayable": 120}
    stated = "".join(f"<{name}Amount>{amount}</{name}Amount>" for name, amount in steps.items()).encode()
    Path("a.xml").write_bytes(cii().replace(b">80.00<", b">90.00<").replace(b"<TaxBasis", stated + b"<TaxBasis"))
    result = whiteout.parse("a.xml", schema="auto", mode="native")
    assert "; ".join(" ".join(row) for row in result.tables[-1].rows) == (
        "Subtotal: 110.00; Discount: -15.00; Surcharge: 5.00; Net total: 100.00; VAT total: 19.00; Total: 119.00; "
        "Rounding: 1.00; Amount due: 120.00"
    )
    assert (result.doubts, result.review.needed, result.extraction.data["net"]) == ([], False, 100)
