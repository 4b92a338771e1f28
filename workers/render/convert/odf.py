"""Reads flat OpenDocument XML, into which LibreOffice first turns every Office file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

_URN = "urn:oasis:names:tc:opendocument:xmlns"
OFFICE, TABLE, TEXT, STYLE = (f"{{{_URN}:{name}:1.0}}" for name in ("office", "table", "text", "style"))
DRAW, FO, SVG = (f"{{{_URN}:{name}:1.0}}" for name in ("drawing", "xsl-fo-compatible", "svg-compatible"))
POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}

Element = Any


def parse(path: Path) -> Element:
    """Returns the root, without comments in the margin and without text that a tracked change has deleted."""
    root = etree.parse(str(path), etree.XMLParser(resolve_entities=False, huge_tree=True)).getroot()
    etree.strip_elements(root, f"{OFFICE}annotation", f"{TEXT}tracked-changes", with_tail=False)
    return root


def members(parent: Element, tag: str) -> Iterator[Element]:
    """Yields a table's rows or columns, from within any groups, but not those of a table inside it."""
    for child in parent:
        if child.tag == f"{TABLE}{tag}":
            yield child
        elif child.tag in (f"{TABLE}{tag}s", f"{TABLE}{tag}-group", f"{TABLE}table-header-{tag[6:]}s"):
            yield from members(child, tag)


def count(element: Element, what: str) -> int:
    """Returns an element's `rows-spanned`, `columns-repeated` or the like."""
    return int(element.get(f"{TABLE}number-{what}", 1))


def text_of(element: Element) -> str:
    """Returns the text of an element's own paragraphs, with a line for each."""
    lines = "\n".join("".join(_pieces(paragraph)) for paragraph in element.iterfind(f"{TEXT}p")).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _pieces(element: Element) -> Iterator[str]:
    yield {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}.get(element.tag, element.text or "")
    for child in element:
        yield from _pieces(child) if child.tag.startswith(TEXT) else ()
        yield child.tail or ""


def points(length: str | None) -> float:
    return float(length[:-2]) * POINTS[length[-2:]] if length and length[-2:] in POINTS else 0
