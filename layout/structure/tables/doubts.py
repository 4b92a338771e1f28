"""Says where to look, and for what, in a table of low confidence or among amounts that are in no table."""

from collections.abc import Container, Iterator, Mapping, Sequence

from layout.boxes import Box, bounding_box
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.lines import TextChunk
from layout.page.rendered import Word
from layout.result import Doubt
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.comparison import Change
from layout.structure.tables.confidence import crowded_cell, disputes, heading_with_money
from layout.structure.tables.features.surroundings import labels_left_out
from layout.structure.tables.misplaced import misplaced_figures
from layout.structure.tables.page_index import PageIndex
from layout.text.money import is_money

MIN_CONFIDENCE = 0.5  # a table under this is doubted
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
UNCLEAR: dict[Change, str] = {
    "missing": "It is unclear whether {} is part of this table. Check on the page where the table begins and ends.",
    "cell": "It is unclear whether {} is a cell by itself. Check on the page where its row and its column end.",
    "header": "It is unclear whether {} is data or part of the header. Check on the page where the header ends.",
    "row": "It is unclear which row {} belongs to. Find its label on the page, and move it if the row is wrong.",
    "column": "It is unclear which heading {} is under. Find its heading on the page, and correct it if that differs.",
}
UNCLEAR_GRID = "The rows and columns of this table are unclear. Check each figure's row and column on the page."
NO_TABLE = "{} and the figures under it are in no table. Check on the page whether they belong in one."


def outline(box: Box, frame: Frame) -> Box:
    """Returns a box a little larger than `box`, in the page's own coordinates, for a reviewer to look at."""
    return frame.place(box.grown(PADDING, PADDING))


def structure_doubt(table: Candidate, rivals: Sequence[Candidate], number: int, places: Mapping[Word, Slot]) -> Doubt:
    """Returns the likeliest fault of a table on page `number`. `places` has each word's cell in the result."""

    def doubt(detail: str, box: Box, place: Slot | None = None) -> Doubt:
        (row, col), bbox = place[:2] if place else (None, None), outline(box, table.page.rendered.frame)
        return Doubt(kind="structure", detail=detail, page=number, bbox=bbox, row=row, col=col)

    def about(slot: Slot, message: str, holder: Candidate = table) -> Doubt:
        cell = holder.contents[slot]
        return doubt(message.format(cell.text[:MAX_QUOTE_LENGTH]), cell.box, places.get(cell.words[0]))

    if slot := crowded_cell(table):
        return about(slot, CROWDED_CELL)
    if slot := heading_with_money(table):
        return about(slot, AMOUNT_IN_HEADER)
    for slot in misplaced_figures(table) if table.source == "model" else ():
        return about(slot, WRONG_COLUMN)
    if table.money_count and (labels := labels_left_out(table)):
        return doubt(NO_LABELS.format(labels[0].text[:MAX_QUOTE_LENGTH]), table.box)
    for dispute in disputes(table, rivals):
        return about(dispute.slot, UNCLEAR[dispute.change], dispute.holder)
    return doubt(UNCLEAR_GRID, table.box)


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
