"""From pages to a document: stitch the tables, number them, work out what they mean, and sum up."""

from collections.abc import Callable, Iterable
from itertools import chain, pairwise

from layout.result import (
    Cell,
    Doubt,
    EngineInfo,
    File,
    LabelledValue,
    Page,
    PageResult,
    Result,
    Table,
)
from layout.semantics.interpretation import with_meaning
from layout.semantics.review import review_of, status_of
from layout.structure.heading_levels import with_levels
from layout.structure.running_heads import with_running_texts
from layout.structure.stitch.continuation import continuation
from layout.structure.stitch.joining import extend
from layout.structure.stitch.lone_header import with_lone_header


def assemble(
    file: File, engine: EngineInfo, parts: Iterable[PageResult], stitch: bool = True, locale: str | None = None
) -> Result:
    return assemble_in_order(file, engine, sorted(parts, key=lambda part: part.page.number), stitch, locale, list)


def assemble_in_order(
    file: File,
    engine: EngineInfo,
    parts: Iterable[PageResult],
    stitch: bool,
    locale: str | None,
    keep: Callable[[Iterable[Cell]], list[Cell]],
) -> Result:
    """It holds two parts at a time. `keep` makes a table's cells: `list`, or `packed` to save memory."""
    pages: list[Page] = []
    tables: list[Table] = []
    doubts: list[Doubt] = []
    fields: list[LabelledValue] = []
    for part, after in pairwise(chain(parts, [None])):
        assert part
        if stitch and after:
            part = with_lone_header(part, after)
        ids: dict[str, str] = {}
        fields += part.fields
        doubts += _doubts_about(part, None)
        for table in part.tables:
            own_doubts = _doubts_about(part, table.id)
            before = part.page if ids or not pages else pages[-1]
            may_join = stitch and tables and tables[-1].regions[-1].page == before.number
            if may_join and (joint := continuation(tables[-1], before, table, part.page)):
                own_doubts = extend(tables[-1], table, joint, own_doubts)
            else:
                own = {"regions": [*table.regions], "rows": [*table.rows], "cells": keep(table.cells)}
                tables.append(table.model_copy(update={"id": f"t{len(tables) + 1}", **own}))
            ids[table.id] = tables[-1].id
            doubts += [doubt.model_copy(update={"table_id": tables[-1].id}) for doubt in own_doubts]
        pages.append(_with_table_ids(part.page, ids))
    pages = with_levels(with_running_texts(pages))
    may_swap = not engine.options.get("model_only")
    locale, tables, doubts, fields = with_meaning(pages, tables, doubts, fields, locale, may_swap, keep)
    status, review = status_of(pages), review_of(pages, tables, doubts)
    return Result(
        status=status, review=review, file=file, engine=engine, locale=locale, pages=pages, tables=tables,
        doubts=doubts, fields=fields,
    )  # fmt: skip


def _doubts_about(part: PageResult, table_id: str | None) -> list[Doubt]:
    return [doubt for doubt in part.doubts if doubt.table_id == table_id]


def _with_table_ids(page: Page, ids: dict[str, str]) -> Page:
    elements = [e.model_copy(update={"table_id": ids[e.table_id]}) if e.table_id else e for e in page.elements]
    return page.model_copy(update={"elements": elements})


def needs_review(part: PageResult, locale: str | None) -> bool:
    """Whether a page would, if it were the whole document."""
    file, engine = File(name="", sha256="", page_count=1), EngineInfo(kind="native", model=None, version="", options={})
    return assemble(file, engine, [part.model_copy(deep=True)], locale=locale).review.needed
