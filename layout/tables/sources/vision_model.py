"""The grid of a vision model's answer, over the words that its cells were tied to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from layout.matching.readings import Passage
from layout.page.grids import Slot
from layout.tables.candidate import Candidate, Cells, Page
from layout.tables.header import header_rows


def from_vision_model(passages: Sequence[Passage], page: Page) -> Iterator[Candidate]:
    """A table that took several answers is offered whole, and its pieces have no more weight than any other grid."""
    tables = sorted(((table, one.answer) for one in passages for table in _grid(one, page)), key=lambda pair: pair[0].box.y0)
    runs: list[list[tuple[Candidate, int]]] = []
    for table, answer in tables:
        run = next((run for run in runs if run[-1][1] != answer and _goes_on(run[-1][0], table, page)), None)
        if run:
            run.append((table, answer))
        else:
            runs.append([(table, answer)])
    for pieces in ([table for table, _ in run] for run in runs):
        yield from pieces if len(pieces) > 1 else ()
        if len({table.width for table in pieces}) == 1:
            yield replace(_stacked(pieces), is_vouched_for=True)


def _goes_on(upper: Candidate, lower: Candidate, page: Page) -> bool:
    """Whether it follows with nothing between, and with no header of its own."""
    between = upper.box._replace(y0=upper.box.y1, y1=lower.box.y0)
    is_next = upper.box.x_overlap(lower.box) > 0 and between.height > -page.glyph and not page.words_in(between)
    return is_next and not header_rows(replace(lower, marked_header=0), page)


def _stacked(pieces: Sequence[Candidate]) -> Candidate:
    cells = dict(pieces[0].cells)
    for piece in pieces[1:]:
        shift = max(slot.row + slot.row_span for slot in cells)
        cells |= {slot._replace(row=slot.row + shift): words for slot, words in piece.cells.items()}
    return replace(pieces[0], cells=cells)


def _grid(passage: Passage, page: Page) -> Iterator[Candidate]:
    """Words in its box that the answer left out go to the cell whose row and column they stand in."""
    last, cells, known = max(fragment.entry.row for fragment in passage.fragments), Cells(), set(page.words)
    for fragment in passage.fragments:
        entry = fragment.entry
        if words := [word for word in (*fragment.words, *fragment.marks) if word in known]:
            cells[Slot(entry.row, entry.col, min(entry.row_span, last + 1 - entry.row), entry.col_span)] = words
    if not cells:
        return
    said = Candidate("model", cells)
    plain = [(slot, box) for slot, box in said.boxes.items() if slot.row_span == slot.col_span == 1]
    owners = {place: slot for slot in cells for place in slot.places}
    cells = {slot: list(words) for slot, words in cells.items()}
    for word in (word for word in page.words_in(said.box) if word not in said.places and plain):
        row = max(plain, key=lambda one: one[1].y_overlap(word.box))
        col = max(plain, key=lambda one: one[1].x_overlap(word.box))
        if row[1].y_overlap(word.box) > 0:
            place = row[0].row, col[0].col
            cells.setdefault(owners.get(place, Slot(*place)), []).append(word)
    marks = [(entry.row, entry.header) for entry in passage.entries if entry.text]
    head = next((row for row in range(last + 1) if 2 * sum(h for r, h in marks if r == row) <= sum(r == row for r, _ in marks)), 0)
    yield Candidate("model", cells, marked_header=head)
