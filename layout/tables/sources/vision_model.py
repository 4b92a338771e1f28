"""The grid of a vision model's answer, over the words that its cells were tied to."""

from collections.abc import Iterator

from layout.matching.readings import Passage
from layout.page.grids import Slot
from layout.tables.candidate import Candidate, Cells, Page


def from_vision_model(passage: Passage, page: Page) -> Iterator[Candidate]:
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
