"""From pages to a result: stitch the tables, number them, and work out what they mean."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from layout.result import Document, Doubt, EngineInfo, File, LabelledValue, Page, PageResult, Result, Review, Table
from layout.semantics.bundles import split_by_document
from layout.semantics.interpretation import interpret
from layout.storage.packed import packed
from layout.structure.heading_levels import with_levels
from layout.structure.repeated_headers import with_headers_and_footers
from layout.structure.stitch.continuation import find_continuation
from layout.structure.stitch.joining import append_continuation
from layout.structure.stitch.lone_header import with_lone_header

MAX_UNPACKED_PAGES = 20  # from here on, tables' cells are packed to keep memory flat


def assemble(
    file: File,
    engine: EngineInfo,
    parts: Iterable[PageResult],
    stitch: bool = True,
    locale: str | None = None,
    documents: Sequence[Document] = (),
) -> Result:
    """Returns the result of these pages, which must be in order. It holds two of them at a time, and changes none.

    No table is joined across two of the `documents`.
    """
    starts = {document.pages[0] for document in documents}
    pages: list[Page] = []
    tables: list[Table] = []
    doubts: list[Doubt] = []
    fields: list[LabelledValue] = []
    for part, after in pairwise(chain(parts, [None])):
        assert part
        if stitch and after and after.page.number not in starts:
            part = with_lone_header(part, after)
        ids: dict[str, str] = {}
        fields += part.fields
        doubts += _doubts_about(part, None)
        for table in part.tables:
            own_doubts = _doubts_about(part, table.id)
            before = part.page if ids or not pages or part.page.number in starts else pages[-1]
            may_join = stitch and tables and tables[-1].regions[-1].page == before.number
            if may_join and (continuation := find_continuation(tables[-1], before, table, part.page)):
                own_doubts = append_continuation(tables[-1], table, continuation, own_doubts)
            else:
                own = {"id": f"t{len(tables) + 1}", "regions": [*table.regions], "rows": [*table.rows]}
                tables.append(table.model_copy(update=own))
            if len(pages) >= MAX_UNPACKED_PAGES:
                tables[-1].cells = packed(tables[-1].cells)
            ids[table.id] = tables[-1].id
            doubts += [doubt.model_copy(update={"table_id": tables[-1].id}) for doubt in own_doubts]
        pages.append(_with_table_ids(part.page, ids))
    review = Review(needed=True, unread_regions=0, disputed_cells=0)
    stitched = Result(
        status="failed", review=review, file=file, engine=engine, pages=pages, tables=tables, doubts=doubts,
        fields=fields, documents=list(documents),
    )  # fmt: skip
    stitched.pages = [
        page for own in split_by_document(stitched) for page in with_levels(with_headers_and_footers(own.pages))
    ]
    return interpret(stitched, locale)  # which also sets the status and the review


def _doubts_about(part: PageResult, table_id: str | None) -> list[Doubt]:
    return [doubt for doubt in part.doubts if doubt.table_id == table_id]


def _with_table_ids(page: Page, ids: dict[str, str]) -> Page:
    elements = [e.model_copy(update={"table_id": ids[e.table_id]}) if e.table_id else e for e in page.elements]
    return page.model_copy(update={"elements": elements})


def needs_review(part: PageResult, locale: str | None) -> bool:
    """Returns whether a page would need review if it were the entire document."""
    file, engine = File(name="", sha256="", page_count=1), EngineInfo(kind="native", model=None, version="", options={})
    return assemble(file, engine, [part], locale=locale).review.needed
