"""An array's items, counted against the document's own rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from layout.extraction.columns import by_name, is_named_for
from layout.extraction.document import Document, Grid, Row
from layout.extraction.rows import are_kin, entries, is_sum
from layout.extraction.schema_tree import Path, Shape
from layout.extraction.values import Item, says_nothing, values_in
from layout.result import Flag, Page, Region
from layout.text.pointers import pointer_to

LEAST_COVERAGE = 0.95  # of a page's writing: under it, more than a logo or a stamp was left unread
NEAR = 0.03  # of a page's height, about two rows: so near a table, unread writing may be one of its rows


def sources(items: Sequence[Item]) -> list[Grid]:
    """The tables and lists that the items are rows of. A stray item that stands in one does not make it so."""
    counts = Counter(item.row.grid for item in items if item.row and item.row.grid and not _only_cites_sum(item))
    main = [grid for grid, count in counts.items() if count > 1 or 2 * count >= len(items)]
    return [grid for grid in counts if grid in main or any(are_kin(other, grid) for other in main)]


def unlisted(grid: Grid, items: Sequence[Item], like: Grid | None = None) -> list[Row]:
    """The entries that are no item, though they have text in a column that the items of `like` are taken from."""
    own = [item for item in items if item.row and item.row.grid is (like or grid)]
    columns = {v.spot.col for item in own for v in values_in(item.content, deep=False) if v.spot.row is item.row}
    listed = {item.row for item in items}
    left = (row for row in entries(grid) if row not in listed)
    return [row for row in left if any(col in columns and not says_nothing(s.text) for col, s in row.cells.items())]


def shortfalls(document: Document, pages: Sequence[Page], shape: Shape, content: Any) -> Iterator[Flag]:
    arrays: dict[tuple[Path, Shape], list[Item]] = defaultdict(list)
    _gather(shape, content, (), arrays)
    taken = {grid for items in arrays.values() for grid in sources(items)}
    cited = {value.spot.row for value in values_in(content)}
    spare = [grid for grid in document.grids if grid not in taken and not cited.issuperset(entries(grid))]
    for (path, array), items in arrays.items():
        if items:
            details = [*_short(items, spare), *_astray(document, array.child(), items, spare)]
        else:
            details = [*_empty(document, array.child(), spare, cited, bool(taken))]
        yield from (Flag(pointer=pointer_to(path), code="short_of_items", detail=detail) for detail in details)
        if len(places := _places(items)) > 1:
            detail = f"Its items come from places that are not alike: {' and '.join(places[:4])}."
            yield Flag(pointer=pointer_to(path), code="uncertain_rows", detail=detail)
    yield from unread_pages(pages, [region for grid in taken for region in grid.regions])


def unread_pages(pages: Sequence[Page], regions: Sequence[Region]) -> Iterator[Flag]:
    """`regions` are those of the tables that were copied."""
    for page in pages:
        if page.status == "failed" or (page.unread and page.coverage < LEAST_COVERAGE) or _is_torn(page, regions):
            detail = f"Page {page.number} was not read whole, so values may be missing."
            yield Flag(pointer="", code="page_unread", detail=detail)


def _only_cites_sum(item: Item) -> bool:
    """Such as an invoice in a list of them: it has its total from a table, and the rest from elsewhere."""
    rows = {value.spot.row for value in values_in(item.content)}
    return item.row is not None and len(rows) > 1 and is_sum(item.row)


def _gather(
    shape: Shape, content: Any, path: Path, into: dict[tuple[Path, Shape], list[Item]], is_inner: bool = False
) -> None:
    """The arrays inside an array's items count as one, under the outer array's path."""
    if isinstance(content, list):
        into[path, shape] += content
        inner = shape.child()
        for item in content:
            _gather(inner, item.content, path, into, True)
    elif not content and (shape.is_array or (shape.inner and not shape.inner.is_scalar)):
        into[path, shape] += []  # null for an array, or an open object with no members
    elif isinstance(content, dict):
        for key, value in content.items():
            _gather(shape.child(key), value, path if is_inner else (*path, key), into, is_inner)


def _short(items: Sequence[Item], spare: Sequence[Grid]) -> Iterator[str]:
    grids = sources(items)
    for grid in grids:
        if left := unlisted(grid, items):
            yield f"{len(left)} of the {len(entries(grid))} rows of {grid.name} are not among its items."
    for other in spare:
        if like := next((grid for grid in grids if are_kin(grid, other) and unlisted(other, items, grid)), None):
            yield f"It has no row of {other.name}, which has the same columns as {like.name}."


def _astray(document: Document, item: Shape, items: Sequence[Item], spare: Sequence[Grid]) -> Iterator[str]:
    """An item or two from the text, or from a table of totals, do not excuse the table that the array is for."""
    if all(is_sum(one.row) for one in items if one.row and one.row.grid):
        for grid in spare:
            if is_named_for(document, grid, item):
                yield f"It has no row of {grid.name}, whose headers name its fields."


def _places(items: Sequence[Item]) -> list[str]:
    """If the items are a table's rows, every kind of place that they are from."""
    if all(grid.is_list for grid in sources(items)):
        return []
    kinds: list[Grid] = []
    for grid in dict.fromkeys(item.row.grid for item in items if item.row and item.row.grid):
        kinds += [] if any(are_kin(kind, grid) for kind in kinds) else [grid]
    is_in_text = any(not item.row or not (item.row.grid or item.row.is_header) for item in items)
    return [grid.name for grid in kinds] + ["the text"] * is_in_text


def _empty(document: Document, item: Shape, spare: Sequence[Grid], cited: set[Row], has_other: bool) -> Iterator[str]:
    """`has_other` if another array has a table. One row under other headers is then a form, such as of terms."""
    for grid in spare:
        rows = entries(grid)
        is_form = has_other and len(rows) == 1 and not grid.is_list and not by_name(document, grid, item)
        if not is_form and not _holds_fields(grid, cited):
            yield f"It is empty, and nothing accounts for the {len(rows)} rows of {grid.name}."
            return


def _holds_fields(grid: Grid, cited: set[Row]) -> bool:
    """Whether it is labels and values that fields are taken from. A total under its items does not make it so."""
    if any(grid.headers) or grid.is_list:
        return False
    rows = entries(grid)
    return not cited.isdisjoint(grid.rows if 2 * len(rows) <= len(grid.rows) else rows)


def _is_torn(page: Page, regions: Iterable[Region]) -> bool:
    reach = NEAR * page.height
    boxes = (region.bbox for region in regions if region.page == page.number)
    return bool(page.unread) and any(
        x0 < box[2] and box[0] < x1 and y0 - reach < box[3] and box[1] < y1 + reach
        for box in boxes
        for x0, y0, x1, y1 in (unread.bbox for unread in page.unread)
    )
