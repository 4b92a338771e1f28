"""Counts an array's items against the document's own rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from layout.extraction.columns import is_named_for, map_by_header
from layout.extraction.document import Document, Row, SourceGrid
from layout.extraction.rows import is_summary_row, item_rows, may_share_items
from layout.extraction.schema_tree import Path, Shape
from layout.extraction.values import Item, is_placeholder, values_in
from layout.result import Flag, Page, Region
from layout.text.pointers import pointer_to

MIN_COVERAGE = 0.95  # of a page's writing: under it, more than a logo or a stamp was left unread
MAX_TABLE_DISTANCE = 0.03  # of a page's height, about two rows: this near, unread writing may be one of its rows


def source_grids(items: Sequence[Item]) -> list[SourceGrid]:
    """Returns the tables and lists that the items are rows of. One stray item in a table does not count."""
    counts = Counter(item.row.grid for item in items if item.row and item.row.grid and not _only_cites_total(item))
    main = [grid for grid, count in counts.items() if count > 1 or 2 * count >= len(items)]
    return [grid for grid in counts if grid in main or any(may_share_items(other, grid) for other in main)]


def unlisted_rows(grid: SourceGrid, items: Sequence[Item], like: SourceGrid | None = None) -> list[Row]:
    """Returns the rows that gave no item, though they have text in a column that the items of `like` are from."""
    examples = [item for item in items if item.row and item.row.grid is (like or grid)]
    columns = {v.span.col for item in examples for v in values_in(item.content, deep=False) if v.span.row is item.row}
    listed = {item.row for item in items}
    left = (row for row in item_rows(grid) if row not in listed)
    return [row for row in left if any(col in columns and not is_placeholder(s.text) for col, s in row.cells.items())]


def missing_row_flags(document: Document, pages: Sequence[Page], shape: Shape, content: Any) -> Iterator[Flag]:
    """Yields a flag for each array that lacks rows or mixes sources, and for each page that is partly unread."""
    arrays: dict[tuple[Path, Shape], list[Item]] = defaultdict(list)
    _gather_arrays(shape, content, (), arrays)
    taken = {grid for items in arrays.values() for grid in source_grids(items)}
    cited = {value.span.row for value in values_in(content)}
    unused = [grid for grid in document.grids if grid not in taken and not cited.issuperset(item_rows(grid))]
    for (path, array), items in arrays.items():
        if items:
            details = [*_missing_rows(items, unused), *_missed_tables(document, array.child(), items, unused)]
        else:
            details = [*_unexplained_tables(document, array.child(), unused, cited, bool(taken))]
        yield from (Flag(pointer=pointer_to(path), code="short_of_items", detail=detail) for detail in details)
        if len(places := _distinct_sources(items)) > 1:
            detail = f"Its items come from {' and '.join(places[:4])}. Check that they all belong in it."
            yield Flag(pointer=pointer_to(path), code="uncertain_rows", detail=detail)
    yield from unread_pages(pages, [region for grid in taken for region in grid.regions])


def unread_pages(pages: Sequence[Page], regions: Sequence[Region]) -> Iterator[Flag]:
    """Yields a flag for each page with much unread writing, or with any near the `regions` of a copied table."""
    for page in pages:
        if page.status == "failed" or (page.unread and page.coverage < MIN_COVERAGE) or _has_unread_near(page, regions):
            detail = f"Page {page.number} was not read completely. Check it for missing values."
            yield Flag(pointer="", code="page_unread", detail=detail)


def _only_cites_total(item: Item) -> bool:
    """Returns whether an item has only its total from a table, as an invoice in a list of invoices has."""
    rows = {value.span.row for value in values_in(item.content)}
    return item.row is not None and len(rows) > 1 and is_summary_row(item.row)


def _gather_arrays(
    shape: Shape, content: Any, path: Path, into: dict[tuple[Path, Shape], list[Item]], is_inner: bool = False
) -> None:
    """Collects each array's items. Arrays inside an array's items count as one, under the outer array's path."""
    if isinstance(content, list):
        into[path, shape] += content
        inner = shape.child()
        for item in content:
            _gather_arrays(inner, item.content, path, into, True)
    elif not content and (shape.is_array or (shape.inner and not shape.inner.is_scalar)):
        into[path, shape] += []  # null for an array, or an open object with no members
    elif isinstance(content, dict):
        for key, value in content.items():
            _gather_arrays(shape.child(key), value, path if is_inner else (*path, key), into, is_inner)


def _missing_rows(items: Sequence[Item], unused: Sequence[SourceGrid]) -> Iterator[str]:
    grids = source_grids(items)
    for grid in grids:
        if left := unlisted_rows(grid, items):
            yield f"{len(left)} of the {len(item_rows(grid))} rows of {grid.name} are not among its items."
    for other in unused:
        if like := next(
            (grid for grid in grids if may_share_items(grid, other) and unlisted_rows(other, items, grid)), None
        ):
            yield f"It has no row of {other.name}, which has the same columns as {like.name}."


def _missed_tables(document: Document, item: Shape, items: list[Item], unused: list[SourceGrid]) -> Iterator[str]:
    """Names the tables whose headers fit the array, if its items are only from text or from a table of totals."""
    if all(is_summary_row(listed.row) for listed in items if listed.row and listed.row.grid):
        for grid in unused:
            if is_named_for(document, grid, item):
                yield f"It has no row of {grid.name}, whose headers name its fields."


def _distinct_sources(items: Sequence[Item]) -> list[str]:
    """Names each kind of place that the items are from, if some are a table's rows."""
    if all(grid.is_list for grid in source_grids(items)):
        return []
    kinds: list[SourceGrid] = []
    for grid in dict.fromkeys(item.row.grid for item in items if item.row and item.row.grid):
        kinds += [] if any(may_share_items(kind, grid) for kind in kinds) else [grid]
    is_in_text = any(not item.row or not (item.row.grid or item.row.is_header) for item in items)
    return [grid.name for grid in kinds] + ["the text"] * is_in_text


def _unexplained_tables(
    document: Document, item: Shape, unused: Sequence[SourceGrid], cited: set[Row], has_other: bool
) -> Iterator[str]:
    """Names a table that an empty array may have missed. If another array has one, a lone row may be only a form."""
    for grid in unused:
        rows = item_rows(grid)
        is_form = has_other and len(rows) == 1 and not grid.is_list and not map_by_header(document, grid, item)
        if not is_form and not _holds_fields(grid, cited):
            yield f"It is empty. Check whether the {len(rows)} rows of {grid.name} belong in it."
            return


def _holds_fields(grid: SourceGrid, cited: set[Row]) -> bool:
    """Returns whether fields are taken from the table's labels and values, and not only from a total under it."""
    if any(grid.headers) or grid.is_list:
        return False
    rows = item_rows(grid)
    return not cited.isdisjoint(grid.rows if 2 * len(rows) <= len(grid.rows) else rows)


def _has_unread_near(page: Page, regions: Iterable[Region]) -> bool:
    reach = MAX_TABLE_DISTANCE * page.height
    boxes = (region.bbox for region in regions if region.page == page.number)
    return bool(page.unread) and any(
        x0 < box[2] and box[0] < x1 and y0 - reach < box[3] and box[1] < y1 + reach
        for box in boxes
        for x0, y0, x1, y1 in (unread.bbox for unread in page.unread)
    )
