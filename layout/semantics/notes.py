"""What a person should check in a result: its disputed cells and its doubts, each tied to what it is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from layout.result import BBox, Cell, Element, Page, Result, Table
from layout.storage.packed import disputed

DISPUTED = "disputed"  # the kind of a disputed cell's note
QUOTED = 50  # characters of a passage, to find it by


@dataclass(frozen=True)
class Note:
    """It is about a cell, a whole table, the passages that its box meets, or else only a place on the page."""

    kind: str
    detail: str
    page: Page
    bbox: BBox | None
    table: Table | None = None
    cell: Cell | None = None
    passages: tuple[Element, ...] = ()

    @property
    def where(self) -> str:
        if self.table:
            cell = f", row {self.cell.row + 1}, column {self.cell.col + 1}" if self.cell else ""
            return f"Table {self.table.id}{cell}"
        if self.passages:
            text = " ".join((self.passages[0].text or "").split())
            return f"In “{text[:QUOTED]}{'…' * (len(text) > QUOTED)}”"
        return f"At {corners(self.bbox or ())}, in {self.page.unit} from the top left"

    def __str__(self) -> str:
        return f"{self.where}: {self.detail}"


class Notes:
    """A result's notes, by page and by the cell, table or element that they are about."""

    def __init__(self, result: Result) -> None:
        self._on: dict[int, list[Note]] = defaultdict(list)
        self._of: dict[int, list[Note]] = defaultdict(list)  # by identity, as the models cannot be hashed
        self._at: dict[tuple[str, int, int], list[Note]] = defaultdict(list)
        pages = {page.number: page for page in result.pages}
        for note in (*_disputes(result, pages), *_doubts(result, pages)):
            self._on[note.page.number].append(note)
            if note.table and note.cell:
                self._at[note.table.id, note.cell.row, note.cell.col].append(note)
            for part in note.passages or filter(None, [note.cell or note.table]):
                self._of[id(part)].append(note)

    def on(self, page: Page) -> list[Note]:
        """From the top down."""
        return sorted(self._on.get(page.number, []), key=lambda note: note.bbox[1] if note.bbox else page.height)

    def at(self, table: Table, cell: Cell) -> list[Note]:
        """A cell's, by its place, since a packed cell is a new object each time."""
        return self._at.get((table.id, cell.row, cell.col), [])

    def of(self, part: Cell | Table | Element) -> list[Note]:
        """A table's are those about the whole of it, and not its cells'."""
        return self._of.get(id(part), [])


def details(notes: Iterable[Note]) -> str:
    return "\n".join(note.detail for note in notes)


def second_reading(cell: Cell) -> str:
    """What a disputed cell could say instead, as a sentence, or nothing if that is not known."""
    if cell.other_text is None:
        return ""
    return f"The other reading is “{cell.other_text}”." if cell.other_text else "The other reading is blank."


def _disputes(result: Result, pages: dict[int, Page]) -> Iterator[Note]:
    for table in result.tables:
        for cell in disputed(table.cells):
            sentences = "A second reading of the page differs from this.", second_reading(cell), "Check it."
            yield Note(DISPUTED, " ".join(filter(None, sentences)), pages[cell.page], cell.bbox, table, cell)


def _doubts(result: Result, pages: dict[int, Page]) -> Iterator[Note]:
    doubted = {doubt.table_id for doubt in result.doubts}
    places = {(doubt.table_id, doubt.row, doubt.col) for doubt in result.doubts}
    tables: dict[str | None, Table] = {table.id: table for table in result.tables if table.id in doubted}
    cells: dict[tuple[str | None, int | None, int | None], Cell] = {
        (table.id, cell.row + down, cell.col + across): cell
        for table in tables.values()
        for cell in table.cells
        for down in range(cell.row_span)
        for across in range(cell.col_span)
        if (table.id, cell.row + down, cell.col + across) in places
    }
    for doubt in result.doubts:
        page, table = pages[doubt.page], tables.get(doubt.table_id)
        cell = cells.get((doubt.table_id, doubt.row, doubt.col))
        passages = () if table or doubt.kind == "layout" else _passages(page, doubt.bbox)
        yield Note(doubt.kind, doubt.detail, page, doubt.bbox, table, cell, passages)


def _passages(page: Page, bbox: BBox) -> tuple[Element, ...]:
    """The one that a word's box is in, or those that are in a larger box."""
    from layout.boxes import Box  # it brings NumPy, which a refusal should not wait for

    box = Box(*bbox)
    texts = ((element, Box(*element.bbox)) for element in page.elements if element.text)
    return tuple(element for element, own in texts if own.holds(box) or box.holds(own))


def corners(bbox: Iterable[float]) -> str:
    """Returns a box as a message gives it."""
    return f"({', '.join(f'{side:.0f}' for side in bbox)})"
