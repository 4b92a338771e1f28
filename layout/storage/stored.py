"""A result as it is stored: named blocks, such as `pages/7`, `tables/0/head` and `tables/0/cells/12`.

The result and each table have a `head`, with their fields that are not lists, and the number of blocks of each list.
A revision is the blocks that differ from the original's, so `original | revision` is the revised result.
A table's blocks are named by its id, from `tables/0` for t1, so that adding or removing another leaves them alone.
"""

import io
import zipfile
from collections.abc import Container, Iterable, Iterator

from pydantic_core import from_json, to_json

from layout.result import Cell, Result, Sum, Table
from layout.storage.packed import BLOCK_ITEMS, Packed, json_lines, pack, pack_all

PackedResult = dict[str, bytes]


def pack_result(result: Result) -> PackedResult:
    return dict(_named_blocks(result, ""))


def unpack_result(blocks: PackedResult) -> Result:
    """Returns the result, with its tables' cells and sums still packed."""
    result = Result.model_validate_json(b"".join(json_pieces(blocks, empty=("cells", "sums"))))
    for path, table in zip(_table_paths(blocks), result.tables, strict=True):
        counts = from_json(json_lines(blocks[f"{path}head"])[1])
        cells, sums = ([blocks[f"{path}{name}/{n}"] for n in range(counts[name])] for name in ("cells", "sums"))
        table.cells, table.sums = Packed(Cell, cells), Packed(Sum, sums)
    return result


def revision_of(result: Result, original: PackedResult) -> PackedResult:
    return {name: block for name, block in _named_blocks(result, "") if original.get(name) != block}


def json_pieces(blocks: PackedResult, path: str = "", empty: Container[str] = ()) -> Iterator[bytes]:
    """Yields the JSON of the result, or of the table at `path`, with no model built. The lists `empty` get no items."""
    fields, counts = json_lines(blocks[f"{path}head"])
    yield fields.removesuffix(b"}")
    for name, count in from_json(counts).items():
        yield f',"{name}":['.encode()
        for n, number in enumerate(() if name in empty else _numbers(count)):
            yield b"," * bool(n)
            if name == "tables":
                yield from json_pieces(blocks, f"tables/{number}/", empty)
            else:
                yield b",".join(json_lines(blocks[f"{path}{name}/{number}"]))
        yield b"]"
    yield b"}"


def table_path(blocks: PackedResult, table_id: str) -> str | None:
    paths = _table_paths(blocks)
    return next((path for path in paths if from_json(json_lines(blocks[f"{path}head"])[0])["id"] == table_id), None)


def to_zip(blocks: PackedResult) -> bytes:
    """Returns the stored file. The blocks are one member, since thousands of members are slow to read."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("sizes", to_json({name: len(block) for name, block in blocks.items()}), zipfile.ZIP_DEFLATED)
        archive.writestr("blocks", b"".join(blocks.values()))
    return content.getvalue()


def from_zip(content: bytes) -> PackedResult:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sizes, blocks = from_json(archive.read("sizes")), io.BytesIO(archive.read("blocks"))
    return {name: blocks.read(size) for name, size in sizes.items()}


def _table_paths(blocks: PackedResult) -> Iterator[str]:
    return (f"tables/{n}/" for n in _numbers(from_json(json_lines(blocks["head"])[1])["tables"]))


def _numbers(listed: int | list[int]) -> Iterable[int]:
    """Returns the numbers of a list's blocks. A head has only their count if they run from 0."""
    return range(listed) if isinstance(listed, int) else listed


def _named_blocks(model: Result | Table, path: str) -> Iterator[tuple[str, bytes]]:
    counts: dict[str, int | list[int]] = {}
    for name, items in model:
        if name == "tables":
            tables = {int(table.id.removeprefix("t")) - 1: table for table in items}
            counts[name] = len(tables) if list(tables) == list(range(len(tables))) else list(tables)
            yield from (named for n, table in tables.items() for named in _named_blocks(table, f"tables/{n}/"))
        elif isinstance(items, list | Packed):
            per_block = 1 if name in ("pages", "documents") else BLOCK_ITEMS
            blocks = items.blocks if isinstance(items, Packed) else pack_all(items, per_block)
            counts[name] = len(blocks)
            yield from ((f"{path}{name}/{n}", block) for n, block in enumerate(blocks))
    yield f"{path}head", pack(model.model_dump(mode="json", exclude=set(counts)), counts)
