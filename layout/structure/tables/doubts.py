"""Doubts about the structure of the chosen tables. Only a figure's place is doubted."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from layout.boxes import Box, bounding_box
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.lines import TextChunk
from layout.page.rendered import Word
from layout.result import Doubt
from layout.structure.tables.candidate import Candidate, PageIndex
from layout.structure.tables.features.surroundings import labels_left_out
from layout.structure.tables.misplaced import misplaced_figures
from layout.text.money import is_money

MIN_CLEAR_SCORE = 0.12
MIN_RIVAL_ODDS = 0.6  # a rival's, against the winner's
MIN_RIVAL_OVERLAP = 0.6  # the share of words that two grids have in common
MIN_AMOUNTS = 3
MAX_ROW_GAP = 4.0  # in font sizes
MAX_OPEN_COLUMNS = 20  # the latest columns of amounts, which the next amount may continue
MAX_QUOTE_LENGTH = 60  # characters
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
        return doubt(message.format(cell.text[:MAX_QUOTE_LENGTH]), cell.box, places.get(table.cells[slot][0]))

    if slot := _crowded_cell(table):
        return about(slot, CROWDED_CELL)
    if slot := _heading_with_money(table):
        return about(slot, AMOUNT_IN_HEADER)
    for slot in misplaced_figures(table) if table.source == "model" else ():
        if table.contents[slot].is_money:
            return about(slot, WRONG_COLUMN)
    if table.money_count and (labels := labels_left_out(table)):
        return doubt(NO_LABELS.format(labels[0].text[:MAX_QUOTE_LENGTH]), table.box)
    for rival in _close_rivals(table, rivals):
        if moved := _moved_figure(table, rival):
            return about(*moved)
    is_unclear = table.score < MIN_CLEAR_SCORE and table.money_count >= MIN_AMOUNTS
    return doubt(UNCLEAR_GRID, table.box) if is_unclear else None


def _close_rivals(table: Candidate, rivals: Rivals) -> Iterator[Candidate]:
    """Yields the other grids of the same table that score nearly as well, best first."""
    return takewhile(lambda rival: _odds(rival) > MIN_RIVAL_ODDS * _odds(table), rivals(table, MIN_RIVAL_OVERLAP))


def _odds(table: Candidate) -> float:
    return table.score / max(1 - table.score, 1e-9)


def _amounts(table: Candidate, slot: Slot) -> list[TextChunk]:
    """Returns a cell's amounts, but for those struck out or that qualify another, as a margin or a range's end does."""
    chunks = (chunk for line in table.contents[slot].lines for chunk in line.chunks if chunk.is_amount)
    kept = [chunk for chunk in chunks if not chunk.words[-1].style.struck]
    return kept[:1] + [chunk for chunk in kept[1:] if chunk.text[0] not in "([±" and not chunk.text.startswith("- ")]


def _crowded_cell(table: Candidate) -> Slot | None:
    """Returns the first cell of the body with several amounts, of which one has a separator."""
    for slot in sorted(table.cells):
        amounts = _amounts(table, slot) if slot.row >= table.header_rows else []
        if len(amounts) > 1 and any("." in chunk.text or "," in chunk.text for chunk in amounts):
            return slot
    return None


def _heading_with_money(table: Candidate) -> Slot | None:
    header = sorted(table.header_slots)
    return next((slot for slot in header if any(is_money(chunk.text) for chunk in _amounts(table, slot))), None)


def _moved_figure(table: Candidate, rival: Candidate) -> tuple[Slot, str] | None:
    """Returns the first figure that a rival gives another meaning, and the message that says which."""
    labels, headings = _labels_and_headings(table)
    rival_labels, rival_headings = _labels_and_headings(rival)
    common = table.places.keys() & rival.places.keys()

    def differ(ours: set[Word], theirs: set[Word]) -> bool:
        ours, theirs = ours & common, theirs & common
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    for slot in sorted(table.cells):
        other = rival.places.get(table.cells[slot][-1])
        if other is None or slot.row < table.header_rows or table.contents[slot].type != "number":
            continue
        if other.row < rival.header_rows:
            return slot, UNCLEAR_HEADER
        if differ(labels[slot.row], rival_labels[other.row]):
            return slot, UNCLEAR_ROW
        if differ(headings[slot.col], rival_headings[other.col]):
            return slot, UNCLEAR_COLUMN
    return None


def _labels_and_headings(table: Candidate) -> tuple[dict[int, set[Word]], dict[int, set[Word]]]:
    """Returns the words of each row's labels, and those of each column's headings."""
    labels: dict[int, set[Word]] = defaultdict(set)
    headings: dict[int, set[Word]] = defaultdict(set)
    for slot, words in table.cells.items():
        for row, col in slot.places:
            if row < table.header_rows:
                headings[col].update(words)
            elif table.contents[slot].type != "number":
                labels[row].update(words)
    return labels, headings


def loose_amount_doubts(
    chosen: Sequence[Candidate], page: PageIndex, read: Container[Word], number: int
) -> Iterator[Doubt]:
    """Yields a doubt for each column of sums of money that were `read` and are in no table or picture."""

    def is_loose(chunk: TextChunk) -> bool:
        is_in_table = any(chunk.words[0] in table.places for table in chosen)
        return not is_in_table and not any(box.contains_centre(chunk.box) for box in page.pictures)

    money = (chunk for chunk in page.chunks if chunk.is_amount and is_money(chunk.text))
    for column in _in_columns([chunk for chunk in money if chunk.words[-1] in read and is_loose(chunk)]):
        if len(column) >= MIN_AMOUNTS:
            bbox = outline(bounding_box(chunk.box for chunk in column), page.rendered.frame)
            yield Doubt(kind="structure", detail=NO_TABLE.format(column[0].text), page=number, bbox=bbox)


def _in_columns(chunks: Sequence[TextChunk]) -> list[list[TextChunk]]:
    """Groups chunks, given from the top, that stand one under another."""
    columns: list[list[TextChunk]] = []
    for chunk in chunks:
        for column in reversed(columns[-MAX_OPEN_COLUMNS:]):
            if _is_next(column[-1], chunk):
                column.append(chunk)
                break
        else:
            columns.append([chunk])
    return columns


def _is_next(above: TextChunk, chunk: TextChunk) -> bool:
    is_aligned = min(abs(above.box.x1 - chunk.box.x1), abs(above.box.x0 - chunk.box.x0)) < chunk.size / 2
    return is_aligned and chunk.middle - above.middle < MAX_ROW_GAP * chunk.size
