"""Results made by hand, for what is a function of one."""

from layout.result import Cell, Doubt, Element, EngineInfo, File, Page, PageResult, Region, Table, Unread
from layout.structure.assemble import assemble

BOX = (10, 20, 30, 40)
MARGIN = (560, 700, 600, 720)  # where a page has nothing


def line(at):
    """The box of a page's part, if that is a text."""
    return (50, 100 + 20 * at, 500, 115 + 20 * at)


def doubt(detail, *place, bbox=BOX, kind="text"):
    """`place` is nothing, a table's id, or that with a row and a column."""
    where = dict(zip(("table_id", "row", "col"), place, strict=False))
    return Doubt(kind=kind, detail=detail, page=1, bbox=bbox, **where)


def table(rows, title=None, header_rows=1, spans=None, disputed=()):
    """None stands for a place that a merged cell covers, and `spans` has each such cell's rows and columns."""
    cells = [
        Cell(
            row=row, col=col, text=text, page=1, bbox=BOX, source="model",
            check="disputed" if (row, col) in disputed else "confirmed",
            **dict(zip(("row_span", "col_span"), (spans or {}).get((row, col), (1, 1)), strict=True)),
        )
        for row, texts in enumerate(rows) for col, text in enumerate(texts) if text is not None
    ]  # fmt: skip
    return Table(
        id="t1", regions=[Region(page=1, bbox=BOX)], title=title, n_rows=len(rows), n_cols=len(rows[0]),
        header_rows=header_rows, needs_review=bool(disputed), cells=cells,
        rows=[[text or "" for text in texts] for texts in rows],
    )  # fmt: skip


def page(*parts, number=1, unread=False, doubts=()):
    """Each part is a table, or a kind and its text."""
    tables, elements = [], []
    for part in parts:
        if isinstance(part, Table):
            moved = {"regions": [Region(page=number, bbox=BOX)], "id": f"t{len(tables) + 1}"}
            cells = [cell.model_copy(update={"page": number}) for cell in part.cells]
            tables.append(part.model_copy(update=moved | {"cells": cells}))
            elements.append(Element(kind="table", bbox=BOX, table_id=tables[-1].id))
        else:
            elements.append(Element(kind=part[0], bbox=line(len(elements)), text=part[1], source="model"))
    about = Page(
        number=number, width=612, height=792, unit="pt", status="partial" if unread else "clean", coverage=1,
        elements=elements, unread=[Unread(bbox=BOX, reason="budget")] * unread,
    )  # fmt: skip
    for one in tables:
        one.needs_review |= any(doubt.table_id == one.id for doubt in doubts)
    return PageResult(page=about, tables=tables, doubts=[one.model_copy(update={"page": number}) for one in doubts])


def doubtful():
    """A page with a disputed cell, and a doubt about each of a cell, a table, a word of a text and a bare place."""
    fares = table([["Item", "Amount"], ["Taxi", "72.50"], ["Hotel", "4,484.83"], ["Bus", "2.00"]], disputed=[(1, 1)])
    fares.cells[3].other_text = "12.50"
    fares.cells[5] = fares.cells[5].model_copy(update={"source": "ocr", "check": "unchecked", "confidence": 0.62})
    doubts = [
        doubt("It may be 4.484.83.", "t1", 2, 1),
        doubt("The header could be two rows.", "t1", bbox=(10, 45, 300, 90), kind="structure"),
        doubt("It may be 8O.", bbox=(200, 121, 220, 134)),
        doubt("These figures are in no table.", bbox=MARGIN, kind="structure"),
    ]
    return page(fares, ("text", "Pay within 80 days."), ("text", "Thank you."), doubts=doubts)


def result(*pages, name="claim.pdf"):
    engine = EngineInfo(kind="native", model=None, version="0", options={})
    return assemble(File(name=name, sha256="0" * 64, page_count=len(pages)), engine, pages, stitch=False)
