"""The document in pieces for a search index: cut at headings and paragraphs, and a long table between its rows."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from layout.boxes import Box, hull
from layout.exports.choices import USUAL, Choices
from layout.exports.markdown import block_text, indented, table_lines
from layout.result import Region, Result, Status, Table
from layout.semantics.notes import Notes
from layout.structure.text_flow import Block, blocks

BETWEEN = "\n\n"
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|(?<=\n)")


class Chunk(BaseModel):
    text: str = Field(description="Markdown.")
    headings: list[str] = Field(description="Those that it stands under, from the outermost.")
    pages: list[int]
    boxes: list[Region]
    table_id: str | None = None
    needs_review: bool = Field(False, description="Whether it has a doubt, or is on a page that is not whole.")
    status: Status = Field("clean", description="The document's, since a page that was not read has no chunk.")


class _Piece(NamedTuple):
    text: str
    boxes: list[Region]
    is_doubted: bool = False
    is_heading: bool = False


def to_chunks(result: Result, choices: Choices = USUAL) -> Iterator[bytes]:
    for chunk in chunks(result, choices.chunk_chars):
        yield re.sub("[\x85\u2028\u2029]", " ", chunk.model_dump_json()).encode() + b"\n"


def chunks(result: Result, most: int) -> Iterator[Chunk]:
    """A heading opens the next chunk. Only headings, or a single row or word, make one longer than `most`."""
    notes, draft = Notes(result), _Draft(result)
    for indent, block in indented(one for one in blocks(result, furniture=False) if one.table or one.first.text):
        yield from draft.begin(block)
        room = most if draft.has_body else max(most // 2, most - _length(draft.pieces))
        for piece in (
            _table_pieces(block.table, notes, room) if block.table else _text_pieces(block, indent, notes, room)
        ):
            if draft.has_body and _length(draft.pieces) + len(piece.text) > most:
                yield from draft.flushed()
            draft.add(piece)
            if block.table:
                yield from draft.flushed(block.table.id)
    yield from draft.flushed()


class _Draft:
    """The chunk that is being filled, and the headings that it stands under."""

    def __init__(self, result: Result) -> None:
        self.pieces: list[_Piece] = []
        self._path: list[tuple[int, str]] = []
        self._status, self._torn = result.status, {page.number for page in result.pages if page.unread}

    @property
    def has_body(self) -> bool:
        return not all(piece.is_heading for piece in self.pieces)

    def begin(self, block: Block) -> Iterator[Chunk]:
        """Gives the chunk that `block` puts an end to, if it does."""
        is_heading = block.first.kind == "heading"
        if (is_heading or block.table) and self.has_body:
            yield from self.flushed()
        if is_heading:
            level = block.first.level or 1
            if self._path and self._path[-1][0] >= level:  # the last section had nothing but its heading
                yield from self.flushed()
            self._path = [*(one for one in self._path if one[0] < level), (level, block.first.text or "")]

    def add(self, piece: _Piece) -> None:
        """A nested item that opens a chunk loses its indent, which Markdown would take for code."""
        self.pieces.append(piece if self.has_body else piece._replace(text=piece.text.lstrip(" ")))

    def flushed(self, table_id: str | None = None) -> Iterator[Chunk]:
        if self.pieces:
            chunk = _chunk(self.pieces, [title for _, title in self._path], table_id, self._torn)
            yield chunk.model_copy(update={"status": self._status})
        self.pieces.clear()


def _length(pieces: Sequence[_Piece]) -> int:
    return sum(len(piece.text) + len(BETWEEN) for piece in pieces)


def _chunk(pieces: Sequence[_Piece], headings: list[str], table_id: str | None, torn: set[int]) -> Chunk:
    boxes = list({(box.page, box.bbox): box for piece in pieces for box in piece.boxes}.values())
    pages, text = sorted({box.page for box in boxes}), BETWEEN.join(piece.text for piece in pieces)
    needs_review = any(piece.is_doubted for piece in pieces) or not torn.isdisjoint(pages)
    return Chunk(text=text, headings=headings, pages=pages, boxes=boxes, table_id=table_id, needs_review=needs_review)


def _text_pieces(block: Block, indent: str, notes: Notes, most: int) -> Iterator[_Piece]:
    """A paragraph that is too long is cut between sentences, or failing that between words."""
    boxes = [Region(page=page.number, bbox=element.bbox) for page, element in block.parts]
    is_doubted, text = any(notes.of(element) for _, element in block.parts), block_text(block, notes)
    parts = [indent + text]
    if len(text) > most and block.first.kind == "code":
        parts = _fenced_parts(text, most)
    elif len(parts[0]) > most:
        sentences = [part for one in _SENTENCE_END.split(text) for part in _wrapped(one, most)]
        runs = _runs([len(sentence) + 1 for sentence in sentences], most + 1)
        parts = [" ".join(sentences[n] for n in run).replace("\n ", "\n").strip() for run in runs]
    return (_Piece(part, boxes, is_doubted, block.first.kind == "heading") for part in parts if part)


def _fenced_parts(text: str, most: int) -> list[str]:
    """A listing cut between its lines. A mark of doubt after its fence stays with the last part."""
    fence, _, rest = text.partition("\n")
    code, _, mark = rest.rpartition(f"\n{fence}")
    room = max(1, most - 2 * len(fence) - 2 - len(mark))
    lines = [part for line in code.split("\n") for part in _wrapped(line, room)]
    runs = _runs([len(line) + 1 for line in lines], room + 1)
    parts = ["\n".join([fence, *(lines[n] for n in run), fence]) for run in runs]
    return [*parts[:-1], parts[-1] + mark]


def _wrapped(text: str, most: int) -> list[str]:
    """A script with no spaces is cut anywhere."""
    return (
        textwrap.wrap(text, most, break_on_hyphens=False, break_long_words=not text.isascii())
        if text[most:]
        else [text]
    )


def _table_pieces(table: Table, notes: Notes, most: int) -> Iterator[_Piece]:
    head, rule, *rows = table_lines(table, notes)
    places: dict[int, list[tuple[int, Box]]] = defaultdict(list)
    for cell in table.cells:
        places[cell.row - table.header_rows] += [(cell.page, Box(*cell.bbox))] if cell.bbox else []
    runs = _runs([len(row) + 1 for row in rows], most - len(head) - len(rule) - 1)
    for run in runs or [range(0)]:
        by_page = defaultdict(list)
        for page, box in (place for row in run for place in places[row]):
            by_page[page].append(box)
        boxes = [Region(page=page, bbox=hull(found)) for page, found in by_page.items()] if runs[1:] else []
        yield _Piece("\n".join([head, rule, *(rows[n] for n in run)]), boxes or table.regions, table.needs_review)


def _runs(lengths: Sequence[int], most: int) -> list[range]:
    """Their indexes, in runs that come to no more than `most`, unless one does by itself."""
    runs, start, total = [], 0, 0
    for n, length in enumerate(lengths):
        if n > start and total + length > most:
            runs.append(range(start, n))
            start, total = n, 0
        total += length
    return [*runs, range(start, len(lengths))] if lengths else []
