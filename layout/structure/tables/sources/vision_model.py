"""Proposes the grids of a vision model's answers, over the page's words that their cells were matched to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from layout.answers.matching.readings import Passage
from layout.page.grids import Slot
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.headings import with_likely_headers
from layout.structure.tables.lanes import Lanes
from layout.structure.tables.misplaced import move_misplaced_back
from layout.structure.tables.page_index import PageIndex


def from_vision_model(passages: Sequence[Passage], lanes: Lanes) -> Iterator[Candidate]:
    """Yields the model's tables. One that took several answers is yielded whole, and as pieces that are not trusted."""
    for pieces in _pieces_by_table(passages, lanes):
        if len(pieces) > 1:
            yield from map(_with_figures_in_place, pieces)
        if len({piece.column_count for piece in pieces}) == 1:
            yield _with_figures_in_place(replace(_stacked(pieces), is_trusted=True))


def _with_figures_in_place(table: Candidate) -> Candidate:
    """Moves misplaced figures back to their columns. A grid that needed this is no longer trusted."""
    cells = move_misplaced_back(table)
    return table if cells.keys() == table.cells.keys() else replace(table, cells=cells, is_trusted=False)


def _pieces_by_table(passages: Sequence[Passage], lanes: Lanes) -> list[list[Candidate]]:
    """Returns, for each table, the grids that the answers gave for it, from the top."""
    grids = [(grid, passage.answer) for passage in passages if (grid := _grid(passage, lanes.page))]
    runs: list[list[tuple[Candidate, int]]] = []
    for grid, answer in sorted(grids, key=lambda pair: pair[0].box.y0):
        for run in runs:
            last, last_answer = run[-1]
            if last_answer != answer and _continues(last, grid, lanes):
                run.append((grid, answer))
                break
        else:
            runs.append([(grid, answer)])
    return [[grid for grid, _ in run] for run in runs]


def _continues(upper: Candidate, lower: Candidate, lanes: Lanes) -> bool:
    """Returns whether `lower` follows `upper` with nothing between, and with no header of its own."""
    page, between = lanes.page, upper.box.between(upper.box.y1, lower.box.y0)
    is_next = upper.box.x_overlap(lower.box) > 0 and between.height > -page.glyph and not page.words_in(between)
    return is_next and not next(with_likely_headers(lower.with_header_rows(0), lanes)).header_rows


def _stacked(pieces: Sequence[Candidate]) -> Candidate:
    cells = dict(pieces[0].cells)
    for piece in pieces[1:]:
        shift = max(slot.row + slot.row_span for slot in cells)
        cells |= {slot._replace(row=slot.row + shift): words for slot, words in piece.cells.items()}
    return replace(pieces[0], cells=cells)


def _grid(passage: Passage, page: PageIndex) -> Candidate | None:
    """Returns the table that one answer wrote, if any of its words are on the page."""
    height = max(fragment.entry.row for fragment in passage.fragments) + 1
    known = set(page.words)
    cells: Cells = {}
    for fragment in passage.fragments:
        entry = fragment.entry
        if words := [word for word in (*fragment.words, *fragment.marks) if word in known]:
            cells[Slot(entry.row, entry.col, min(entry.row_span, height - entry.row), entry.col_span)] = words
    if not cells:
        return None
    cells = _with_words_left_out(Candidate(page, "model", cells), page)
    return Candidate(page, "model", cells, header_rows=_marked_header_rows(passage, height))


def _with_words_left_out(table: Candidate, page: PageIndex) -> Cells:
    """Returns a table's cells, with each other word in its box added to the row and column that it stands in."""
    boxes = table.boxes
    plain = [slot for slot in boxes if slot.row_span == slot.col_span == 1]
    if not plain:
        return table.cells
    owners = {place: slot for slot in table.cells for place in slot.places}
    cells = {slot: list(words) for slot, words in table.cells.items()}
    for word in page.words_in(table.box):
        if word in table.places:
            continue
        beside = max(plain, key=lambda slot: boxes[slot].y_overlap(word.box))
        over = max(plain, key=lambda slot: boxes[slot].x_overlap(word.box))
        if boxes[beside].y_overlap(word.box) > 0:
            place = beside.row, over.col
            cells.setdefault(owners.get(place, Slot(*place)), []).append(word)
    return cells


def _marked_header_rows(passage: Passage, height: int) -> int:
    """Returns how many rows at the top have most of their texts marked as headings, or 0 if all rows have."""
    texts = Counter(entry.row for entry in passage.entries if entry.text)
    headings = Counter(entry.row for entry in passage.entries if entry.text and entry.header)
    return next((row for row in range(height) if 2 * headings[row] <= texts[row]), 0)
