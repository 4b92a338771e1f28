"""Rejoining a row that a page break cuts in two. A title, a balance or a row with blanks stays a row."""

from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from layout.boxes import Box
from layout.page.rendered import Word
from layout.page.spelling import CONJUNCTIONS, HYPHENS, join_words
from layout.result import Cell, Check, Table
from layout.semantics.arithmetic.roles import COMPUTED_ROLES, row_role
from layout.storage.packed import spliced
from layout.structure.stitch.columns import SAMPLE_ROWS, is_figure
from layout.structure.stitch.margins import CONTINUED
from layout.text.edits import moved_phrases

MIN_WRAPPED_WORDS = 3  # in a line that wraps
MAX_LABEL_WORDS = 5  # of a total or a balance
MIN_MULTILINE_ROW = 1.35  # times the lowest of its column: a ruled cell of several lines
MIN_MULTILINE_TEXT = 1.9  # the same for a text, whose height also varies with its letters
LETTER_WIDTH = 0.27  # of the height of a ruled row of one line: the width of a letter
MAX_LINE_SHARE = 0.85  # of the way to the next column's text, which a line does not reach
MAX_LINE_GAP = 0.7  # of a line's height: lines that are further apart are not of one cell
_WORST_FIRST: list[Check] = ["disputed", "unchecked", "corrected", "confirmed"]

Row = list[Cell]


def rejoin_cut_row(upper: Table, body: dict[int, Row], is_known: bool) -> dict[int, int]:
    """Moves the rest of a cut row from the top of `body` into `upper`. Returns the row that each piece went to.

    With `is_known`, the file itself says that the first row of `body` is such a rest.
    """
    above = _last_rows(upper)
    if is_known and above and body:
        number, rest = next(iter(body.items()))
        if [(cell.col, cell.row_span) for cell in rest] == [(cell.col, 1) for cell in above[-1]]:
            _replace_row(upper, list(map(_join_cells, above[-1], rest)), above)
            return {number: above[-1][0].row}
    head = next((row for row in reversed(above) if not _is_carried(row)), None)
    below = [(n, row) for n, row in body.items() if not _is_carried(row)][:SAMPLE_ROWS]
    if not head or not below or len(head) < upper.n_cols:
        return {}
    is_adjacent = head is above[-1] and below[0][0] == next(iter(body))
    pieces, pattern = _possible_rest(head, above, below)
    folded = dict[int, int]()
    for number, rest in pieces:
        is_complete = len(rest) == upper.n_cols and all(cell.row_span == 1 for cell in head + rest)
        if not is_complete or (pattern.amounts(rest) and not is_adjacent) or not _is_cut(head, rest, pattern):
            break
        head = list(map(_join_cells, head, rest))
        folded[number] = head[0].row
    if folded:
        _replace_row(upper, head, above)
    return folded


def _possible_rest(
    head: Row, above: list[Row], below: list[tuple[int, Row]]
) -> tuple[list[tuple[int, Row]], "_RowPattern"]:
    """Returns the rows that may be the rest of `head`, and the pattern of the others."""
    pieces = below[:1] + [second for _, second in takewhile(_is_next_line, pairwise(below))]
    others = [row for row in above if row is not head] + [row for _, row in below[len(pieces) :]]
    return pieces, _RowPattern(others)


def _replace_row(upper: Table, head: Row, above: list[Row]) -> None:
    """Puts `head` in place of the row with its number, which is among the table's last rows, `above`."""
    start = len(upper.cells) - sum(len(row) for row in above if row[0].row >= head[0].row)
    upper.cells = spliced(upper.cells, slice(start, start + len(head)), head)
    upper.rows[head[0].row] = [cell.text for cell in head]


