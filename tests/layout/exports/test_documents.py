"""A file's documents in the data's CSV and in workbooks."""

import csv
import io

import openpyxl
import pytest

from layout.errors import Conflict
from layout.exports.batch_workbook import summarise, summarise_missing, to_batch_workbook
from layout.exports.formats import EXPORTS
from layout.semantics.duplicates import mark_duplicates
from tests.support.bundles import OTHER, booking, bundle, extraction, invoice, statement
from tests.support.results import page, result


def data(made, *names):
    rows = csv.DictReader(io.StringIO(EXPORTS["data"].write(made).decode("utf-8-sig")))
    return [tuple(row[name] for name in names) for row in rows]


def column(sheet, name):
    header, *rows = sheet.values
    return [row[header.index(name)] for row in rows]


@pytest.fixture
def mixed():
    made = bundle(invoice(), OTHER, statement("/transactions/2/amount"), invoice(items=[]))
    mark_duplicates([made])
    return made


def test_the_csv_has_a_row_for_each_line_with_its_document_s_values_and_mark(mixed):
    assert data(mixed, "Document", "Row", "total", "amount", "taxes.0.tax", "Data status", "Duplicate of") == [
        ("1", "1", "119.0", "80", "19", "complete", ""),
        ("1", "2", "119.0", "20", "19", "complete", ""),
        ("2", "1", "", "", "", "", ""),
        ("3", "1", "", "-4.5", "", "partial", ""),
        ("3", "2", "", "-4.5", "", "partial", ""),
        ("3", "3", "", "1000.1", "", "partial", ""),
        ("4", "1", "119.0", "", "19", "complete", "a.pdf, document 1"),
    ]
    assert [text for (text,) in data(mixed, "Problems")][3:6] == ["", "", "transactions, row 3, amount: Check it."]


def test_a_gap_or_a_page_that_was_left_out_makes_the_csv_partial():
    gaps, cut = bundle(statement(transactions=[booking(), booking(amount=None)])), bundle(invoice(items=[]))
    assert data(gaps, "Data status", "Problems") == [("partial", ""), ("partial", "It has no amount.")]
    cut.file.page_count = 2
    ((status, problems),) = data(cut, "Data status", "Problems")
    assert (status, "only 1 of 2 pages" in problems) == ("partial", True)


def test_another_account_s_rows_have_its_own_values_and_text_is_no_formula():
    savings = {"account": "S-2", "closing_balance": 3, "transactions": [booking(description="=SUM(A1)")]}
    made = bundle(statement(other_accounts=[savings]), name="@a.pdf")
    assert data(made, "File", "account", "closing_balance", "description", "amount")[3:] == [
        ("'@a.pdf", "S-2", "3", "'=SUM(A1)", "-4.5")
    ]


def test_a_schema_of_your_own_loses_no_value_and_none_is_an_error():
    made = result(page())
    with pytest.raises(Conflict, match="schema"):
        data(made)
    made.extraction = extraction({"name": "Ada", "trips": [{"name": "Oslo"}], "tags": ["x"]})
    assert data(made, "List", "name", "trips.name", "value") == [("trips", "Ada", "Oslo", ""), ("tags", "Ada", "", "x")]


def test_a_workbook_has_a_sheet_for_each_kind_and_marks_a_duplicate_s_rows(mixed):
    copy = bundle(invoice(), name="b.pdf")
    mark_duplicates([mixed, copy])
    files = [summarise_missing("0.txt", "No."), summarise("a.pdf", mixed), summarise("b.pdf", copy)]
    book, mark = openpyxl.load_workbook(io.BytesIO(to_batch_workbook(files))), "a.pdf, document 1"
    assert book.sheetnames == ["Documents", "Invoices", "Bank statements", "Other", "Lines", "Taxes"]
    assert next(book["Documents"].values)[:6] == ("File", "Document", "Kind", "Pages", "Duplicate of", "Status")
    assert column(book["Documents"], "Document") == [None, 1, 2, 3, 4, 1]
    assert column(book["Invoices"], "Duplicate of") == column(book["Taxes"], "Duplicate of") == [None, mark, mark]
    assert column(book["Lines"], "Duplicate of") == [None] * 5 + [mark] * 2
    assert column(book["Bank statements"], "closing_balance") == [1091.1]
    own = openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].write(mixed)))
    assert (column(own["Invoices"], "total"), "Data" in own) == ([119, 119], False)
    assert column(own["Review"], "What") == ["Check it.", f"It is a duplicate of {mark}."]
    assert ("Duplicate of", mark) in openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].write(copy)))["Data"].values


def test_with_no_built_in_schema_the_workbook_still_marks_the_same_bytes():
    book = to_batch_workbook([summarise(name, result(page())) for name in ("a.pdf", "b.pdf")])
    assert column(openpyxl.load_workbook(io.BytesIO(book))["Documents"], "Duplicate of") == [None, "a.pdf"]
