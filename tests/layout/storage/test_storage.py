"""Packed cells, and results as they are stored."""

import json

import pytest

from layout.exports.formats import EXPORTS, OF_DATA
from layout.result import Result, Table
from layout.storage.packed import Packed, cells_at, changed_cells, map_cells, packed, spliced
from layout.storage.stored import from_zip, json_pieces, pack_result, revision_of, table_path, to_zip, unpack_result
from layout.structure import assemble
from tests.support.big import statement
from tests.support.results import doubtful, page, result, table

AWKWARD = table([[',"cells":[', ',{"row":'], ['],"sums":[', "}],\n"]])


@pytest.mark.parametrize("stitch", [True, False])
def test_packed_assembly_gives_the_same_result(stitch, monkeypatch):
    plain = statement(4, stitch).assembled()
    monkeypatch.setattr(assemble, "MAX_UNPACKED_PAGES", 1)
    small = statement(4, stitch).assembled()
    assert (len(plain.tables), type(small.tables[-1].cells)) == (1 if stitch else 4, Packed)
    assert Result.model_validate_json(small.model_dump_json()) == plain


def test_packed_cells_change_as_a_list_does():
    cells = table([[str(n)] for n in range(900)]).cells
    held = packed(cells)
    for at in (slice(398, 401), slice(398, 403), slice(895, 898), slice(0, 0), slice(901, 901), slice(0, 107)):
        held = spliced(held, at, cells[5:8])
        cells[at] = cells[5:8]
        assert (list(held), list(reversed(held))) == (cells, cells[::-1])
        assert (len(held), held[-1], held[3:500]) == (len(cells), cells[-1], cells[3:500])


@pytest.mark.parametrize("keep", [list, packed])
def test_cells_are_found_and_changed_by_their_places(keep):
    cells, places = keep(table([[str(n)] * 3 for n in range(400)]).cells), [(133, 0), (133, 2), (399, 2)]
    edited = map_cells(lambda cell: cell.model_copy(update={"text": "new"}), cells, places)
    assert [(cell.row, cell.col) for cell in cells_at(cells, places)] == places
    assert [(was.text, now.text) for was, now in changed_cells(cells, edited)] == [("133", "new")] * 2 + [
        ("399", "new")
    ]


def test_a_stored_result_is_dumped_and_exported_as_it_was():
    whole = result(doubtful(), page(AWKWARD, number=2))
    blocks = from_zip(to_zip(pack_result(whole)))
    back = unpack_result(blocks)
    assert (back, back.model_dump(), back.model_copy(deep=True)) == (whole, whole.model_dump(), whole)
    assert json.loads(b"".join(json_pieces(blocks))) == whole.model_dump(mode="json")
    assert Table.model_validate_json(b"".join(json_pieces(blocks, table_path(blocks, "t2")))) == whole.tables[1]
    assert all(EXPORTS[name].write(back) == EXPORTS[name].write(whole) for name in EXPORTS.keys() - {"xlsx", *OF_DATA})


def test_what_is_validated_has_plain_lists():
    back = unpack_result(pack_result(result(doubtful())))
    (grid,) = Result.model_validate(back.model_dump()).tables
    assert (type(grid.cells), type(grid.sums)) == (list, list)
    assert "bbox" not in back.tables[0].model_dump(exclude={"cells": {"__all__": {"bbox"}}})["cells"][0]


def test_a_new_field_is_stored_with_no_change_to_storage():
    class LaterTable(Table):
        marks: list[str] = ["a"]  # noqa: RUF012
        score: float = 0.5

    whole = result(doubtful())
    whole.tables = [LaterTable(**dict(whole.tables[0]))]
    assert json.loads(b"".join(json_pieces(pack_result(whole), "tables/0/"))) == whole.tables[0].model_dump(mode="json")


def test_a_revision_can_drop_a_table():
    whole = result(doubtful(), page(AWKWARD, number=2))
    original, shorter = pack_result(whole), whole.model_copy(update={"tables": whole.tables[:1], "doubts": []})
    revision = revision_of(shorter, original)
    assert (list(revision), unpack_result(original | revision)) == (["head"], shorter)
