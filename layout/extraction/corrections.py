"""Updates a model's extraction after corrections: a value takes its cell's new one if that is sure, or is flagged."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from layout.boxes import Box
from layout.extraction.status import MAX_FLAGS, summary
from layout.extraction.words import quoted
from layout.result import Cell, Element, Extraction, Flag, Region, Result, Table
from layout.storage.packed import changed_cells

STALE = "stale"
ADVICE = "The schema was filled before that, so check its data."
_Change = tuple[int, Cell | Element, Cell | Element, Table | None]  # the page, before, after, and a cell's table


def update_extraction(
    extraction: Extraction, original: Result, now: Result, validate: Callable[[Any], list[Flag]]
) -> Extraction:
    """Returns an extraction of `original`, updated to the result `now`. `validate` checks data against the schema."""
    if not extraction.citations:
        return extraction
    data, citations = {"": deepcopy(extraction.data)}, _Citations(extraction.citations)
    raised, undisputed = list[Flag](), set[str]()
    for page, old, new, table in _changes(original, now):
        pointers = citations.at(page, old.bbox)
        if old.check == "disputed" != new.check:
            undisputed.update(pointer for pointer in pointers if extraction.citations[pointer].bbox == old.bbox)
        if old.text == new.text:
            continue
        detail = f"{quoted(old.text)} was corrected to {quoted(new.text)}. {ADVICE}"
        for pointer in pointers:
            if extraction.citations[pointer].bbox != old.bbox or not _replace_value(data, pointer, old, new):
                raised.append(Flag(pointer=pointer, code=STALE, detail=detail))
        if not old.text and table and citations.any_in(table):
            raised.append(Flag(pointer="", code=STALE, detail=f"In table {table.id}, {detail}"))
    raised += _header_flags(original, now, citations) + _new_doubt_flags(original, now, citations)
    settled = tuple({doubt.detail for doubt in original.doubts} - {doubt.detail for doubt in now.doubts})
    kept = _unsettled_flags(extraction.flags, settled, undisputed, validate(extraction.data))
    return _with_flags(extraction, data[""], [*raised, *kept, *validate(data[""])])


def _header_flags(original: Result, now: Result, citations: "_Citations") -> list[Flag]:
    return [
        Flag(pointer="", code=STALE, detail=f"The header of {table.id} was changed. {ADVICE}")
        for before, table in zip(original.tables, now.tables, strict=True)
        if before.header_rows != table.header_rows and citations.any_in(table)
    ]


def _new_doubt_flags(original: Result, now: Result, citations: "_Citations") -> list[Flag]:
    before = {doubt.detail for doubt in original.doubts}
    return [
        Flag(pointer=pointer, code="doubt", detail=doubt.detail)
        for doubt in now.doubts
        if doubt.detail not in before
        for pointer in citations.at(doubt.page, doubt.bbox)
    ]


def _unsettled_flags(
    flags: list[Flag], settled: tuple[str, ...], undisputed: set[str], violations: list[Flag]
) -> list[Flag]:
    """Drops the flags of settled doubts and disputes, and the schema's `violations`, which are checked again."""
    return [
        flag
        for flag in flags
        if not (flag.code == "doubt" and flag.detail.endswith(settled))
        and not (flag.code == "disputed_cell" and flag.pointer in undisputed)
        and flag not in violations
    ]


class _Citations:
    def __init__(self, citations: dict[str, Region]) -> None:
        self._by_page: dict[int, list[tuple[str, Box]]] = defaultdict(list)
        for pointer, region in citations.items():
            self._by_page[region.page].append((pointer, Box(*region.bbox)))

    def at(self, page: int, bbox: tuple[float, float, float, float] | None) -> list[str]:
        return [pointer for pointer, box in self._by_page[page] if bbox and box.contains_centre(Box(*bbox))]

    def any_in(self, table: Table) -> bool:
        return any(
            Box(*region.bbox).contains_centre(box) for region in table.regions for _, box in self._by_page[region.page]
        )


def _changes(original: Result, now: Result) -> Iterator[_Change]:
    for before, table in zip(original.tables, now.tables, strict=True):
        yield from ((old.page, old, new, table) for old, new in changed_cells(before.cells, table.cells))
    for old_page, page in zip(original.pages, now.pages, strict=True):
        passages = zip(old_page.elements, page.elements, strict=True)
        yield from ((page.number, old, new, None) for old, new in passages if old != new)


def _replace_value(data: dict[str, Any], pointer: str, old: Cell | Element, new: Cell | Element) -> bool:
    """Replaces the value, if it was all that the cell said and the new one is of its type. Returns whether it did."""
    parent: Any = None
    key: str | int = ""
    value: Any = data
    for step in pointer.split("/"):
        parent, key = value, int(step) if isinstance(value, list) else step.replace("~1", "/").replace("~0", "~")
        value = parent[key]
    if isinstance(old, Cell) and isinstance(new, Cell) and value == old.value and not isinstance(value, bool):
        is_alike = new.value is not None and isinstance(new.value, str) == isinstance(value, str)
        replacement = new.value if is_alike and new.unit in (old.unit, None) else None
    else:
        replacement = new.text or None if value == old.text else None
    if replacement is not None:
        parent[key] = replacement
    return replacement is not None


def _with_flags(extraction: Extraction, data: Any, flags: list[Flag]) -> Extraction:
    """Sets the data and flags. An error stays if it says more than they do: work ended early, or flags were cut."""
    kept = extraction.error if extraction.error != summary(extraction.flags) else None
    error = kept or summary(flags)
    update = {"status": "partial" if error else "complete", "data": data, "error": error, "flags": flags[:MAX_FLAGS]}
    return extraction.model_copy(update=update)
