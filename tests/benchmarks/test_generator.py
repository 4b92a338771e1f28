"""The generator's truth, held against the text of the PDFs that it prints."""

import json
import re
from contextlib import closing
from decimal import ROUND_HALF_UP, Decimal
from math import prod

import pymupdf
import pytest

from benchmarks.generator import DOCUMENTS, KINDS, LAYOUTS, generate, vocabulary
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import tables_in
from tests.support.answers import natively

SEED = 1
SLACK = 1  # points: how far a letter may reach past the side of its measured box


@pytest.fixture(scope="module")
def documents(browser):
    return list(generate(browser, len(DOCUMENTS), SEED))


@pytest.fixture(scope="module")
def layouts(browser):
    return {document.truth["kind"]: document for document in generate(browser, len(LAYOUTS), SEED, list(LAYOUTS))}


def grids(truth):
    return truth["tables"] + truth["field_blocks"]


def cells_by_name(truth):
    return {(grid["id"], cell["row"], cell["col"]): cell for grid in grids(truth) for cell in grid["cells"]}


def letters_of(page):
    lines = (line for block in page.get_text("rawdict")["blocks"] for line in block.get("lines", []))
    found = (letter for line in lines for span in line["spans"] for letter in span["chars"])
    return [(letter["c"], *letter["bbox"]) for letter in found if not letter["c"].isspace()]


def text_within(letters, bbox):
    left, top, right, bottom = bbox
    inside = (
        c for c, x0, y0, x1, y1 in letters if top < (y0 + y1) / 2 < bottom and left - SLACK < x0 < x1 < right + SLACK
    )
    return "".join(inside)


def failing_sums(truth):
    """The sums that the cells' values do not bear out."""
    cells, failing = cells_by_name(truth), []
    for working in truth["sums"]:
        of, minus = ([Decimal(cells[tuple(name)]["value"]) for name in working[key]] for key in ("of", "minus"))
        result = sum(of) - sum(minus)
        if working["kind"] == "product":
            result = (prod(of) * prod(1 - rate for rate in minus)).quantize(Decimal("0.01"), ROUND_HALF_UP)
        if result != Decimal(cells[tuple(working["cell"])]["value"]):
            failing.append(working)
    return failing


def assert_boxes_hold_their_text(document):
    with pymupdf.open(stream=document.pdf) as pdf:
        pages = [letters_of(page) for page in pdf]
    assert len(pages) == document.truth["pages"], document.name
    for grid in grids(document.truth):
        for cell in grid["cells"] + grid["repeated_header"]:
            leaders = r"\.*" if grid["style"]["leaders"] and cell["col"] == 0 else ""
            pattern = re.escape(cell["text"].replace(" ", "")) + leaders
            for bbox in filter(None, (cell["bbox"], cell["text_bbox"])):
                assert re.fullmatch(pattern, text_within(pages[cell["page"] - 1], bbox)), (document.name, cell)


def assert_values_are_as_printed(truth):
    for cell in cells_by_name(truth).values():
        if cell["value"] is not None:
            text = cell["text"]
            digits = re.sub(r"[^\d.]", "", text.replace(truth["formats"]["group"], "").replace(",", "."))
            value = Decimal(digits or 0) * (-1 if re.search(r"[-−(]|CR", text) else 1) / (100 if "%" in text else 1)
            assert value == Decimal(cell["value"]), text


def test_each_box_holds_its_cells_text_and_no_other(documents):
    assert {document.truth["kind"] for document in documents} == set(DOCUMENTS)
    for document in documents:
        assert_boxes_hold_their_text(document)


@pytest.mark.parametrize("kind", LAYOUTS)
def test_the_truth_of_a_hard_layout_is_as_printed(layouts, kind):
    assert_boxes_hold_their_text(layouts[kind])
    assert_values_are_as_printed(layouts[kind].truth)
    assert not failing_sums(layouts[kind].truth)


def test_typed_bars_are_printed_inside_their_table_but_in_no_cell(browser):
    with closing(generate(browser, 10, SEED, ["typed"])) as listings:
        for document in listings:
            with pymupdf.open(stream=document.pdf) as pdf:
                printed = text_within(letters_of(pdf[0]), document.truth["tables"][0]["parts"][0]["bbox"])
            if "|" in printed:
                break
    assert "|" in printed
    assert not any("|" in cell["text"] for cell in cells_by_name(document.truth).values())
    assert_boxes_hold_their_text(document)


def test_headers_take_two_to_four_lines_in_every_alignment_with_neither_bold_nor_rules():
    tables = [table for seed in range(100) for table in tables_in(KINDS["headers"](Draft(str(seed))).blocks)]
    bare = [table for table in tables if (table.style.head, table.style.rules) == ("plain", "none")]
    lines = {
        sum(1 + max(cell.text.count("\n") for cell in row.cells) for row in table.rows[: table.header_rows])
        for table in bare
    }
    assert lines >= {2, 3, 4}
    assert {table.style.head_valign for table in bare} == {"top", "middle", "bottom"}


def test_a_till_receipts_totals_are_the_last_rows_of_its_items(layouts):
    (table,) = layouts["till"].truth["tables"]
    assert table["row_roles"][table["row_roles"].index("total") - 1] == "body"
    assert table["row_roles"][-1] == "subtotal"


def test_cents_that_are_set_apart_stay_in_their_figures_cell(browser):
    with closing(generate(browser, 20, SEED, ["ruled"])) as pages:
        document = next(page for page in pages if "cents" in page.truth["variant"])
    assert_boxes_hold_their_text(document)
    assert_values_are_as_printed(document.truth)


def test_a_list_of_contents_has_no_table_in_its_truth(layouts):
    assert grids(layouts["contents"].truth) == []


