"""What may be wrong with the chosen grids, in words that a clerk can act on. Only a figure's place is doubted."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from layout.boxes import Box, hull
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.lines import Chunk
from layout.page.rendered import Word
from layout.result import Doubt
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
PADDING = 2  # pixels round what a doubt points at

# A correction of the header settles each doubt that has the word "header", so no other may have it.
CROWDED_CELL = "One cell has several figures ({}). Compare it with the page, and split it if they belong apart."
AMOUNT_IN_HEADER = "The header has an amount ({}). If that row holds data, take it out of the header."
WRONG_COLUMN = "{} stands in another column on the page. Compare its row with the page, and move it there."
NO_LABELS = "The table's rows have no labels. Look at the text on their left ({}), and add it if it names the rows."
UNCLEAR_HEADER = "It is unclear whether {} is data or part of the header. Check on the page where the header ends."
UNCLEAR_ROW = "It is unclear which row {} belongs to. Find its label on the page, and move it if the row is wrong."
UNCLEAR_COLUMN = "It is unclear which column {} is in. Find its heading on the page, and move it if that differs."
UNCLEAR_GRID = "The rows and columns of this table are unclear. Check each figure's row and column on the page."
NO_TABLE = "{} and the figures under it are in no table. Check on the page whether they belong in one."

Rivals = Callable[[Candidate, float], Iterable[Candidate]]  # those with over a share of its words, from the best


def outline(box: Box, frame: Frame) -> Box:
    """Returns a box a little larger than `box`, in the page's own coordinates, for a reviewer to look at."""
    return frame.place(box.grown(PADDING, PADDING))


def structure_doubt(table: Candidate, rivals: Rivals, number: int, places: Mapping[Word, Slot]) -> Doubt | None:
    """Returns the first doubt about a table on page `number`. `places` has each word's cell in the result."""

    def doubt(detail: str, box: Box, place: Slot | None = None) -> Doubt:
        (row, col), bbox = place[:2] if place else (None, None), outline(box, table.page.rendered.frame)
        return Doubt(kind="structure", detail=detail, page=number, bbox=bbox, row=row, col=col)

    def about(slot: Slot, message: str) -> Doubt:
        cell = table.contents[slot]
        return doubt(message.format(cell.text[:LONGEST_QUOTE]), cell.box, places.get(table.cells[slot][0]))

    if slot := _crowded_cell(table):
        return about(slot, CROWDED_CELL)
    if slot := _heading_with_money(table):
        return about(slot, AMOUNT_IN_HEADER)
    for slot in misplaced(table) if table.source == "model" else ():
        if table.contents[slot].is_money:
            return about(slot, WRONG_COLUMN)
    if table.money and (labels := labels_left_out(table)):
        return doubt(NO_LABELS.format(labels[0].text[:LONGEST_QUOTE]), table.box)
    for rival in _close_rivals(table, rivals):
        if moved := _moved(table, rival):
            return about(*moved)
    return doubt(UNCLEAR_GRID, table.box) if table.score < POOR_SCORE and table.money >= LEAST_FIGURES else None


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
            return slot, UNCLEAR_HEADER
        if differ(labels[slot.row], rival_labels[other.row]):
            return slot, UNCLEAR_ROW
        if differ(headings[slot.col], rival_headings[other.col]):
            return slot, UNCLEAR_COLUMN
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


def loose_amount_doubts(chosen: Sequence[Candidate], page: Page, read: Container[Word], number: int) -> Iterator[Doubt]:
    """One for each column of sums of money that are in no table and no picture."""
    pictures = [zone.box for zone in page.zones if zone.kind == "picture"]

    def is_loose(chunk: Chunk) -> bool:
        is_in_table = any(chunk.words[0] in table.places for table in chosen)
        return not is_in_table and not any(box.holds(chunk.box) for box in pictures)

    money = (chunk for chunk in page.chunks if chunk.is_amount and is_money(chunk.text))
    for column in _in_columns([chunk for chunk in money if chunk.words[-1] in read and is_loose(chunk)]):
        if len(column) >= LEAST_FIGURES:
            bbox = outline(hull(chunk.box for chunk in column), page.rendered.frame)
            yield Doubt(kind="structure", detail=NO_TABLE.format(column[0].text), page=number, bbox=bbox)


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
