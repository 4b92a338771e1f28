"""From grounded values to an extraction: its data, its citations, and every reason why it is not complete."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from layout.extraction.document import Grid
from layout.extraction.schema_tree import Shape
from layout.extraction.values import Doubt, Item, Value, quoted, values_in
from layout.result import Extraction, Flag, Problem, Region
from layout.semantics.notes import DISPUTED, Note, second_reading
from layout.text.pointers import pointer_to

MOST_FLAGS = 1000
EMPTY = Problem(code="empty", detail="The model found nothing in the document that the schema asks for.")
_ABSENT = object()


def verdict(
    shape: Shape, content: Any, flags: Sequence[Flag], error: Problem | None, judge: Callable[[Any], list[Flag]]
) -> Extraction:
    """`error` is what ended the work early, if anything did. `judge` holds the data to the user's schema."""
    sheet = _Sheet()
    data = sheet.write(shape, content, "", is_required=True)
    flags = [*flags, *sheet.flags]
    if not sheet.citations:
        return Extraction(status="failed", error=error or summary(flags) or EMPTY, flags=flags[:MOST_FLAGS])
    flags = list({(f.pointer, f.code, f.detail): f for f in [*flags, *judge(data)]}.values())
    return Extraction(
        status="partial" if error or flags else "complete",
        data=data,
        citations=sheet.citations,
        error=error or summary(flags),
        flags=flags[:MOST_FLAGS],
    )


class _Sheet:
    def __init__(self) -> None:
        self.citations: dict[str, Region] = {}
        self.flags: list[Flag] = []
        self._cited_grids: set[Grid] = set()

    def write(self, shape: Shape, content: Any, pointer: str, is_required: bool) -> Any:
        must_be_there = is_required and not shape.takes("null")
        if isinstance(content, Value):
            return self._cited(content, pointer)
        if isinstance(content, Doubt):
            self._flag(pointer, content)
        elif isinstance(content, list):
            if content or must_be_there or not shape.needs_items:
                return self._array(shape, content, pointer)
        elif shape.is_const:
            return shape.options[0]
        elif isinstance(content, dict) or shape.properties:
            data = self._object(shape, content or {}, pointer)
            if must_be_there or any(values_in(content)):
                return data
        return None if shape.takes("null") else _ABSENT

    def _object(self, shape: Shape, content: dict[str, Any], pointer: str) -> dict[str, Any]:
        written = {
            key: self.write(shape.child(key), content.get(key), pointer + pointer_to([key]), key in shape.required)
            for key in shape.properties or content
        }
        said = {key: value for key, value in written.items() if value is not None or shape.properties}
        return {key: value for key, value in said.items() if value is not _ABSENT}

    def _array(self, shape: Shape, items: list[Item], pointer: str) -> list[Any]:
        if shape.is_unique:
            first = {_identity(item): item for item in reversed(items)}
            items = [item for item in items if first[_identity(item)] is item]
        data: list[Any] = []
        for item in items:
            where = f"{pointer}/{len(data)}"
            self._flag(where, item.doubt)
            value = self.write(shape.child(), item.content, where, is_required=True)
            data += [] if value is _ABSENT else [value]
        return data

    def _cited(self, value: Value, pointer: str) -> Any:
        spots = value.spot, *value.rest
        region, last = value.spot.region, spots[-1].region
        if last is not region and last.page == region.page:
            (a, b, c, d), (e, f, g, h) = region.bbox, last.bbox
            region = Region(page=region.page, bbox=(min(a, e), min(b, f), max(c, g), max(d, h)))
        self.citations[pointer] = region
        self._flag(pointer, value.doubt)
        for note in (note for spot in spots for note in spot.notes):
            self._flag(pointer, doubt_from(note))
        if (grid := value.spot.row.grid) and grid not in self._cited_grids:  # once, and not for each of its values
            self._cited_grids.add(grid)
            for note in grid.notes:
                self._flag("", Doubt("doubt", str(note)))
        return value.value

    def _flag(self, pointer: str, doubt: Doubt | None) -> None:
        if doubt:
            self.flags.append(Flag(pointer=pointer, code=doubt.code, detail=doubt.detail))


def doubt_from(note: Note) -> Doubt:
    if note.kind == DISPUTED and (cell := note.cell):
        detail = f"Two readings of the cell {quoted(cell.text)} differ. {second_reading(cell)}"
        return Doubt("disputed_cell", detail.strip())
    return Doubt("doubt", note.detail)


def _identity(item: Item) -> str:
    return json.dumps([value.value for value in values_in(item.content)])


def summary(flags: Sequence[Flag]) -> Problem | None:
    if not flags:
        return None
    first, more = flags[0], f" There are {len(flags)} flags." if len(flags) > 1 else ""
    return Problem(code=first.code, detail=f"{first.pointer}: {first.detail}{more}".removeprefix(": "))