class _RowPattern:
    """What the rows on both sides of the break are like."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = [row for row in rows if _filled(row) and not _is_summing(row)]
        self.columns: dict[int, list[Cell]] = {}
        for cell in (cell for row in self.rows for cell in row if cell.text and cell.col_span == 1):
            self.columns.setdefault(cell.col, []).append(cell)
        self.figures = {
            col for col, cells in self.columns.items() if 2 * sum(is_figure(c.text) for c in cells) > len(cells)
        }

    def amounts(self, row: Row) -> set[int]:
        """Returns the row's filled columns of figures, less a key or a date that comes before any text."""
        first_text = min(self.columns.keys() - self.figures, default=0)
        return {col for col in _filled(row) & self.figures if col > first_text}

    def has_like(self, row: Row) -> bool:
        """Returns whether another row is the same in having a key, and in having amounts."""
        return any(self._shape(other) == self._shape(row) for other in self.rows)

    def _shape(self, row: Row) -> tuple[bool, bool]:
        return 0 in _filled(row), bool(self.amounts(row))

    def reads_on(self, start: Cell, end: Cell) -> bool:
        """Returns whether the wording shows that two texts are one."""
        words, others = start.text.split(), self.columns.get(start.col, [])
        if words[-1][-1] in HYPHENS and words[-1][-2:-1].isalpha():
            return True
        is_open = words[-1] in CONJUNCTIONS or words[-1][-1] in ",&" or start.text.count("(") > start.text.count(")")
        is_lower = _is_lower(end.text) and 2 * sum(_is_lower(cell.text) for cell in others) <= len(others)
        return is_open or (is_lower and len(words) >= MIN_WRAPPED_WORDS)

    def may_wrap(self, start: Cell, end: Cell, is_ruled: bool) -> bool:
        """Returns whether `end` is under `start`, and that line is full or the column's cells have several lines."""
        others = [Box(*cell.bbox) for cell in self.columns.get(start.col, []) if cell.bbox]
        if not (start.bbox and end.bbox and others):
            return False
        upper, lower = Box(*start.bbox), Box(*end.bbox)
        line = min(box.height for box in [*others, upper, lower])
        if not is_ruled and not -line / 2 < lower.x0 - upper.x0 < 2 * line:  # a title is set out, or centred
            return False
        if any(
            box.height > (MIN_MULTILINE_ROW if is_ruled else MIN_MULTILINE_TEXT) * line
            for box in [*others, upper, lower]
        ):
            return True
        letter = LETTER_WIDTH * line if is_ruled else upper.width / len(start.text)
        room = upper.width if is_ruled else MAX_LINE_SHARE * self._room(upper, start.col)
        return (
            len(start.text.split()) >= MIN_WRAPPED_WORDS and letter * len(f"{start.text} {end.text.split()[0]} ") > room
        )

    def _room(self, text: Box, col: int) -> float:
        """Returns the width from a text's start to the next column, or to the end of the last one's longest text."""
        starts = [cell.bbox[0] for n, cells in self.columns.items() if n > col for cell in cells if cell.bbox]
        return min(starts, default=max(cell.bbox[2] for cell in self.columns[col] if cell.bbox)) - text.x0


def _is_cut(head: Row, rest: Row, pattern: _RowPattern) -> bool:
    """Returns whether the two are one row: the wording runs on, or each lacks what the other rows have."""
    ours, theirs = _filled(head), _filled(rest)
    pairs = [(head[col], rest[col]) for col in ours & theirs]
    if not (ours and theirs and pattern.rows) or ours & theirs & pattern.figures or _is_summing(rest):
        return False
    if any(cell.text.endswith(":") for pair in pairs for cell in pair):
        return False
    reads_on = {start.col for start, end in pairs if pattern.reads_on(start, end)}
    if 0 in theirs and 0 not in reads_on:
        return False
    if pattern.amounts(rest):
        return not pattern.amounts(head) and (bool(reads_on) or _are_halves(head, rest, pattern))
    return theirs <= ours and _wraps(head, rest, reads_on, pattern)


def _are_halves(head: Row, rest: Row, pattern: _RowPattern) -> bool:
    lacks_key = 0 in _filled(head) and not pattern.has_like(rest)
    return not pattern.has_like(head) and (lacks_key or _filled(rest) <= pattern.figures)


