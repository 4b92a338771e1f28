"""Lists how two revisions of a result differ, as a reviewer would tell it, for a job's history."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from pydantic import BaseModel, Field, JsonValue
from pydantic_core import to_json
from rapidfuzz.distance import Indel

from layout.result import Cell, Extraction, Page, Result, Table
from layout.semantics.changes import Changes
from layout.text.pointers import pointer_to, value_at

MAX_CHANGES, MAX_BYTES = 200, 32_000  # of one list of changes
MAX_VALUE_BYTES = 2000
Difference = tuple[str, Any, Any]  # a pointer, the old value and the new one


class Change(BaseModel):
    pointer: str = Field(description="Into the result after the change, or before it for a part that was removed.")
    old: JsonValue = Field(
        description="Null for a part that was added, and the same as `new` for one that was confirmed."
    )
    new: JsonValue = Field(description="Null for a part that was removed. A long value is cut short, as a text.")


class ChangeList(BaseModel):
    changes: list[Change] = []
    changes_omitted: bool = Field(False, description="There were more changes than an item has room for.")


def differences(before: Result, after: Result) -> ChangeList:
    """Returns the changes of tables, texts, unread regions, accepted doubts and data, as many as there is room for."""
    changes, room = list[Change](), MAX_BYTES
    for pointer, old, new in _differences(before, after):
        change = Change(pointer=pointer, old=_shortened(old), new=_shortened(new))
        if (room := room - len(to_json(change))) < 0 or len(changes) == MAX_CHANGES:
            return ChangeList(changes=changes, changes_omitted=True)
        changes.append(change)
    return ChangeList(changes=changes)


def _differences(before: Result, after: Result) -> Iterator[Difference]:
    yield from _of_tables(before, after)
    for index, (old, new) in enumerate(zip(before.pages, after.pages, strict=True)):
        if old != new:
            yield from _of_page(f"/pages/{index}", old, new)
    accepted = ([doubt.model_dump(mode="json") for doubt in result.accepted_doubts] for result in (before, after))
    yield from _of_json("/accepted_doubts", *accepted)
    outlines = ([one.model_dump(include={"kind", "pages"}) for one in result.documents] for result in (before, after))
    yield from _of_json("/documents", *outlines) if before.documents and after.documents else ()
    if len(after.documents) > 1 or len(before.documents) > 1:
        yield from _of_documents(before, after)
    elif before.extraction and after.extraction:
        yield from _of_extraction("/extraction", before.extraction, after.extraction)


def _of_documents(before: Result, after: Result) -> Iterator[Difference]:
    earlier = {(one.kind, *one.pages): one.extraction for one in before.documents}
    for index, one in enumerate(after.documents):
        if (old := earlier.get((one.kind, *one.pages))) and one.extraction and old != one.extraction:
            yield from _of_extraction(f"/documents/{index}/extraction", old, one.extraction)


def _of_tables(before: Result, after: Result) -> Iterator[Difference]:
    earlier, later = ({table.id: table for table in result.tables} for result in (before, after))
    indexes = {table.id: index for index, table in enumerate(after.tables)}
    yield from (
        (f"/tables/{n}", _outline(table), None) for n, table in enumerate(before.tables) if table.id not in later
    )
    for index, table in enumerate(after.tables):
        if not (old := earlier.get(table.id)):
            yield f"/tables/{index}", None, _outline(table)
        else:
            yield from _of_json(f"/tables/{index}/rows", old.rows, table.rows)
            yield from _of_json(f"/tables/{index}/header_rows", old.header_rows, table.header_rows)
    for was, (_, cell, holder) in Changes(before, after).paired:
        is_confirmed = was.text == cell.text and cell.source == "reviewer" != was.source.source
        if holder and isinstance(cell, Cell) and is_confirmed:
            yield f"/tables/{indexes[holder.id]}/rows/{cell.row}/{cell.col}", cell.text, cell.text


def _outline(table: Table) -> JsonValue:
    return {"id": table.id, "n_rows": table.n_rows, "n_cols": table.n_cols}


def _of_page(pointer: str, old: Page, new: Page) -> Iterator[Difference]:
    if len(old.elements) == len(new.elements):
        for index, (was, now) in enumerate(zip(old.elements, new.elements, strict=True)):
            if was.text != now.text or now.source == "reviewer" != was.source:
                yield f"{pointer}/elements/{index}/text", was.text, now.text
    else:
        texts = ([one.model_dump(include={"kind", "text"}) for one in page.elements] for page in (old, new))
        yield from _of_json(f"{pointer}/elements", *texts)
    unread = ([region.model_dump(mode="json") for region in page.unread] for page in (old, new))
    yield from _of_json(f"{pointer}/unread", *unread)


def _of_extraction(at: str, old: Extraction, new: Extraction) -> Iterator[Difference]:
    root = f"{at}/data"
    empty = type(old.data or new.data)()  # a failed extraction has no data
    yield from _of_json(root, *(empty if version.data is None else version.data for version in (old, new)))
    lengths = ([len(value_at(version.data, pointer) or ()) for version in (old, new)] for pointer in new.pinned)
    has_moved_rows = any(was > now for was, now in lengths)  # whose pointers are new, though nothing was confirmed
    for pointer in new.reviewed if not has_moved_rows else ():
        if pointer not in old.reviewed and (value := value_at(new.data, pointer)) == value_at(old.data, pointer):
            yield root + pointer, value, value
    dismissed = ([flag.model_dump() for flag in version.dismissed] for version in (old, new))
    yield from _of_json(f"{at}/dismissed", *dismissed)


def _of_json(pointer: str, old: Any, new: Any) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _of_json(pointer + pointer_to([key]), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list):
        for was, now in _aligned(old, new):
            at = f"{pointer}/{was if now is None else now}"
            yield from _of_json(at, None if was is None else old[was], None if now is None else new[now])
    else:
        yield pointer, old, new


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Yields the indexes of the items that may differ, with None for one that only the other list has."""
    if len(old) == len(new):
        yield from ((n, n) for n in range(len(old)))
        return
    ids: dict[bytes, int] = {}
    before, after = ([ids.setdefault(to_json(item), len(ids)) for item in items] for items in (old, new))
    was = now = 0
    for block in Indel.opcodes(before, after).as_matching_blocks():
        yield from zip_longest(range(was, block.a), range(now, block.b))
        was, now = block.a + block.size, block.b + block.size


def _shortened(value: Any) -> Any:
    if len(written := to_json(value)) <= MAX_VALUE_BYTES:
        return value
    return (value.encode() if isinstance(value, str) else written)[:MAX_VALUE_BYTES].decode(errors="ignore") + "…"
