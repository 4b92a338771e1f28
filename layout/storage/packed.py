"""Models packed as blocks of compressed JSON lines, in memory and on disk. A cell takes 25 bytes in place of 1,400."""

import zlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from operator import eq
from typing import TypeVar, overload

from pydantic import BaseModel
from pydantic_core import to_json

from layout.result import Cell

T = TypeVar("T", bound=BaseModel)
BLOCK_ITEMS = 400  # part of the stored format


def pack(*values: object) -> bytes:
    """Returns one block, with a line of JSON for each value."""
    return pack_all(values, len(values))[0]


def pack_all(values: Iterable[object], per_block: int = BLOCK_ITEMS) -> list[bytes]:
    return _compress(map(to_json, values), per_block)


def json_lines(block: bytes) -> list[bytes]:
    return zlib.decompress(block).split(b"\n")


def unpack(model: type[T], *blocks: bytes) -> Iterator[T]:
    return (model.model_validate_json(line) for block in blocks for line in json_lines(block))


class Packed(Sequence[T]):
    """An immutable sequence of models, which are unpacked anew each time. Every block but the last is full."""

    def __init__(self, model: type[T], blocks: Sequence[bytes]) -> None:
        self.model, self.blocks = model, blocks
        self._length = (len(blocks) - 1) * BLOCK_ITEMS + len(json_lines(blocks[-1])) if blocks else 0

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return unpack(self.model, *self.blocks)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Packed) and self.blocks == other.blocks:
            return True
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        indexes = range(len(self))[at]
        if isinstance(indexes, int):
            return self[indexes : indexes + 1][0]
        lines = {n: json_lines(self.blocks[n]) for n in {index // BLOCK_ITEMS for index in indexes}}
        return [self.model.model_validate_json(lines[index // BLOCK_ITEMS][index % BLOCK_ITEMS]) for index in indexes]


def packed(cells: Sequence[Cell]) -> Packed[Cell]:
    return cells if isinstance(cells, Packed) else Packed(Cell, pack_all(cells))


def packed_like(cells: Sequence[Cell], model: type[T], items: Iterable[T]) -> Sequence[T]:
    """Returns the items packed if the cells are, and otherwise as a list."""
    return Packed(model, pack_all(items)) if isinstance(cells, Packed) else list(items)


def spliced(items: Sequence[T], span: slice, new: Sequence[T]) -> Sequence[T]:
    """Returns the items with `new` in place of `span`. Blocks whose items keep their indexes are shared."""
    if not isinstance(items, Packed):
        return [*items[: span.start], *new, *items[span.stop :]]
    first, end = _block_range(span)
    end = end if len(new) == span.stop - span.start else len(items.blocks)
    lines, offset = [line for block in items.blocks[first:end] for line in json_lines(block)], first * BLOCK_ITEMS
    lines[span.start - offset : span.stop - offset] = map(to_json, new)
    return Packed(items.model, [*items.blocks[:first], *_compress(iter(lines), BLOCK_ITEMS), *items.blocks[end:]])


def disputed(cells: Sequence[Cell]) -> Iterator[Cell]:
    """Yields the disputed cells, and unpacks no block that has none."""
    likely: Iterable[Cell] = cells
    if isinstance(cells, Packed):
        likely = unpack(Cell, *(block for block in cells.blocks if b'"disputed"' in zlib.decompress(block)))
    return (cell for cell in likely if cell.check == "disputed")


def cells_at(cells: Sequence[Cell], places: Collection[tuple[int, int]]) -> list[Cell]:
    """Returns the cells whose top left is at one of these rows and columns."""
    nearby = unpack(Cell, *cells.blocks[slice(*_blocks_at(cells, places))]) if isinstance(cells, Packed) else cells
    return [cell for cell in nearby if (cell.row, cell.col) in places]


def map_cells(
    function: Callable[[Cell], Cell], cells: Sequence[Cell], places: Collection[tuple[int, int]] | None = None
) -> Sequence[Cell]:
    """Returns the cells with the function applied to all, or to those at `places`. Packed ones stay packed."""

    def apply(cell: Cell) -> Cell:
        return function(cell) if places is None or (cell.row, cell.col) in places else cell

    if not isinstance(cells, Packed):
        return list(map(apply, cells))
    first, end = (0, len(cells.blocks)) if places is None else _blocks_at(cells, places)
    changed = pack_all(map(apply, unpack(Cell, *cells.blocks[first:end])))
    return Packed(Cell, [*cells.blocks[:first], *changed, *cells.blocks[end:]])


def changed_cells(old: Sequence[Cell], new: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    """Yields each cell that differs between two versions of one grid, as it was and as it is."""
    pairs: Iterable[tuple[Cell, Cell]] = zip(old, new, strict=True)
    if isinstance(old, Packed) and isinstance(new, Packed):
        blocks = ((was, now) for was, now in zip(old.blocks, new.blocks, strict=True) if was != now)
        pairs = (pair for was, now in blocks for pair in zip(unpack(Cell, was), unpack(Cell, now), strict=True))
    return ((was, now) for was, now in pairs if was != now)


def _compress(lines: Iterator[bytes], per_block: int) -> list[bytes]:
    return [zlib.compress(b"\n".join(batch), 1) for batch in iter(lambda: list(islice(lines, per_block)), [])]


def _blocks_at(cells: Packed[Cell], places: Collection[tuple[int, int]]) -> tuple[int, int]:
    rows = range(min(places)[0], max(places)[0] + 1) if places else range(0)
    start, stop = (bisect_left(cells, row, key=lambda cell: cell.row) for row in (rows.start, rows.stop))
    return _block_range(slice(start, stop))


def _block_range(span: slice) -> tuple[int, int]:
    return span.start // BLOCK_ITEMS, -(-span.stop // BLOCK_ITEMS)
