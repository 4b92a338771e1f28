"""A long table's cells, kept as compressed JSON: some 30 bytes each, where a `Cell` takes 1,400."""

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, TypeVar, cast, overload

from pydantic import BaseModel, TypeAdapter

from layout.result import Cell

T = TypeVar("T", bound=BaseModel)
BLOCK = 400  # items


class Packed(Sequence[T]):
    """Stands in for a list. Its items are copies, so change one by assigning a slice. Pydantic cannot dump it."""

    def __init__(self, model: type[T], items: Iterable[T] = ()) -> None:
        self._model = model
        self._blocks: list[bytes] = []
        self._starts = [0]  # of each block, and then the length
        self.extend(items)

    def extend(self, items: Iterable[T]) -> None:
        rest = iter(items)
        while some := list(islice(rest, BLOCK)):
            self.extend_json(_adapter(self._model).dump_json(some)[1:-1])

    def extend_json(self, items: bytes) -> None:
        """Compact JSON objects, with commas between them."""
        if items:
            self._blocks.append(zlib.compress(items, 1))
            self._starts.append(len(self) + items.count(b'{"%s":' % next(iter(self._model.model_fields)).encode()))

    def json(self) -> Iterator[bytes]:
        """What stands between the brackets of its array."""
        return (b"," * bool(n) + zlib.decompress(block) for n, block in enumerate(self._blocks))

    def near(self, text: bytes) -> Iterator[T]:
        """The items of those blocks whose JSON has the text, which is quicker than unpacking all."""
        return (one for block in self._blocks if text in zlib.decompress(block) for one in _items(self._model, block))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[T]:
        return (one for block in self._blocks for one in _items(self._model, block))

    def __reversed__(self) -> Iterator[T]:
        return (one for block in reversed(self._blocks) for one in reversed(_items(self._model, block)))

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, slice):
            return [self[index] for index in range(len(self))[at]]
        at = range(len(self))[at]
        block = bisect_right(self._starts, at) - 1
        return cast(T, _items(self._model, self._blocks[block])[at - self._starts[block]])

    def __setitem__(self, at: slice, items: Iterable[T]) -> None:
        """It takes the longer, the further from the end it is."""
        start, stop, _ = at.indices(len(self))
        block = bisect_right(self._starts, start) - 1
        changed = [*self[self._starts[block] : start], *items, *self[max(start, stop) :]]
        del self._blocks[block:], self._starts[block + 1 :]
        self.extend(changed)


def packed(cells: Iterable[Cell]) -> list[Cell]:
    return cast(list[Cell], Packed(Cell, cells))


def disputed(cells: Iterable[Cell]) -> Iterator[Cell]:
    likely = cells.near(b'"disputed"') if isinstance(cells, Packed) else cells
    return (cell for cell in likely if cell.check == "disputed")


@cache
def _adapter(model: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[model])


@lru_cache(8)  # stitching looks at a table's first and last rows again and again
def _items(model: Any, block: bytes) -> list[Any]:
    return _adapter(model).validate_json(b"[%s]" % zlib.decompress(block))
