"""Fills the chosen grids with what was read. However many answers a table took, it comes out once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from layout.answers.matching.readings import Fragment, WordReading
from layout.page.grids import Slot
from layout.page.rendered import Word
from layout.structure.merge.drafts import DraftTable, PassageFragment
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.full_grid import complete_grid

Place = tuple[int, Slot]  # a table's index, and one of its cells


def fill_tables(
    chosen: Sequence[Candidate], parts: list[PassageFragment], corrects: bool
) -> tuple[list[DraftTable], list[PassageFragment]]:
    """Returns the tables of which something was read, and the parts that are in no table."""
    part_of = {word: part for part in parts for word in part.fragment.words}

    def skipped(upper: Word, lower: Word) -> int:
        a, b = part_of.get(upper), part_of.get(lower)
        return b.fragment.entry.row - a.fragment.entry.row - 1 if a and b and a.passage is b.passage else 0

    tables, places = [], dict[Word, Place]()
    for n, candidate in enumerate(chosen):
        cells, grid, header_rows = complete_grid(candidate, skipped)
        tables.append(DraftTable({slot: [] for slot in cells}, grid, header_rows, candidate))
        places |= {word: (n, slot) for slot, words in cells.items() for word in words}
    rest = []
    for fragment, passage in parts:
        shares: dict[Place | None, list[WordReading]] = defaultdict(list)
        for reading in (piece for whole in fragment.readings for piece in _split_by_cell(whole, places, corrects)):
            shares[places.get(reading.words[0])].append(reading)
        for place, readings in shares.items():
            if place:
                tables[place[0]].cells[place[1]].append(Fragment(fragment.entry, readings))
            else:
                rest.append(PassageFragment(Fragment(fragment.entry, readings), passage))
    return [table for table in tables if any(table.cells.values())], rest


def _split_by_cell(reading: WordReading, places: dict[Word, Place], corrects: bool) -> Iterator[WordReading]:
    """Yields a reading as it is, or word by word from the page's text if a model ran two cells together."""
    words = reading.words
    if corrects and len({places.get(word) for word in words}) > 1 and all(word.text for word in words):
        yield from (
            replace(reading, words=(word,), text=f"{word.text} ", source=word.source or "ocr") for word in words
        )
    else:
        yield reading
