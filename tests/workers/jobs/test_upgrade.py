"""Results in the formats of earlier releases."""

import io

import openpyxl
import pytest

from layout.exports.formats import EXPORTS
from layout.exports.numbers import sheet_number
from layout.storage.stored import unpack_result
from tests.support.results import doubtful, page, result, table
from workers.jobs.upgrade import upgrade, with_plain_numbers


def numbers(grid):
    found = {(cell.row, cell.col): sheet_number(cell.text, cell.value) for cell in with_plain_numbers(grid).cells}
    return {place: number for place, number in found.items() if number}


def upgraded(whole, folder, exclude=None):
    """Stores the result as earlier releases did, less the tables' fields `exclude`, and loads it."""
    tables = ",\n".join(grid.model_dump_json(exclude=exclude) for grid in whole.tables)
    path = folder / "result.0.json"
    path.write_text(f'{whole.model_dump_json(exclude={"tables"})[:-1]},"tables":[\n{tables}\n]}}', "utf-8")
    return unpack_result(upgrade(path))


def test_a_result_in_format_2_is_read_whatever_its_cells_say(tmp_path):
    whole = result(doubtful(), page(table([[',"cells":[', ',{"row":1}'], ['],"sums":[\\', "}],\n"]]), number=2))
    assert upgraded(whole, tmp_path) == whole


def test_a_result_stored_without_values_is_exported_by_its_texts(tmp_path):
    whole = result(page(table([[text] for text in ("Head", "1,234", "5.50", "7.5%", "31.01.2014", "12.00 CR")])))
    old = upgraded(whole, tmp_path, {"sums": True, "cells": {"__all__": {"value", "unit"}}})
    written = [row[0] for row in openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].write(old)))["t1"].values]
    assert written[1:] == [1234, 5.5, 0.075, "31.01.2014", "12.00 CR"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.50", 12.5), ("12,50", 12.5), ("1,234.50", 1234.5), ("1.234,50", 1234.5), ("1\xa0234,50", 1234.5),
        ("1'234.50", 1234.5), ("1,23,456.00", 123456), ("1,234,567", 1234567), ("0.125", 0.125), ("0", 0), ("−7", -7),
        ("(200.00)", -200), ("$(200)", -200), ("($5.00)", -5), ("-$5", -5), ("12.50-", -12.5), ("12,50 €", 12.5),
        ("12.5%", 0.125), ("1,234", None), ("1.234", None), ("007", None), ("00.5", None), ("(1)", None), ("1-", None),
        ("1234567890", None), ("1,234,567,890,123,456", None), ("555 123", None), ("1.2.2026", None), ("1e5", None),
        ("1,23.4", None), ("(5.00", None), ("-(5.00)", None), ("$5%", None), ("+49", None), ("1.", None), ("-", None),
        ("١٢", None), ("nan", None), ("2026-01", None), ("(5.00-", None), ("455¹", None), ("¹455", None),
        ("4.55²", None), ("~~8.40~~", None), ("~~8.40~~ 7.15", None),
    ],
)  # fmt: skip
def test_a_cell_is_a_number_only_if_it_can_be_no_other(text, value):
    found = numbers(table([[text]], header_rows=0)).get((0, 0))
    assert (found and float(found.value)) == value


@pytest.mark.parametrize(
    ("column", "values"),
    [(["1,234", "5.50"], [1234, 5.5]), (["1,234", "5,50"], [1.234, 5.5]), (["1,234", "5,50", "5.50"], [5.5, 5.5]),
     (["01067", "10115"], [])],
)  # fmt: skip
def test_the_rest_of_the_table_settles_what_a_cell_leaves_open(column, values):
    found = numbers(table([["2026"], *([text] for text in column)]))
    assert [float(number.value) for number in found.values()] == values
