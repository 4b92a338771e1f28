"""The documents that are found in a file, the data of each, and a reviewer's regrouping of them."""

import random

import pytest

from layout.documents.assembling import assemble_file
from layout.documents.numbering import page_number
from layout.documents.profile import closes, page_lines
from layout.documents.regrouping import NewDocuments, Regrouping
from layout.documents.status import data_status
from layout.errors import BadOption, Conflict, NotFound
from layout.result import Document, EngineInfo, File, Flag, PageResult
from layout.storage.packed import pack
from layout.structure.assemble import assemble
from tests.support.invoices import cii
from tests.support.results import page
from tests.support.reviewing import Reviewed, in_place, ruled, sent
from tests.support.typed_pages import HEAD, INVOICE, LINES, TOTALS, flags, typed
from workers.extraction.builtin import Sources, with_builtin
from workers.extraction.learning import examples_of

NEXT_INVOICE = INVOICE.replace("A-17", "A-18").replace("15 March", "16 April")
RECEIPT = """
    CORNER CAFE
    12 High Street
    Tel 020 7946 0000
    RECEIPT
    03/04/2021 12:41

    Latte           3.20
    Bagel           4.30
    TOTAL           7.50
    CASH           10.00
    CHANGE          2.50
    Thank you
"""
STATEMENT = """
    First Mesa Bank                               Account statement
    Account number: 12345678                      Statement period: 1 March 2021 to 31 March 2021

    Date            Description          Withdrawals     Deposits      Balance
    1 March 2021    Opening balance                                     500.00
    3 March 2021    Card payment               20.00                    480.00
    9 March 2021    Salary                                 900.00     1,380.00
    20 March 2021   Direct debit              300.00                  1,080.00
    31 March 2021   Closing balance                                   1,080.00
"""
LETTER = """
    Notes on the care of garden ponds

    A pond needs light for about half of the day, and it should not lie under trees that drop their leaves.
    The water clears by itself once the plants have taken root, which takes about a season in most places.
    Fish can be added in the second year, when there is enough shade and food for them in the shallows.
    In winter a floating ball keeps a hole open in the ice, so that gases from the mud can get out.
"""
FILE = File(name="inbox.pdf", sha256="0" * 64, page_count=1)


def parts(*texts):
    return [PageResult(page=own) for own in typed(*texts).pages]


def engine(schema):
    return EngineInfo(kind="native", model=None, version="0", options={"schema": schema})


def read(*texts, schema="auto", xml=None, file=FILE):
    result = assemble_file(file, engine(schema), [pack(part) for part in parts(*texts)], True, None, schema)
    return with_builtin(result, schema, Sources(lambda: xml), None)


def outline(result):
    return [(document.kind, document.pages) for document in result.documents]


def regroup(job, *documents):
    body = sent(NewDocuments, documents=[{"kind": kind, "pages": pages} for kind, pages in documents])
    return job.apply(Regrouping(body.documents))


def test_each_document_of_a_bundle_has_its_pages_its_kind_and_its_own_values():
    result = read(LETTER, INVOICE, "", NEXT_INVOICE, RECEIPT, STATEMENT)
    kinds = [("other", [1]), ("invoice", [2, 3]), ("invoice", [4]), ("receipt", [5]), ("bank_statement", [6])]
    none, first, second, receipt, statement = (document.extraction for document in result.documents)
    assert (outline(result), none) == (kinds, None)
    assert (first.data["number"], second.data["number"], receipt.data["total"]) == ("A-17", "A-18", 7.5)
    assert statement.data["closing_balance"] == 1080
    assert (result.extraction.data, flags(result.extraction)) == (first.data, {("", "several_documents")})


def test_an_invoice_of_two_pages_is_one_document():
    result = read(HEAD + LINES + "\n    Page 1 of 2", "    Invoice no: A-17\n" + TOTALS + "\n    Page 2 of 2")
    assert (outline(result), result.extraction.data["total"]) == ([("invoice", [1, 2])], 119)


def test_a_stapled_receipt_never_gives_an_invoice_its_total():
    for texts in ((INVOICE, RECEIPT), (RECEIPT, INVOICE)):
        result = read(*texts, schema="invoice")
        assert (result.extraction.data["total"], result.review.needed) == (119, True)
        assert ("", "several_documents") in flags(result.extraction)


def test_several_complete_documents_need_no_review_under_auto():
    assert not read(INVOICE, NEXT_INVOICE).review.needed


def test_a_document_of_another_kind_than_the_named_schema_is_flagged():
    assert ("", "wrong_kind") in flags(read(STATEMENT, schema="invoice").extraction)
    both = read(INVOICE, STATEMENT, schema="invoice")
    assert both.extraction.flags[0].detail.startswith("The file has 2 documents, and")
    statement = both.documents[1].extraction
    assert (statement.data, flags(statement)) == (None, {("", "wrong_kind")})


def test_a_file_with_no_data_has_no_extraction_under_auto():
    result = read(LETTER)
    assert (outline(result), result.extraction, result.review.needed) == ([("other", [1])], None, False)


def test_any_pages_are_each_in_one_document():
    chance, texts = random.Random(28), [INVOICE, RECEIPT, STATEMENT, LETTER, TOTALS, LINES, "", "7"]
    for _ in range(12):
        drawn = chance.choices(texts, k=chance.randint(1, 5))
        result = read(*drawn, schema=chance.choice(["auto", "invoice", "bank_statement"]))
        assert [number for one in result.documents for number in one.pages] == list(range(1, len(drawn) + 1))


