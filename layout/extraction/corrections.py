"""A model's extraction after corrections: a value takes its cell's new one where that is sure, or else is flagged."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from layout.boxes import Box
from layout.extraction.status import MOST_FLAGS, summary
from layout.extraction.values import quoted
from layout.result import Cell, Element, Extraction, Flag, Region, Result, Table

STALE = "stale"
ADVICE = "The schema was filled before that."


class _Change(NamedTuple):
    page: int
    old: Cell | Element
    new: Cell | Element
    table: Table | None = None


def followed(extraction: Extraction, original: Result, now: Result, judge: Callable[[Any], list[Flag]]) -> Extraction:
    """`extraction` was filled from `original`. `judge` holds data to the user's schema."""
    if not extraction.citations:
        return extraction
    data, cited = {"": deepcopy(extraction.data)}, _Citations(extraction.citations)
    raised, undisputed = list[Flag](), set[str]()
    for page, old, new, table in _changes(original, now):
        pointers = cited.at(page, old.bbox)
        if old.check == "disputed" != new.check:
            undisputed.update(pointer for pointer in pointers if extraction.citations[pointer].bbox == old.bbox)
        if old.text == new.text:
            continue
        detail = f"{quoted(old.text)} was corrected to {quoted(new.text)}. {ADVICE}"
        for pointer in pointers:
            if extraction.citations[pointer].bbox != old.bbox or not _take(data, pointer, old, new):
                raised.append(Flag(pointer=pointer, code=STALE, detail=detail))
        if not old.text and table and cited.has(table):
            raised.append(Flag(pointer="", code=STALE, detail=f"In table {table.id}, {detail}"))
    raised += _of_headers(original, now, cited) + _of_new_doubts(original, now, cited)
    settled = tuple({doubt.detail for doubt in original.doubts} - {doubt.detail for doubt in now.doubts})
    kept = _still_standing(extraction.flags, settled, undisputed, judge(extraction.data))
    return _with_flags(extraction, data[""], [*raised, *kept, *judge(data[""])])


def _of_headers(original: Result, now: Result, cited: "_Citations") -> list[Flag]:
    return [
        Flag(pointer="", code=STALE, detail=f"The header of {table.id} was changed. {ADVICE}")
        for was, table in zip(original.tables, now.tables, strict=True)
        if was.header_rows != table.header_rows and cited.has(table)
    ]


def _of_new_doubts(original: Result, now: Result, cited: "_Citations") -> list[Flag]:
    before = {doubt.detail for doubt in original.doubts}
    return [
        Flag(pointer=pointer, code="doubt", detail=doubt.detail)
        for doubt in now.doubts
        if doubt.detail not in before
        for pointer in cited.at(doubt.page, doubt.bbox)
    ]


def _still_standing(
    flags: list[Flag], settled: tuple[str, ...], undisputed: set[str], judged: list[Flag]
) -> list[Flag]:
    """Less those of settled doubts and disputes, and those that the schema raised, since it is asked again."""
    return [
        flag
        for flag in flags
        if not (flag.code == "doubt" and flag.detail.endswith(settled))
        and not (flag.code == "disputed_cell" and flag.pointer in undisputed)
        and flag not in judged
    ]


class _Citations:
    def __init__(self, citations: dict[str, Region]) -> None:
        self._on: dict[int, list[tuple[str, Box]]] = defaultdict(list)
        for pointer, region in citations.items():
            self._on[region.page].append((pointer, Box(*region.bbox)))

    def at(self, page: int, bbox: tuple[float, float, float, float] | None) -> list[str]:
        return [pointer for pointer, box in self._on[page] if bbox and box.holds(Box(*bbox))]

    def has(self, table: Table) -> bool:
        return any(Box(*one.bbox).holds(box) for one in table.regions for _, box in self._on[one.page])


def _changes(original: Result, now: Result) -> Iterator[_Change]:
    for was, table in zip(original.tables, now.tables, strict=True):
        pairs = zip(was.cells, table.cells, strict=True)
        yield from (_Change(old.page, old, new, table) for old, new in pairs if old != new)
    for before, page in zip(original.pages, now.pages, strict=True):
        passages = zip(before.elements, page.elements, strict=True)
        yield from (_Change(page.number, old, new) for old, new in passages if old != new)


def _take(data: dict[str, Any], pointer: str, old: Cell | Element, new: Cell | Element) -> bool:
    """Put the new value in place of the old, if that was all that the cell said and the new is of its kind."""
    holder: Any = None
    key: str | int = ""
    value: Any = data
    for step in pointer.split("/"):
        holder, key = value, int(step) if isinstance(value, list) else step.replace("~1", "/").replace("~0", "~")
        value = holder[key]
    if isinstance(old, Cell) and isinstance(new, Cell) and value == old.value and not isinstance(value, bool):
        is_alike = new.value is not None and isinstance(new.value, str) == isinstance(value, str)
        fresh = new.value if is_alike and new.unit in (old.unit, None) else None
    else:
        fresh = new.text or None if value == old.text else None
    if fresh is not None:
        holder[key] = fresh
    return fresh is not None


def _with_flags(extraction: Extraction, data: Any, flags: list[Flag]) -> Extraction:
    """An error stays if it is more than a summary of the flags: the work ended early, or not all flags were kept."""
    own = extraction.error if extraction.error != summary(extraction.flags) else None
    error = own or summary(flags)
    update = {"status": "partial" if error else "complete", "data": data, "error": error, "flags": flags[:MOST_FLAGS]}
    return extraction.model_copy(update=update)