def test_a_table_that_runs_on_is_one_table_with_a_part_on_each_page(browser):
    statements = generate(browser, 30, SEED, ["statement"])
    with closing(statements):
        document, table = next((d, t) for d in statements for t in d.truth["tables"] if t["repeated_header"])
    assert [part["page"] for part in table["parts"]] == sorted({cell["page"] for cell in table["cells"]})
    assert all(cell["row"] < table["header_rows"] and cell["page"] > 1 for cell in table["repeated_header"])
    assert_boxes_hold_their_text(document)


def test_a_numbered_line_is_one_row_whose_leader_is_printed_but_is_not_its_text(browser):
    with closing(generate(browser, 30, SEED, ["form"])) as forms:
        document, table = next((d, t) for d in forms for t in d.truth["tables"] if not t["header_rows"])
    with pymupdf.open(stream=document.pdf) as pdf:
        letters = letters_of(pdf[table["parts"][0]["page"] - 1])
    labels = [cell for cell in table["cells"] if cell["col"] == 0]
    assert [int(cell["text"].split()[0]) for cell in labels] == list(range(1, len(table["row_roles"]) + 1))
    assert any(text_within(letters, cell["bbox"]).endswith("...") for cell in labels)
    assert not any(cell["text"].endswith("..") for cell in labels)
    assert_boxes_hold_their_text(document)


def test_a_typed_rule_is_no_row_of_its_table(documents):
    (document,) = (d for d in documents if d.truth["kind"] == "listing")
    (table,) = document.truth["tables"]
    with pymupdf.open(stream=document.pdf) as pdf:
        assert re.search("[-=]{9}", text_within(letters_of(pdf[0]), table["parts"][0]["bbox"]))
    assert not any(re.search("[-=]{3}", cell["text"]) for cell in table["cells"])


def test_the_printed_figures_add_up(documents):
    assert {working["kind"] for d in documents for working in d.truth["sums"]} == {"total", "balance", "product"}
    for document in documents:
        assert_values_are_as_printed(document.truth)
        assert document.truth["fault"] is None
        assert not failing_sums(document.truth)


def test_a_fault_is_one_recorded_figure_that_breaks_a_sum(browser, documents):
    for right, wrong in zip(documents[:2], generate(browser, 2, SEED, faults=1), strict=True):
        before, after, fault = cells_by_name(right.truth), cells_by_name(wrong.truth), wrong.truth["fault"]
        changed = [
            (list(at), before[at]["text"], c["text"]) for at, c in after.items() if c["text"] != before[at]["text"]
        ]
        assert changed == [(fault["cell"], fault["right"], fault["printed"])]
        assert failing_sums(wrong.truth) == [working for working in wrong.truth["sums"] if not working["holds"]] != []
        assert_values_are_as_printed(wrong.truth)
        assert_boxes_hold_their_text(wrong)


def test_a_seed_gives_the_same_bytes_whatever_else_is_asked_for(browser, documents):
    (again,) = generate(browser, 1, SEED, ["payslip"])
    assert again in documents
    assert [d.pdf for d in generate(browser, 1, SEED + 1)] != [documents[0].pdf]


def test_the_saved_files_tell_of_the_same_tables(documents, tmp_path):
    for document in documents:
        path = document.save(tmp_path)
        truth, expect, tables = (
            json.loads(path.with_suffix(f".{form}.json").read_text("utf-8")) for form in ("truth", "expect", "tables")
        )
        assert (path.read_bytes(), truth) == (document.pdf, document.truth)
        assert len(expect["pairs"]) == sum(len(block["row_roles"]) for block in truth["field_blocks"])
        for table, grid, cells in zip(truth["tables"], expect["grids"], tables, strict=True):
            for row, col, _, _, text in cells:
                if row < table["header_rows"]:
                    assert text in grid["headings"][col]
                else:
                    assert text == grid["rows"][row - table["header_rows"]][col]


def test_an_unknown_kind_is_refused(browser):
    with pytest.raises(ValueError, match="invoice"):
        list(generate(browser, 1, kinds=["poem"]))


@pytest.mark.parametrize("kind", KINDS)
def test_cells_tile_their_table_and_sums_use_only_printed_cells(kind):
    for seed in range(20):
        draft = Draft(str(seed))
        tables = list(tables_in(KINDS[kind](draft).blocks))
        for table in tables:
            spans = ((r, c, cell.row_span, cell.col_span) for r, c, cell in table.placed())
            covered = sorted((r + i, c + j) for r, c, down, across in spans for i in range(down) for j in range(across))
            assert covered == [(r, c) for r in range(len(table.rows)) for c in range(len(table.columns))]
        printed = {cell for table in tables for _, _, cell in table.placed()}
        assert all({working.cell, *working.of, *working.minus} <= printed for working in draft.sums)


def test_every_entry_of_the_vocabulary_has_every_language():
    lists = [entry for entry in vocabulary.ENTRIES.values() if isinstance(entry, list)]
    assert {len(entry) for entry in lists} == {len(vocabulary.LANGUAGES)}


def test_the_figures_of_generated_tables_come_out_in_their_rows(documents, tmp_path):
    """The table score was not fitted on this seed."""
    wanted, found = [], []
    for document in documents:
        rows = [row for table in natively(document.save(tmp_path)).tables for row in table.rows[table.header_rows :]]
        for grid in document.truth["tables"]:
            figures = {}
            for cell in grid["cells"]:
                if cell["row"] >= grid["header_rows"] and re.search(r"\d[.,]\d\d$", cell["text"]):
                    figures.setdefault(cell["row"], set()).add(cell["text"])
            wanted += figures.values()
            found += [one for one in figures.values() if any(one <= set(row) for row in rows)]
    assert len(found) > 0.9 * len(wanted) > 30