def _wraps(head: Row, rest: Row, reads_on: set[int], pattern: _RowPattern) -> bool:
    """Returns whether each text of `rest` continues the one over it. In the columns `reads_on` the wording shows it."""
    theirs = _filled(rest)
    pairs = [(head[col], rest[col]) for col in theirs]
    is_ruled = any(cell.source == "ruling" for cell in rest)
    wraps = {start.col for start, end in pairs if pattern.may_wrap(start, end, is_ruled)}
    return theirs <= reads_on or (0 not in theirs and not pattern.has_like(rest) and theirs <= reads_on | wraps)


def _last_rows(table: Table) -> list[Row]:
    first = max(table.header_rows, table.n_rows - SAMPLE_ROWS)
    cells = (cell for cell in table.cells[-SAMPLE_ROWS * table.n_cols :] if cell.row >= first)
    return [list(row) for _, row in groupby(cells, lambda cell: cell.row)]


def _filled(row: Row) -> set[int]:
    return {cell.col for cell in row if cell.text}


def _label(row: Row) -> str:
    return " ".join(cell.text for cell in row if cell.text and not is_figure(cell.text))


def _is_lower(text: str) -> bool:
    return text.lstrip("(").partition(" ")[0].islower() and text.lstrip("(")[:1].isalpha()


def _is_summing(row: Row) -> bool:
    """Returns whether it is a total or a balance. In lower case, such a word is more likely the middle of a text."""
    label = _label(row)
    return bool(CONTINUED.search(label)) or (_role(row) in COMPUTED_ROLES and not _is_lower(label))


def _is_carried(row: Row) -> bool:
    """Returns whether it is a balance carried over the break, which may stand between the halves of a row."""
    return _role(row) in ("opening", "closing") and any(is_figure(cell.text) for cell in row)


def _role(row: Row) -> str | None:
    """Returns the role of the row's label. A row with a figure for a key, or with a long text, is a plain item."""
    label = _label(row)
    return None if is_figure(row[0].text) or len(label.split()) > MAX_LABEL_WORDS else row_role(label)


def _is_next_line(pair: tuple[tuple[int, Row], tuple[int, Row]]) -> bool:
    """Returns whether the second row has no key, and is set as close under the first as a line of the same cell."""
    upper, lower = ([Box(*cell.bbox) for cell in row if cell.text and cell.bbox] for _, row in pair)
    if not upper or not lower or any(cell.source == "ruling" or (cell.text and not cell.col) for cell in pair[1][1]):
        return False
    return min(box.y0 for box in lower) - max(box.y1 for box in upper) < MAX_LINE_GAP * min(box.height for box in lower)


def _join_cells(start: Cell, end: Cell) -> Cell:
    """Returns one cell, as sure as its less sure half. It has the box of `start`, unless only `end` is disputed."""
    if not (start.text and end.text):
        return end.model_copy(update={"row": start.row}) if end.text else start
    worse = min(start, end, key=lambda cell: (_WORST_FIRST.index(cell.check), cell.source != "ocr"))
    shown = worse if worse.check == "disputed" else start

    def reading(first: str | None, second: str | None) -> str | None:
        if first is None and second is None:
            return None
        return _join_lines(start.text if first is None else first, end.text if second is None else second)

    return worse.model_copy(
        update={
            "row": start.row,
            "page": shown.page,
            "bbox": shown.bbox,
            "text": (text := _join_lines(start.text, end.text)),
            "phrases": moved_phrases(shown.phrases, shown.text, text),
            "model_text": reading(start.model_text, end.model_text),
            "other_text": reading(start.other_text, end.other_text),
            "confidence": min((cell.confidence for cell in (start, end) if cell.confidence is not None), default=None),
        }
    )


def _join_lines(first: str, second: str) -> str:
    """Joins two texts as the lines of a cell are joined, with a hyphenated word made one."""
    before, _, last = first.rpartition(" ")
    next_word, _, after = second.partition(" ")
    lines = [Word(Box(0, 2 * n, 1, 2 * n + 1), 0, text) for n, text in enumerate((last, next_word))]
    return " ".join(filter(None, (before, join_words(lines).strip(), after)))
