"""A result as it is stored: compact JSON with each table on a line of its own, written and read a piece at a time.

The marks that it is cut at have bare quotes, so no string can hold one.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from pydantic_core import to_json

from layout.result import Cell, Result, Sum, Table
from layout.storage.packed import Packed

PIECE = 1 << 17  # bytes
_CELLS, _NEXT_CELL, _AFTER_CELLS = b',"cells":[', b',{"row":', b'],"sums":['
_SUMS = re.compile(rb"(?:\{[^{}]*\},?)*+")


def pieces(result: Result) -> Iterator[bytes]:
    yield result.model_dump_json(exclude={"pages", "tables"}).encode()[:-1] + b',"pages":['
    yield from (b"," * bool(n) + page.model_dump_json().encode() for n, page in enumerate(result.pages))
    yield b'],"tables":['
    for n, table in enumerate(result.tables):
        head, _, tail = table.model_copy(update={"cells": []}).model_dump_json().encode().partition(_CELLS)
        yield b"," * bool(n) + b"\n" + head + _CELLS
        yield from (table.cells if isinstance(table.cells, Packed) else Packed(Cell, table.cells)).json()
        yield tail
    yield b"\n]}"


def read(file: IO[bytes], table_id: str | None = None) -> Result:
    """With its cells and sums packed, for an export. With `table_id`, it has no other table."""
    result = Result.model_validate_json(file.readline() + b"]}")
    result.tables = [_table(line) for line in table_lines(file, table_id)]
    return result


def table_lines(file: IO[bytes], table_id: str | None = None) -> Iterator[Iterator[bytes]]:
    """The JSON of each table, or of the one with this id, in pieces."""
    start = b'{"id":%s,' % to_json(table_id) if table_id else b'{"id":'
    while first := file.readline(PIECE):
        line = _line(file, first)
        if first.startswith(start):
            yield line
        for _ in line:
            pass


def _line(file: IO[bytes], piece: bytes) -> Iterator[bytes]:
    """Less the comma and the line break at its end."""
    while not piece.endswith(b"\n") and (more := file.readline(PIECE)):
        yield piece[:-1]
        piece = piece[-1:] + more
    yield piece.rstrip(b",\n")


def _table(line: Iterator[bytes]) -> Table:
    head, cells, sums = bytearray(), Packed(Cell), Packed(Sum)
    while (at := head.find(_CELLS, max(0, len(head) - 2 * PIECE))) < 0:
        head += next(line)
    rest = b""
    for piece in chain([bytes(head[at + len(_CELLS) :])], line):
        rest += piece
        if _AFTER_CELLS in rest:
            break
        if (cut := rest.rfind(_NEXT_CELL)) > 0:
            cells.extend_json(rest[:cut])
            rest = rest[cut + 1 :]
    last, has_sums, tail = b"".join([rest, *line]).partition(_AFTER_CELLS)
    cells.extend_json(last if has_sums else last.removesuffix(b"]}"))  # the first release had no sums
    end = found.end() if (found := _SUMS.match(tail)) else 0
    sums.extend_json(tail[:end])
    table = Table.model_validate_json(head[:at] + _CELLS + (_AFTER_CELLS + tail[end:] if has_sums else b"]}"))
    return table.model_copy(update={"cells": cells, **({"sums": sums} if has_sums else {})})
