"""From a page's ledger to its part of the result, in the page's own coordinates."""

from layout.boxes import Box, clusters
from layout.matching.ledger import Ledger
from layout.matching.readings import Fragment, joined
from layout.merge.drafts import DraftTable, DraftText
from layout.merge.page import merge
from layout.page.grids import Slot
from layout.page.sheet import Frame, Unit
from layout.result import Attempt, Cell, Check, Element, Page, PageResult, Problem, Region, Status, Table, Unread

LONGEST_TITLE = 160  # characters
TITLE_GAP = 4.0  # glyphs


def report(ledger: Ledger, number: int, attempts: list[Attempt], reason: str) -> PageResult:
    """`reason` is why reading ended, for whatever is still unread."""
    frame, glyph = ledger.sheet.frame, ledger.sheet.glyph
    missing = [word.box for word in ledger.unread]
    misread: list[Box] = []
    elements: list[Element] = []
    tables: list[Table] = []
    drafts = merge(ledger)
    for above, draft in zip([None, *drafts], drafts, strict=False):
        bbox = frame.place(draft.box)
        if isinstance(draft, DraftTable):
            table = _table(draft, f"t{len(tables) + 1}", _title(above, draft, glyph), number, frame, missing)
            tables.append(table)
            elements.append(Element(kind="table", bbox=bbox, table_id=table.id))
        else:
            elements.append(
                Element(kind=draft.kind, bbox=bbox, text=draft.fragment and draft.fragment.text, source="model")
            )
            misread += (
                [reading.box for reading in draft.fragment.readings if reading.doubtful] if draft.fragment else []
            )
    unread = [
        Unread(bbox=frame.place(box.grown(2, 2)), reason=why)
        for boxes, why in ((missing, reason), (misread, "disputed"))
        for box in clusters(boxes, 2 * glyph, glyph)
    ]
    status: Status = "recovered" if any(attempt.round for attempt in attempts) else "clean"
    error = None
    if unread and elements:
        status = "partial"
    elif unread:
        nothing = Problem(code="nothing_read", detail="The model's answers matched none of the page's writing.")
        status, error = "failed", next((a.error for a in reversed(attempts) if a.error), nothing)
    page = Page(
        number=number, width=frame.width, height=frame.height, unit=frame.unit, status=status,
        coverage=round(ledger.coverage, 4), unread=unread, error=error, elements=elements, attempts=attempts,
    )  # fmt: skip
    return PageResult(page=page, tables=tables)


def failed_page(number: int, size: tuple[float, float], unit: Unit, error: Problem) -> PageResult:
    unread = [Unread(bbox=(0, 0, *size), reason=error.code)]
    page = Page(
        number=number, width=size[0], height=size[1], unit=unit, status="failed", coverage=0, unread=unread, error=error
    )
    return PageResult(page=page)


def _title(above: DraftTable | DraftText | None, table: DraftTable, glyph: float) -> str | None:
    if not isinstance(above, DraftText) or not above.fragment or above.kind not in ("heading", "text"):
        return None
    near = above.box.x_overlap(table.box) > 0 and -glyph < table.box.y0 - above.box.y1 < TITLE_GAP * glyph
    text = above.fragment.text
    is_sentence = above.kind == "text" and text.endswith(".") and not text.startswith("Table")
    return text if near and len(text) <= LONGEST_TITLE and any(map(str.isalpha, text)) and not is_sentence else None


def _table(draft: DraftTable, id: str, title: str | None, page: int, frame: Frame, missing: list[Box]) -> Table:
    n_rows = max(slot.row + slot.row_span for slot in draft.cells)
    n_cols = max(slot.col + slot.col_span for slot in draft.cells)
    rows = [[""] * n_cols for _ in range(n_rows)]
    cells = [_cell(draft, slot, page, frame) for slot in sorted(draft.cells)]
    for cell in cells:
        rows[cell.row][cell.col] = cell.text
    return Table(
        id=id,
        regions=[Region(page=page, bbox=frame.place(draft.box))],
        title=title,
        n_rows=n_rows,
        n_cols=n_cols,
        header_rows=_header_rows(draft, rows),
        needs_review=any(map(draft.box.holds, missing)) or any(cell.check == "disputed" for cell in cells),
        rows=rows,
        cells=cells,
    )


def _cell(draft: DraftTable, slot: Slot, page: int, frame: Frame) -> Cell:
    fragment = joined(draft.cells[slot]) if draft.cells[slot] else None
    box = draft.grid.box_of(slot) if draft.grid else fragment and fragment.box
    return Cell(
        **slot._asdict(),
        text=fragment.text if fragment else "",
        page=page,
        bbox=box and frame.place(box),
        source="ruling" if draft.grid and not fragment else "model",
        check=_check(fragment) if fragment else "unchecked",
    )


def _check(fragment: Fragment) -> Check:
    if any(reading.doubtful for reading in fragment.readings):
        return "disputed"
    seen = "".join(word.text for word in fragment.words)
    return "confirmed" if seen and seen == "".join(fragment.text.split()) else "unchecked"


def _header_rows(draft: DraftTable, rows: list[list[str]]) -> int:
    """The rows that the model marked, or else a first row of words with any that it spans."""
    for count in range(len(rows)):
        marks = [f.entry.header for slot, fragments in draft.cells.items() if slot.row == count for f in fragments]
        if 2 * sum(marks) <= len(marks):
            break
    labels = [text for text in rows[0] if text]
    if count or len(labels) < 2 or not all(any(map(str.isalpha, text)) for text in labels):
        return count
    return min(len(rows) - 1, max(slot.row_span for slot in draft.cells if slot.row == 0)) or 1
