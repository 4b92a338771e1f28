"""What may be wrong with the chosen grids, in words that a clerk can act on. Only a figure's place is doubted."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from layout.boxes import Box, hull
from layout.page.grids import Slot
from layout.page.lines import Chunk
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate, Page
from layout.structure.tables.features.surroundings import labels_left_out
from layout.structure.tables.misplaced import misplaced
from layout.text.money import is_money

POOR_SCORE = 0.12
CLOSE_ODDS = 0.6  # a rival's, against the winner's
SAME_TABLE = 0.6  # the share of words that two grids have in common
LEAST_FIGURES = 3
ROW_GAP = 4.0  # in the size of the type
MOST_OPEN_COLUMNS = 20  # the latest columns of amounts, which the next amount may go on
LONGEST_QUOTE = 60  # characters

Rivals = Callable[[Candidate, float], Iterable[Candidate]]  # those with over a share of its words, from the best


class Misgiving(NamedTuple):
    """A doubt about a table's structure, or about figures that are in no table."""

    detail: str
    box: Box
    table: Candidate | None = None
    word: Word | None = None  # one in the cell that is meant


def misgivings(chosen: Sequence[Candidate], rivals: Rivals, page: Page, read: Container[Word]) -> list[Misgiving]:
    """At most one for each table, and one for each column of amounts that was `read` and is in none."""
    of_tables = (_of_table(table, rivals, page) for table in chosen)
    return [*filter(None, of_tables), *_of_loose_amounts(chosen, page, read)]


def _of_table(table: Candidate, rivals: Rivals, page: Page) -> Misgiving | None:
    def quoted(slot: Slot) -> str:
        return table.texts[slot][:LONGEST_QUOTE]

    def about(slot: Slot, detail: str) -> Misgiving:
        return Misgiving(detail, table.boxes[slot], table, table.cells[slot][0])

    if slot := _crowded_cell(table):
        return about(slot, f"One cell has several figures ({quoted(slot)}). Check whether each should have its own.")
    if slot := _heading_with_money(table):
        return about(slot, f"The header has an amount ({quoted(slot)}). Check where the header ends.")
    if table.source == "model" and (slot := next(filter(partial(_is_money, table), misplaced(table)), None)):
        return about(slot, f"{quoted(slot)} stands in another column on the page. Check its place.")
    if table.money and (labels := labels_left_out(table)):
        label = labels[0].text[:LONGEST_QUOTE]
        detail = f"The table's rows have no labels. Check whether the text at their left ({label}) is theirs."
        return Misgiving(detail, table.box, table)
    for rival in _close_rivals(table, rivals):
        if moved := _moved(table, rival):
            slot, where = moved
            return about(slot, f"{quoted(slot)} could as well be {where}. Check its place on the page.")
    if table.score < POOR_SCORE and table.money >= LEAST_FIGURES:
        detail = "The rows and columns of this table are unclear. Check each figure's place on the page."
        return Misgiving(detail, table.box, table)
    return None


def _is_money(table: Candidate, slot: Slot) -> bool:
    return is_money(table.texts[slot])


def _close_rivals(table: Candidate, rivals: Rivals) -> Iterator[Candidate]:
    """The grids of the same table that score nearly as well, from the best."""
    return takewhile(lambda rival: _odds(rival) > CLOSE_ODDS * _odds(table), rivals(table, SAME_TABLE))


def _odds(table: Candidate) -> float:
    return table.score / max(1 - table.score, 1e-9)


def _figures(table: Candidate) -> list[Slot]:
    return [slot for slot in sorted(table.cells) if table.sorts[slot] == "number" and slot.row >= table.header_rows]


def _amounts(table: Candidate, slot: Slot) -> list[Chunk]:
    """A cell's amounts, without those struck out, or that qualify the one before, as an error or a range's end does."""
    chunks = (chunk for line in table.lines[slot] for chunk in line.chunks if chunk.is_amount)
    kept = [chunk for chunk in chunks if not chunk.words[-1].style.struck]
    return kept[:1] + [chunk for chunk in kept[1:] if chunk.text[0] not in "([±" and not chunk.text.startswith("- ")]


def _crowded_cell(table: Candidate) -> Slot | None:
    """The first cell of the body with several amounts, of which one has a separator."""
    for slot in sorted(table.cells):
        amounts = _amounts(table, slot) if slot.row >= table.header_rows else []
        if len(amounts) > 1 and any("." in chunk.text or "," in chunk.text for chunk in amounts):
            return slot
    return None


def _heading_with_money(table: Candidate) -> Slot | None:
    head = (slot for slot in sorted(table.cells) if slot.row < table.header_rows)
    return next((slot for slot in head if any(is_money(chunk.text) for chunk in _amounts(table, slot))), None)


def _moved(table: Candidate, rival: Candidate) -> tuple[Slot, str] | None:
    """The first figure that a rival gives another meaning, and where the rival has it."""
    labels, headings = _labels_and_headings(table)
    rival_labels, rival_headings = _labels_and_headings(rival)
    common = table.places.keys() & rival.places.keys()

    def differ(ours: set[Word], theirs: set[Word]) -> bool:
        ours, theirs = ours & common, theirs & common
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    for slot in _figures(table):
        other = rival.places.get(table.cells[slot][-1])
        if other is None:
            continue
        if other.row < rival.header_rows:
            return slot, "in the header"
        if differ(labels[slot.row], rival_labels[other.row]):
            return slot, "in another row"
        if differ(headings[slot.col], rival_headings[other.col]):
            return slot, "under another heading"
    return None


def _labels_and_headings(table: Candidate) -> tuple[dict[int, set[Word]], dict[int, set[Word]]]:
    """The words of each row's labels, and those of each column's headings."""
    labels: dict[int, set[Word]] = defaultdict(set)
    headings: dict[int, set[Word]] = defaultdict(set)
    for slot, words in table.cells.items():
        for row, col in slot.places:
            if row < table.header_rows:
                headings[col].update(words)
            elif table.sorts[slot] != "number":
                labels[row].update(words)
    return labels, headings


def _of_loose_amounts(chosen: Sequence[Candidate], page: Page, read: Container[Word]) -> Iterator[Misgiving]:
    """One for each column of sums of money that are in no table and no picture."""
    pictures = [zone.box for zone in page.zones if zone.kind == "picture"]

    def is_loose(chunk: Chunk) -> bool:
        is_in_table = any(chunk.words[0] in table.places for table in chosen)
        return not is_in_table and not any(box.holds(chunk.box) for box in pictures)

    money = (chunk for chunk in page.chunks if chunk.is_amount and is_money(chunk.text))
    for column in _in_columns([chunk for chunk in money if chunk.words[-1] in read and is_loose(chunk)]):
        if len(column) >= LEAST_FIGURES:
            detail = f"{column[0].text} and the figures under it are in no table. Check what each belongs to."
            yield Misgiving(detail, hull(chunk.box for chunk in column))


def _in_columns(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    """Chunks, given from the top, in groups that stand one under another."""
    columns: list[list[Chunk]] = []
    for chunk in chunks:
        for column in reversed(columns[-MOST_OPEN_COLUMNS:]):
            if _is_next(column[-1], chunk):
                column.append(chunk)
                break
        else:
            columns.append([chunk])
    return columns


def _is_next(above: Chunk, chunk: Chunk) -> bool:
    is_aligned = min(abs(above.box.x1 - chunk.box.x1), abs(above.box.x0 - chunk.box.x0)) < chunk.size / 2
    return is_aligned and chunk.middle - above.middle < ROW_GAP * chunk.size
