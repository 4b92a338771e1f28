"""Reads the cells that a workbook shows, each in full and in its number format, whatever its column's width."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from layout.errors import RefusedFile
from workers.render.convert import odf
from workers.render.convert.odf import DRAW, FO, OFFICE, STYLE, TABLE, Element
from workers.render.convert.sheet_tables import blocks_of
from workers.render.convert.tables import Block, Cell, Text

MAX_CELLS = 200_000  # that are filled, in all of a workbook's sheets
NUMBER_TYPES = ("float", "currency", "percentage")
_NUMERIC_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")
_THREE_DIGITS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})([.,])(\d{3})(?![\d.,])")  # thousands, or else decimals
_DECIMAL_MARK = re.compile(r"\d([.,])\d\d?(?![\d.,])")
_NEGATIVE = re.compile(r"[-−–(<▲△]|\b[CD]R\b", re.I)


def read_sheets(path: Path) -> list[list[Block]]:
    """Returns the texts and tables of each visible sheet of a flat OpenDocument file. Raises `RefusedFile`."""
    _check_count(path.read_bytes().count(b"office:value-type"))
    workbook = _Workbook(odf.parse(path))
    sections = []
    for sheet in workbook.sheets:
        shapes = sheet.iter(f"{DRAW}custom-shape", f"{DRAW}text-box")
        blocks = [*(Text(text) for text in map(odf.text_of, shapes) if text), *blocks_of(list(workbook.cells(sheet)))]
        sections += [[Text(sheet.get(f"{TABLE}name"), is_heading=True), *blocks]] if blocks else []
    if not sections:
        raise RefusedFile("file_empty", "The workbook shows no filled cell. If it has pictures, save it as a PDF.")
    return sections if sections[1:] else [sections[0][1:]]  # a lone sheet's name could pass for an invoice's seller


class _Workbook:
    def __init__(self, root: Element) -> None:
        styles = list(root.iter(f"{STYLE}style"))

        def named(properties: str, name: str, value: str) -> set[str]:
            found = (style for style in styles if style.find(f"{STYLE}{properties}[@{name}='{value}']") is not None)
            return {style.get(f"{STYLE}name") for style in found}

        self._bold = named("text-properties", f"{FO}font-weight", "bold")
        hidden = named("table-properties", f"{TABLE}display", "false")
        every = root.iterfind(f"{OFFICE}body/{OFFICE}spreadsheet/{TABLE}table")
        self.sheets = [
            sheet
            for sheet in every
            if sheet.get(f"{TABLE}style-name") not in hidden and sheet.find(f"{TABLE}table-source") is None
        ]
        numbers = (cell for cell in root.iter(f"{TABLE}table-cell") if cell.get(f"{OFFICE}value-type") in NUMBER_TYPES)
        self._decimal_marks = {mark for cell in numbers for mark in _DECIMAL_MARK.findall(odf.text_of(cell))}
        self._count = 0

    def cells(self, sheet: Element) -> Iterator[Cell]:
        """Yields the filled cells, numbered as if the hidden rows and columns were not there."""
        columns = list(_shown(sheet, "table-column", "columns-repeated"))
        rows = list(_shown(sheet, "table-row", "rows-repeated"))
        col_numbers, row_numbers = ([n for _, run in runs for n in run] for runs in (columns, rows))
        for element, run in rows:
            filled = list(self._row(element, col_numbers))
            self._count += len(filled) * len(run)
            _check_count(self._count)
            for row in run if filled else ():
                top = bisect_left(row_numbers, row)
                for cell in filled:
                    yield cell._replace(row=top, row_span=bisect_left(row_numbers, row + cell.row_span) - top)

    def _row(self, row: Element, col_numbers: list[int]) -> Iterator[Cell]:
        start = 0
        for element in row:
            run = range(start, start := start + odf.count(element, "columns-repeated"))
            text = self._text(element) if element.tag == f"{TABLE}table-cell" else ""
            for col in run if text else ():
                left, right = (bisect_left(col_numbers, n) for n in (col, col + odf.count(element, "columns-spanned")))
                is_value = element.get(f"{OFFICE}value-type") not in ("string", None)
                is_bold = element.get(f"{TABLE}style-name") in self._bold
                if left < right:
                    yield Cell(0, left, text, odf.count(element, "rows-spanned"), right - left, is_value, is_bold)

    def _text(self, cell: Element) -> str:
        """Returns what a cell shows, but written otherwise where a reader could take that for another value."""
        text, kind = odf.text_of(cell), cell.get(f"{OFFICE}value-type")
        if kind == "date":
            return _NUMERIC_DATE.sub(cell.get(f"{OFFICE}date-value", "").partition("T")[0], text, count=1)
        if kind not in NUMBER_TYPES or not any(map(str.isdigit, text)):
            return text
        value = float(cell.get(f"{OFFICE}value", 0)) * (100 if kind == "percentage" else 1)
        if match := _THREE_DIGITS.search(text):
            whole, mark, rest = match.groups()
            is_decimal = math.isclose(abs(value), float(f"{whole}.{rest}"), abs_tol=0.001)
            if self._decimal_marks != ({mark} if is_decimal else {".", ","} - {mark}):
                text = text.replace(match[0], f"{match[0]}0" if is_decimal else whole + rest)
        is_only_red = value < 0 and not _NEGATIVE.search(text) and re.search("[1-9]", text)
        return f"-{text}" if is_only_red else text


def _shown(sheet: Element, tag: str, repeated: str) -> Iterator[tuple[Element, range]]:
    """Yields each visible row or column, with the numbers that it stands for."""
    start = 0
    for element in odf.members(sheet, tag):
        run = range(start, start := start + odf.count(element, repeated))
        if element.get(f"{TABLE}visibility", "visible") == "visible":
            yield element, run


def _check_count(count: int) -> None:
    if count > MAX_CELLS:
        limit = f"The workbook has more than {MAX_CELLS:,} filled cells."
        raise RefusedFile("too_large", f"{limit} Split it, or delete the rows that you do not need.")
