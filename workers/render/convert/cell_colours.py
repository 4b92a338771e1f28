"""Finds where LibreOffice puts each cell of a document's tables, from a twin in which each cell has its own colour.

A colour does not move anything, so the twin's pages are laid out as the document's are.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

import numpy as np
from lxml import etree

from layout.page.declared import DeclaredTable, Part
from workers.render.convert import odf
from workers.render.convert.odf import DRAW, FO, OFFICE, STYLE, TABLE, Element
from workers.render.convert.tables import Cell

FIRST_COLOUR = 0x5A0001
LOEXT = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}"


@dataclass(eq=False)
class _Table:
    header_rows: int  # that are repeated on each page
    seen_rows: set[int] = field(default_factory=set)  # on the pages so far


Colours = dict[int, tuple[_Table, Cell]]


def colour_cells(root: Element) -> Colours:
    """Gives each cell its own background. A table that holds another is for layout, and is left as it is."""
    styles = root.find(f"{OFFICE}automatic-styles")
    by_name = {style.get(f"{STYLE}name"): style for style in styles}
    used = {int(code, 16) for code in re.findall(rb'"#([0-9a-fA-F]{6})"', etree.tostring(root))}
    free, colours = (colour for colour in count(FIRST_COLOUR) if colour not in used), Colours()
    is_slides = root.find(f"{OFFICE}body/{OFFICE}presentation") is not None
    for element in root.find(f"{OFFICE}body").iter(f"{TABLE}table"):
        is_chart_data = next(element.iterancestors(f"{DRAW}object"), None) is not None
        if is_chart_data or element.find(f".//{TABLE}table") is not None:
            continue
        table = _Table(len(element.findall(f"{TABLE}table-header-rows/{TABLE}table-row")))
        for cell_element, cell in _cells(element):
            colours[colour := next(free)] = table, cell
            name = cell_element.get(f"{TABLE}style-name") or cell_element.getparent().get(
                f"{TABLE}default-cell-style-name"
            )
            styles.append(_coloured(by_name.get(name), f"{colour:06x}", is_slides))
            cell_element.set(f"{TABLE}style-name", f"cell{colour:06x}")
    return colours


def tables_on(page: Any, colours: Colours) -> list[DeclaredTable]:
    """Returns the tables on a page of the twin. Call it for each page in turn."""
    boxes: dict[_Table, dict[Cell, Any]] = defaultdict(dict)
    for drawing in page.get_drawings():
        colour = int.from_bytes(bytes(round(255 * share) for share in drawing.get("fill") or ()))
        if colour in colours:
            table, cell = colours[colour]
            boxes[table][cell] = drawing["rect"] | boxes[table].get(cell, drawing["rect"])
    return [declared for table, own in boxes.items() if (declared := _declared(table, own))]


def _cells(table: Element) -> Iterator[tuple[Element, Cell]]:
    for row, row_element in enumerate(odf.members(table, "table-row")):
        for element in list(row_element):  # a repeated cell is written out, so that each can have its colour
            for _ in range(int(element.attrib.pop(f"{TABLE}number-columns-repeated", 1)) - 1):
                element.addnext(copy.deepcopy(element))
        for col, element in enumerate(row_element.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell")):
            if element.tag == f"{TABLE}table-cell":
                spans = odf.count(element, "rows-spanned"), odf.count(element, "columns-spanned")
                yield element, Cell(row, col, odf.text_of(element), *spans)


def _coloured(original: Element | None, code: str, is_slides: bool) -> Element:
    """Returns a copy of a cell's style with this background."""
    style: Element = etree.Element(f"{STYLE}style") if original is None else copy.deepcopy(original)
    style.attrib.update({f"{STYLE}name": f"cell{code}", f"{STYLE}family": "table-cell"})
    tag = f"{LOEXT}graphic-properties" if is_slides else f"{STYLE}table-cell-properties"
    if (properties := style.find(tag)) is None:
        properties = etree.SubElement(style, tag)
    fill = {f"{DRAW}fill": "solid", f"{DRAW}fill-color": f"#{code}", f"{DRAW}opacity": "100%"}
    properties.attrib.update(fill if is_slides else {f"{FO}background-color": f"#{code}"})
    return style


def _declared(table: _Table, boxes: dict[Cell, Any]) -> DeclaredTable | None:
    """Returns a table's part on a page, unless it is one cell, or its cells do not stand in the order of a grid."""
    rows = sorted({cell.row for cell in boxes if cell.row_span == 1} or {cell.row for cell in boxes})
    rows = sorted({*rows, *(cell.row for cell in boxes if cell.row not in table.seen_rows)})
    columns = sorted({cell.col for cell in boxes})
    across, down, cells = dict[int, float](), dict[int, float](), []
    for cell, box in boxes.items():
        top, bottom = np.searchsorted(rows, [cell.row, cell.row + cell.row_span]).tolist()
        left, right = np.searchsorted(columns, [cell.col, cell.col + cell.col_span]).tolist()
        if top == bottom:
            return None
        across |= {left: box.x0, right: box.x1}
        down |= {top: box.y0, bottom: box.y1}
        cells.append((top, left, bottom - top, right - left, cell.text))
    body = {row for row in rows if row >= table.header_rows}
    is_first, is_cut = not table.seen_rows, not table.seen_rows.isdisjoint(body)
    table.seen_rows.update(rows)
    xs, ys = [x for _, x in sorted(across.items())], [y for _, y in sorted(down.items())]
    is_grid = (len(xs), len(ys)) == (len(columns) + 1, len(rows) + 1)
    if len(cells) < 2 or not is_grid or any(a >= b for edges in (xs, ys) for a, b in pairwise(edges)):
        return None
    part: Part = "file" if is_first else "file, row continued" if is_cut else "file, continued"
    header_rows = len(rows) - len(body)
    return DeclaredTable(xs, ys, cells, (header_rows or None) if is_first else header_rows, part)
