"""Results made by hand, and a simulated model that fills schemas from them. It proves plumbing, and nothing else."""

import json

from layout.result import Cell, Element, EngineInfo, File, Page, PageResult, Region, Table
from layout.structure.assemble import assemble

PITCH, WIDTH = 12, 80


def obj(required=(), **properties):
    fields = {name: {"type": kind} if isinstance(kind, str) else kind for name, kind in properties.items()}
    return {"type": "object", "properties": fields, "required": list(required)}


def array(item, **more):
    return {"type": "array", "items": {"type": item} if isinstance(item, str) else item, **more}


def result_of(*pages, stitch=False):
    """A page is a list of blocks: a paragraph, a tuple of list items, or a table whose first row is its header.

    A table whose first row is None has no header.
    """
    file = File(name="made.pdf", sha256="0" * 64, page_count=len(pages))
    engine = EngineInfo(kind="native", model=None, version="0", options={})
    return assemble(file, engine, [_page(number, blocks) for number, blocks in enumerate(pages, 1)], stitch)


def text_at(result, citation):
    """The text of the cell or paragraph that a citation points to."""
    cells = [cell for table in result.tables for cell in table.cells if cell.page == citation.page]
    (text,) = {one.text for one in [*cells, *result.pages[citation.page - 1].elements] if one.bbox == citation.bbox}
    return text


def _page(number, blocks):
    elements, tables, y = [], [], 0
    for block in blocks:
        if isinstance(block, list):
            tables.append(_table(f"t{len(tables) + 1}", number, y, block))
            elements.append(Element(kind="table", bbox=tables[-1].regions[0].bbox, table_id=tables[-1].id))
            y += PITCH * (len(block) + 1)
            continue
        for text in [block] if isinstance(block, str) else block:
            kind = "text" if isinstance(block, str) else "list_item"
            elements.append(Element(kind=kind, bbox=(0, y, 500, y + PITCH), text=text, source="text_layer"))
            y += PITCH
    page = Page(number=number, width=612, height=792, unit="pt", status="clean", coverage=1, elements=elements)
    return PageResult(page=page, tables=tables)


def _table(id, page, y, given):
    rows = [row for row in given if row is not None]
    cells = [
        Cell(
            row=r, col=c, text=text, page=page, source="text_layer", check="unchecked",
            bbox=(c * WIDTH, y + r * PITCH, (c + 1) * WIDTH, y + (r + 1) * PITCH),
        )
        for r, row in enumerate(rows) for c, text in enumerate(row)
    ]  # fmt: skip
    return Table(
        id=id, regions=[Region(page=page, bbox=(0, y, WIDTH * len(rows[0]), y + PITCH * len(rows)))], title=None,
        n_rows=len(rows), n_cols=len(rows[0]), header_rows=given[0] is not None, needs_review=False, rows=rows,
        cells=cells,
    )  # fmt: skip


def read_schema_file(call):
    return call.body["response_format"]["json_schema"]["schema"]


def prompt_in(call):
    return call.body["messages"][0]["content"]


class Filler:
    """Knows the right data, and tells what is asked of it. It lists an item only if it is shown its first value."""

    def __init__(self, data, columns=None, rows="all"):
        self.data, self.mapping = data, {"columns": columns or {}, "rows": rows}

    def __call__(self, call):
        return json.dumps(self.answer(call))

    def answer(self, call):
        schema, shown = read_schema_file(call), prompt_in(call).partition("</document>")[0]
        return _pruned(self.mapping if "columns" in schema.get("properties", {}) else self.data, schema, shown)


def _pruned(value, schema, shown):
    if "properties" in schema:
        return {key: _pruned((value or {}).get(key), inner, shown) for key, inner in schema["properties"].items()}
    if schema["type"] == "array":
        firsts = [next(iter(item.values())) if isinstance(item, dict) else item for item in value or []]
        return [item for item, first in zip(value or [], firsts, strict=True) if str(first) in shown]
    return value
