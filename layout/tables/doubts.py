"""What may be wrong with the chosen grids, in words that a clerk can act on. Only a figure's place is worth a doubt."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from layout.boxes import Box, hull
from layout.page.grids import Slot
from layout.page.sheet import Word
from layout.tables.candidate import Candidate, Page
from layout.tables.lines import Chunk, is_money
from layout.tables.signs_outside import labels_left_out

POOR = 0.12  # a score
CLOSE = 0.6  # a rival's odds, against the winner's
SAME_TABLE = 0.6  # the share of words that two grids have in common
LEAST_FIGURES = 3
ROW_GAP = 4.0  # in the size of the type


class Misgiving(NamedTuple):
    detail: str
    box: Box
    table: Candidate | None = None
    word: Word | None = None  # one in the cell that is meant


def misgivings(chosen: Sequence[Candidate], found: Sequence[Candidate], page: Page, read: Container[Word]) -> list[Misgiving]:
    """At most one for each table, and one for each column of amounts that was `read` and is in none."""
    own = (next(_of_table(table, found, page), None) for table in chosen)
    return [*filter(None, own), *_loose(chosen, page, read)]


def _of_table(table: Candidate, found: Sequence[Candidate], page: Page) -> Iterator[Misgiving]:
    def about(slot: Slot, detail: str) -> Misgiving:
        return Misgiving(detail, table.boxes[slot], table, table.cells[slot][0])

    if slot := _crowded(table):
        yield about(slot, f"One cell has several figures ({table.texts[slot][:60]}). Check whether each should have its own.")
    if slot := _in_header(table):
        yield about(slot, f"The header has an amount ({table.texts[slot][:60]}). Check where the header ends.")
    if table.money and (beside := labels_left_out(table, page)):
        detail = f"The table's rows have no labels. Check whether the text at their left ({beside[0].text[:60]}) is theirs."
        yield Misgiving(detail, table.box, table)
    for rival in sorted(found, key=lambda rival: -rival.score):
        if _odds(rival) > CLOSE * _odds(table) and table.overlap(rival) > SAME_TABLE and (moved := _moved(table, rival)):
            yield about(moved[0], f"{table.texts[moved[0]][:60]} could as well be {moved[1]}. Check its place on the page.")
    if table.score < POOR and table.money >= LEAST_FIGURES:
        yield Misgiving("The rows and columns of this table are unclear. Check each figure's place on the page.", table.box, table)


def _odds(table: Candidate) -> float:
    return table.score / (1 - table.score)


def _figures(table: Candidate) -> list[Slot]:
    return [slot for slot in sorted(table.cells) if table.sorts[slot] == "number" and slot.row >= table.header_rows]


def _amounts(table: Candidate, slot: Slot) -> list[Chunk]:
    """But for those that are struck out, or that qualify the one before, as an error or the end of a range does."""
    chunks = (chunk for line in table.lines[slot] for chunk in line.chunks if chunk.is_amount)
    kept = [chunk for chunk in chunks if not chunk.words[-1].style.struck]
    return kept[:1] + [chunk for chunk in kept[1:] if chunk.text[0] not in "([±" and not chunk.text.startswith("- ")]


def _crowded(table: Candidate) -> Slot | None:
    body = (slot for slot in sorted(table.cells) if slot.row >= table.header_rows)
    return next((s for s in body if len(found := _amounts(table, s)) > 1 and any("." in c.text or "," in c.text for c in found)), None)


def _in_header(table: Candidate) -> Slot | None:
    head = (slot for slot in sorted(table.cells) if slot.row < table.header_rows)
    return next((slot for slot in head if any(is_money(chunk.text) for chunk in _amounts(table, slot))), None)


def _moved(table: Candidate, rival: Candidate) -> tuple[Slot, str] | None:
    """The first figure that a rival gives another meaning, and how."""
    ours, theirs = _surroundings(table), _surroundings(rival)
    both = table.places.keys() & rival.places.keys()
    for slot in _figures(table):
        if not (other := rival.places.get(table.cells[slot][-1])):
            continue
        if other.row < rival.header_rows:
            return slot, "in the header"
        for how, a, b in zip(("in another row", "under another heading"), ours[slot], theirs[other], strict=True):
            if (a := a & both) and (b := b & both) and a.isdisjoint(b):
                return slot, how
    return None


def _surroundings(table: Candidate) -> dict[Slot, tuple[set[Word], set[Word]]]:
    """For each cell, the words of its row's labels and of its column's headings."""
    labels: dict[int, set[Word]] = defaultdict(set)
    headings: dict[int, set[Word]] = defaultdict(set)
    for slot, words in table.cells.items():
        for row, col in slot.places:
            if row < table.header_rows:
                headings[col].update(words)
            elif table.sorts[slot] != "number":
                labels[row].update(words)
    return {slot: (labels[slot.row], headings[slot.col]) for slot in table.cells}


def _loose(chosen: Sequence[Candidate], page: Page, read: Container[Word]) -> Iterator[Misgiving]:
    """Sums of money, one under another, that are in no table and no picture."""
    pictures = [zone.box for zone in page.zones if zone.kind == "picture"]
    amounts = [
        chunk
        for chunk in page.chunks
        if chunk.is_amount and is_money(chunk.text) and not any(chunk.words[0] in table.places for table in chosen)
        if chunk.words[-1] in read and not any(box.holds(chunk.box) for box in pictures)
    ]
    columns: list[list[Chunk]] = []
    for chunk in amounts:
        column = next((column for column in reversed(columns[-20:]) if _is_next(column[-1], chunk)), None)
        if column:
            column.append(chunk)
        else:
            columns.append([chunk])
    for column in (column for column in columns if len(column) >= LEAST_FIGURES):
        detail = f"{column[0].text} and the figures under it are in no table. Check what each belongs to."
        yield Misgiving(detail, hull(chunk.box for chunk in column))


def _is_next(above: Chunk, chunk: Chunk) -> bool:
    is_aligned = min(abs(above.box.x1 - chunk.box.x1), abs(above.box.x0 - chunk.box.x0)) < chunk.size / 2
    return is_aligned and chunk.middle - above.middle < ROW_GAP * chunk.size