@pytest.mark.parametrize(
    ("foot", "number"),
    [
        ("Page 2 of 3", (2, 3, True)),
        ("Seite 1/2", (1, 2, True)),
        ("Page:   4", (4, None, True)),
        ("- 7 -", (7, None, False)),
        ("Continued on page 2      Page 1 of 2", (1, 2, True)),
        ("12/03/2021", None),
        ("Homepage 24", None),
    ],
)
def test_a_page_s_number_is_read(foot, number):
    assert page_number(page_lines(parts(f"{LETTER}\n    {foot}")[0])) == number


def test_a_total_closes_on_its_own_page_or_with_the_one_before():
    before, own = [(999, False), (300, False)], [(200, False), (500, True)]
    assert (closes([], own), closes(before, own), closes([], [*before, *own])) == (False, True, True)


def two_tables(documents):
    upper = in_place(page(ruled("Item|Amount; Nails|1,200.50; Glue|3.00", top=700)))
    lower = in_place(page(ruled("Item|Amount; Tape|1.200; Rope|4,50", top=40), number=2))
    own = [Document(kind="invoice", pages=pages, confidence=0.9) for pages in documents]
    result = assemble(FILE, engine("auto"), [upper, lower], documents=own)
    return with_builtin(result, "auto", Sources(), None)


def test_tables_are_not_joined_across_documents_and_each_has_its_own_locale():
    assert len(two_tables([[1, 2]]).tables) == 1
    assert [table.cells[3].value for table in two_tables([[1], [2]]).tables] == [1200.5, 1200]


def test_moving_a_boundary_cuts_a_table_and_joins_it_again():
    job = Reviewed(whole := two_tables([[1, 2]]), "auto")
    cut = regroup(job, ("invoice", [1]), ("invoice", [2]))
    assert [table.rows for table in cut.tables] == [table.rows for table in two_tables([[1], [2]]).tables]
    assert [own.elements[0].table_id for own in cut.pages] == ["t1", "t2"]
    assert (cut.doubts, {cell.page for cell in cut.tables[1].cells}) == ([], {2})
    joined = regroup(job, ("invoice", [1, 2]))
    assert (joined.tables, joined.pages, joined.doubts) == (whole.tables, whole.pages, whole.doubts)


def test_a_reviewer_s_values_belong_to_one_document_and_outlast_changes_to_others():
    job = Reviewed(read(INVOICE, NEXT_INVOICE, RECEIPT), "auto")
    job.set({"/seller": "Acme"}, document=1)
    assert job.told == [("/documents/1/extraction/data/seller", "Acme Tools GmbH", "Acme")]
    job.reword("A-17", "A-16")
    now = regroup(job, ("invoice", [1]), ("receipt", [2]), ("bank_statement", [3]))
    first, second, third = (document.extraction for document in now.documents)
    assert (first.data["number"], first.data["seller"], second.data["seller"]) == ("A-16", "Acme Tools GmbH", "Acme")
    assert (third.status != "complete", {document.confidence for document in now.documents}) == (True, {1})


def test_confirming_the_documents_ends_their_flags():
    unsure = read(INVOICE)
    unsure.documents[0].flags = [Flag(pointer="", code="unsure_kind", detail="Check it.")]
    job = Reviewed(with_builtin(unsure, "auto", Sources(), None), "auto")
    assert (flags(job.now.extraction), job.now.review.needed) == ({("", "unsure_kind")}, True)
    now = regroup(job, ("invoice", [1]))
    assert (now.extraction.status, now.review.needed) == ("complete", False)


def test_the_flag_of_several_documents_can_be_dismissed_for_good():
    job = Reviewed(read(INVOICE, NEXT_INVOICE, schema="invoice"), "invoice")
    assert job.set(dismiss=[{"pointer": "", "code": "several_documents"}]).status == "complete"
    assert not job.reword("A-17", "A-16").review.needed


def test_bad_changes_are_refused_with_their_cause():
    job = Reviewed(read(LETTER, INVOICE), "auto")
    with pytest.raises(BadOption, match="each page that was read, 1 to 2"):
        regroup(job, ("invoice", [2]), ("other", [1]))
    with pytest.raises(Conflict, match="Change its kind first"):
        job.set({"/total": 1}, document=0)
    with pytest.raises(NotFound, match="has 2 documents"):
        job.set({"/total": 1}, document=2)
    with pytest.raises(Conflict, match="no documents"):
        regroup(Reviewed(typed(INVOICE)), ("invoice", [1]))


def test_each_approved_document_teaches_under_its_own_schema():
    assert [one.builtin for one in examples_of(read(LETTER, INVOICE, STATEMENT), "auto")] == [
        "invoice",
        "bank_statement",
    ]


def test_a_file_s_data_is_not_complete_while_a_document_with_none_may_be_an_invoice():
    result = read(LETTER, INVOICE)
    assert data_status(result) == "complete"
    result.documents[0].flags = [Flag(pointer="", code="unsure_kind", detail="Check it.")]
    assert data_status(result) == "partial"


def test_a_file_s_xml_invoice_goes_to_the_document_that_shows_it():
    foreign = INVOICE.replace("A-17", "A-170").replace("119.00", "1,119.00")
    documents = read(foreign, RECEIPT, INVOICE, xml=cii()).documents
    assert [one.extraction.data["seller"] == "Acme" for one in documents] == [False, False, True]


def test_an_xml_invoice_whose_pages_were_left_out_gives_no_other_document_its_values():
    longer = FILE.model_copy(update={"page_count": 2})
    assert read(RECEIPT, xml=cii(), file=longer).extraction.data["total"] == 7.5
    assert outline(read(STATEMENT, xml=cii(), file=longer)) == [("bank_statement", [1])]
    assert read(INVOICE, xml=cii(), file=longer).extraction.data["seller"] == "Acme"
