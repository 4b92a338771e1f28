"""Results made by hand, for what is a function of one."""

from layout.assemble import assemble
from layout.result import Cell, Element, EngineInfo, File, Page, PageResult, Region, Table, Unread

BOX = (10, 20, 30, 40)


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


def page(*parts, number=1, unread=False):
    """Each part is a table, or a kind and its text."""
    tables, elements = [], []
    for part in parts:
        if isinstance(part, Table):
            moved = {"regions": [Region(page=number, bbox=BOX)], "id": f"t{len(tables) + 1}"}
            cells = [cell.model_copy(update={"page": number}) for cell in part.cells]
            tables.append(part.model_copy(update=moved | {"cells": cells}))
            elements.append(Element(kind="table", bbox=BOX, table_id=tables[-1].id))
        else:
            elements.append(Element(kind=part[0], bbox=BOX, text=part[1], source="model"))
    about = Page(
        number=number, width=612, height=792, unit="pt", status="partial" if unread else "clean", coverage=1,
        elements=elements, unread=[Unread(bbox=BOX, reason="budget")] * unread,
    )  # fmt: skip
    return PageResult(page=about, tables=tables)


def result(*pages, name="claim.pdf"):
    engine = EngineInfo(kind="native", model=None, version="0", options={})
    return assemble(File(name=name, sha256="0" * 64, page_count=len(pages)), engine, pages, stitch=False)
