"""From pages to a document: number the tables, and sum up."""

from collections.abc import Iterable

from layout.result import EngineInfo, File, Page, PageResult, Result, Review, Status, Table


def assemble(file: File, engine: EngineInfo, parts: Iterable[PageResult]) -> Result:
    pages: list[Page] = []
    tables: list[Table] = []
    for part in sorted(parts, key=lambda part: part.page.number):
        part = part.model_copy(deep=True)
        ids = {table.id: f"t{number}" for number, table in enumerate(part.tables, len(tables) + 1)}
        for table in part.tables:
            table.id = ids[table.id]
        for element in part.page.elements:
            element.table_id = element.table_id and ids[element.table_id]
        pages.append(part.page)
        tables += part.tables
    status = _status({page.status for page in pages})
    disputed = sum(cell.check == "disputed" for table in tables for cell in table.cells)
    review = Review(
        needed=status in ("partial", "failed") or disputed > 0,
        unread_regions=sum(len(page.unread) for page in pages),
        disputed_cells=disputed,
    )
    return Result(status=status, review=review, file=file, engine=engine, pages=pages, tables=tables)


def _status(pages: set[Status]) -> Status:
    if pages == {"failed"}:
        return "failed"
    if pages & {"partial", "failed"}:
        return "partial"
    return "recovered" if "recovered" in pages else "clean"
