"""A run's outputs when its files hold several documents, end in any order, or were read before."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest

from layout.errors import BadOption
from service.cli.inputs import Input
from service.cli.outputs import SHEET, Outputs
from service.cli.tally import Tally
from tests.support.bundles import bundle, invoice, marks, statement

FILES = {name: Input(Path(f"{name}.pdf"), f"in/{name}.pdf", Path(name)) for name in "abc"}


def run(order, formats, folder=Path("out"), documents=None):
    outputs, warnings = Outputs(folder, formats, has_schema=True), []
    outputs.expect([FILES[name] for name in sorted(order)], warnings.append)
    for name in order:
        if saved := outputs.saved(Path(name)):
            outputs.complete(saved, FILES[name])
        else:
            outputs.write(bundle((documents or {}).get(name, invoice()), name=f"{name}.pdf"), FILES[name], None)
    outputs.finish()
    return outputs, warnings


def csv_marks(content):
    return [row["Duplicate of"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))]


def test_the_first_input_is_the_original_whichever_ends_first_and_in_a_rerun():
    outputs, _ = run("cb", ["data", "md"])
    assert [marks(outputs.saved(Path(name))) for name in "bc"] == [[None], [("b.pdf", 0)]]
    written = Path("out/b.md").stat().st_mtime_ns
    outputs, _ = run("bca", ["sheet"])
    assert [marks(outputs.saved(Path(name))) for name in "abc"] == [[None], [("a.pdf", 0)], [("a.pdf", 0)]]
    assert csv_marks(Path("out/b.data.csv").read_bytes()) == ["a.pdf, document 1"] * 2
    sheet = openpyxl.load_workbook(Path("out", SHEET))["Invoices"]
    assert [row[4] for row in sheet.values] == ["Duplicate of", None, *["a.pdf, document 1"] * 2]
    assert outputs.duplicates.told() == ["in/b.pdf (of a.pdf)", "in/c.pdf (of a.pdf)"]
    assert Path("out/b.json").stat().st_mtime_ns <= written  # or its other exports would seem out of date
    assert marks(run("b", ["data"])[0].saved(Path("b"))) == [None]


def test_a_pipe_gets_one_csv_for_all_the_files(capsysbinary):
    run("ab", ["data"], None)
    assert csv_marks(capsysbinary.readouterr().out) == ["", "", *["a.pdf, document 1"] * 2]


def test_only_a_statement_that_gives_no_ofx_is_named_and_it_stops_no_other():
    documents = {"b": statement(), "c": ("bank_statement", None)}
    for _ in range(2):
        outputs, (warning,) = run("abc", ["ofx"], documents=documents)
        assert warning.startswith("in/c.pdf: There is nothing to write as OFX")
        assert not outputs.lacks_a_format
    assert sorted(path.name for path in Path("out").glob("*.ofx")) == ["b.ofx"]
    for order, says in (("a", "in/a.pdf: There is nothing"), ("ab", "No OFX was written")):
        outputs, (warning,) = run(order, ["ofx"], Path("invoices"))
        assert (warning.startswith(says), outputs.lacks_a_format) == (True, True)
    with pytest.raises(BadOption, match="--schema auto"):
        Outputs(Path("out"), ["ofx"])


def test_the_summary_and_the_exit_status_count_every_document():
    tally = Tally()
    tally.add("a.pdf", bundle(invoice(), invoice()))
    assert tally.exit_status() == 0
    tally.add("b.pdf", bundle(invoice(), statement("/holder")))
    assert tally.exit_status() == 3
    said = {"Documents: 3 invoice, 1 bank statement.", "Extractions: 3 complete, 1 partial, 0 failed."}
    assert said < set(tally.summary(None))
