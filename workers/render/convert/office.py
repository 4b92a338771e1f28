"""Turns a Word, Excel or PowerPoint file into a PDF that declares the file's own tables."""

import tempfile
from pathlib import Path

import pymupdf
from lxml import etree

from workers.render.convert import odf
from workers.render.convert.cell_colours import colour_cells, tables_on
from workers.render.convert.libreoffice import LibreOffice
from workers.render.convert.odf import DRAW, FO, OFFICE, STYLE, SVG, TABLE, TEXT, Element
from workers.render.convert.office_files import prepare
from workers.render.convert.sheets import read_sheets
from workers.render.convert.tables import declare_tables
from workers.render.convert.typesetting import typeset

WORKBOOKS, PRESENTATIONS = (".xlsx", ".xlsb", ".xls", ".ods"), (".pptx", ".ppt", ".odp")
HREF = "{http://www.w3.org/1999/xlink}href"
OVERHANG_MARGIN = 10  # points of paper beyond a table that was larger than its page


def draw_office_file(path: Path, target: Path, seconds: float) -> None:
    """Writes the PDF. A sheet has no pages of its own, so it is typeset here. Raises `RefusedFile`."""
    with tempfile.TemporaryDirectory(dir=target.parent, ignore_cleanup_errors=True) as folder:
        file = prepare(path, Path(folder))
        office = LibreOffice(Path(folder), seconds, file.recalculates)
        if file.path.suffix in WORKBOOKS:
            with typeset(read_sheets(*office.convert([file.path], "fods"))) as document:
                document.ez_save(target)
        else:
            (flat,) = office.convert([file.path], "fodp" if file.path.suffix in PRESENTATIONS else "fodt")
            _print(office, flat, target)


def _print(office: LibreOffice, flat: Path, target: Path) -> None:
    root, twin = odf.parse(flat), flat.with_stem("twin")
    _remove_links(root)
    _show_whole_tables(root)
    root.getroottree().write(str(flat), encoding="utf-8", xml_declaration=True)
    colours = colour_cells(root)
    root.getroottree().write(str(twin), encoding="utf-8", xml_declaration=True)
    printed, *coloured = office.convert([flat, twin] if colours else [flat], "pdf")
    with pymupdf.open(printed) as document:
        for path in coloured:
            with pymupdf.open(path) as pages:
                for number in range(len(pages) if len(pages) == len(document) else 0):
                    declare_tables(document[number], tables_on(pages[number], colours))
        document.ez_save(target)


def _remove_links(root: Element) -> None:
    """Removes scripts, and all that points to another file. LibreOffice's settings forbid those too."""
    etree.strip_elements(root, f"{OFFICE}scripts", f"{TEXT}section-source", f"{OFFICE}dde-source", with_tail=False)
    for element in root.iterfind(f".//*[@{HREF}]"):
        if element.tag != f"{TEXT}a":
            del element.attrib[HREF]


def _show_whole_tables(root: Element) -> None:
    """Lets rows grow with their text, and enlarges the paper for a table that runs off it."""
    for row in root.iter(f"{STYLE}table-row-properties") if root.find(f".//{OFFICE}text") is not None else ():
        if height := row.attrib.pop(f"{STYLE}row-height", None):
            row.set(f"{STYLE}min-row-height", height)
    papers = [paper for paper in root.iter(f"{STYLE}page-layout-properties") if paper.get(f"{FO}page-width")]
    widest = max((odf.points(table.get(f"{STYLE}width")) for table in root.iter(f"{STYLE}table-properties")), default=0)
    is_too_wide = widest > max((_room(paper) for paper in papers), default=0)
    frames = root.findall(f"{OFFICE}body/{OFFICE}presentation/{DRAW}page/{DRAW}frame[{TABLE}table]")
    for paper in papers:
        margins = odf.points(paper.get(f"{FO}margin-left")) + odf.points(paper.get(f"{FO}margin-right"))
        needed = {"width": [widest + margins] if is_too_wide else [], "height": []}
        for side, start in (("width", "x"), ("height", "y")):
            needed[side] += [sum(odf.points(frame.get(SVG + name)) for name in (start, side)) for frame in frames]
            if (most := max(needed[side], default=0)) > odf.points(paper.get(f"{FO}page-{side}")):
                paper.set(f"{FO}page-{side}", f"{most + OVERHANG_MARGIN:.1f}pt")


def _room(paper: Element) -> float:
    """Returns the width from a page's left margin to its right edge."""
    return odf.points(paper.get(f"{FO}page-width")) - odf.points(paper.get(f"{FO}margin-left"))
