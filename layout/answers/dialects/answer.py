"""A model's answer, built up from events, before any of it is matched to the page."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from layout.answers.dialects.events import CellStart, Close, Event, HeaderEnd, Open, RowEnd, Text
from layout.answers.dialects.tidying import tidy
from layout.boxes import Box
from layout.result import ElementKind


@dataclass
class AnswerEntry:
    """A table's cell, or all the text of any other element."""

    raw: str = ""
    row: int = 0
    col: int = 0
    row_span: int = 1
    col_span: int = 1
    header: bool = False
    is_markdown: bool = False  # true of what a model wrote, and not of the page's own words

    @cached_property
    def text(self) -> str:
        """Returns `raw` without leaders or Markdown. It is computed once, so read it only when the answer has ended."""
        return tidy(self.raw, self.is_markdown)


@dataclass
class AnswerBlock:
    kind: ElementKind
    box: Box | None
    entries: list[AnswerEntry] = field(default_factory=list)
    closed: bool = False


class Answer:
    def __init__(self) -> None:
        self.blocks: list[AnswerBlock] = []
        self._columns: dict[int, tuple[AnswerEntry, int]] = {}  # each one's latest cell, and that cell's last row
        self._row = self._col = 0
        self._ends_in_text = False

    @property
    def unfinished(self) -> AnswerBlock | None:
        """Returns the last element if it never ended, which is where an answer that was cut off failed."""
        return self.blocks[-1] if self.blocks and not self.blocks[-1].closed else None

    def add(self, event: Event) -> None:
        block, self._ends_in_text = self.unfinished, isinstance(event, Text)
        match event:
            case Open():
                self._open(event.kind, event.box)
            case Close() if block:
                block.closed = True
            case Text() if block or event.text.strip():
                block = block or self._open("text", None)
                if block.entries:
                    block.entries[-1].raw += event.text
            case CellStart():
                self._add_cell(block if block and block.kind == "table" else self._open("table", None), event)
            case RowEnd() if self._col:
                self._row, self._col = self._row + 1, 0
            case HeaderEnd() if block:
                for entry in block.entries:
                    entry.header = True

    def drop_partial_word(self) -> None:
        """Drops the last word of an answer that was cut off, since half an amount looks like a complete one."""
        if (block := self.unfinished) and block.entries and self._ends_in_text:
            block.entries[-1].raw = re.sub(r"(?<!\S)\S{1,40}\Z", "", block.entries[-1].raw)

    def _open(self, kind: ElementKind, box: Box | None) -> AnswerBlock:
        self.add(Close())
        self.blocks.append(AnswerBlock(kind, box, [] if kind == "table" else [AnswerEntry(is_markdown=True)]))
        self._columns, self._row, self._col = {}, 0, 0
        return self.blocks[-1]

    def _add_cell(self, table: AnswerBlock, cell: CellStart) -> None:
        while self._at(self._row, self._col):
            self._col += 1
        row, col = self._row, self._col
        self._col += cell.col_span
        neighbour = self._at(row, col - 1) if cell.join == "left" else self._at(row - 1, col)
        if cell.join and neighbour:
            if cell.join == "left" and neighbour.row == row:
                neighbour.col_span += 1
            elif cell.join == "up" and neighbour.col == col:
                neighbour.row_span += 1
            self._columns[col] = neighbour, row
            return
        entry = AnswerEntry("", row, col, cell.row_span, cell.col_span, cell.header, is_markdown=True)
        table.entries.append(entry)
        self._columns.update(dict.fromkeys(range(col, col + cell.col_span), (entry, row + cell.row_span - 1)))

    def _at(self, row: int, col: int) -> AnswerEntry | None:
        entry, last = self._columns.get(col, (None, -1))
        return entry if last >= row else None
