"""Writing worksheets within Excel's limits, with text that stays text."""

import io
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from layout.exports.presentation import printable
from layout.exports.sheets import SheetPlan

MAX_NAME_LENGTH, MAX_TEXT_LENGTH = 31, 32_767  # Excel's, in UTF-16 units
MIN_WIDTH, MAX_WIDTH = 8, 60  # characters
DOUBT_COLOUR, REVIEW_COLOUR = "#FFE08A", "#C00000"
TEXT, DATE = "@", "yyyy-mm-dd"
NOTE_SIZE = {"width": 320, "height": 120}  # pixels: Excel's own cuts a note off after some ten words


class SheetCell(NamedTuple):
    """What a worksheet's cell holds. One with a note is yellow."""

    value: str | float = ""
    number_format: str = TEXT
    note: str = ""
    printed: str = ""  # a number or a date, as the document has it

    @property
    def shown(self) -> str:
        return self.printed or str(self.value)

    @property
    def width(self) -> int:
        return len(DATE if self.number_format == DATE else self.shown)


class SheetWriter:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(self._new_style)

    def sheet(self, name: str) -> Worksheet:
        return self._book.add_worksheet(name)

    def style(self, entry: SheetCell, is_header: bool) -> Format:
        return self._style(entry.number_format, is_header, bool(entry.note))

    def write(self, sheet: Worksheet, row: int, col: int, entry: SheetCell, is_header: bool = False) -> None:
        if isinstance(entry.value, str):
            _write_text(sheet, row, col, entry.value, self.style(entry, is_header))
        else:
            sheet.write_number(row, col, entry.value, self.style(entry, is_header))
        if note := printable(entry.note):
            sheet.write_comment(row, col, split_for_cells(note)[0], NOTE_SIZE)

    def listing(
        self, name: str, header: Sequence[str], rows: Sequence[Sequence[SheetCell]], title: str = ""
    ) -> list[Worksheet]:
        """Writes rows under a header, on as many sheets as it takes."""
        rows = [[SheetCell(text) for text in header], *rows]
        plan, widths = SheetPlan(len(rows), len(header), 1), [0] * len(header)
        sheets = [self.sheet(sheet_name(name, n, title)) for n in range(plan.count)]
        for row, entries in enumerate(rows):
            for col, entry in enumerate(entries):
                widths[col] = max(widths[col], entry.width)
                for piece in plan.pieces(row, col) if entry.value != "" or entry.note else ():
                    self.write(sheets[piece.sheet], piece.row, piece.col, entry, not row)
        for n, sheet in enumerate(sheets):
            fit_columns(sheet, widths[plan.columns(n)], 1, len(rows))
        return sheets

    def _new_style(self, number_format: str, is_header: bool, is_noted: bool) -> Format:
        style = {"num_format": number_format, "bold": is_header, "valign": "top", "text_wrap": number_format == TEXT}
        return self._book.add_format(style | ({"bg_color": DOUBT_COLOUR} if is_noted else {}))


def build_workbook(fill: Callable[[SheetWriter], None]) -> bytes:
    """Returns the workbook that `fill` writes. It uses no temporary files, which a kill would leave behind."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        fill(SheetWriter(book))
    return content.getvalue()


def sheet_name(key: str, index: int = 0, title: str = "") -> str:
    """Returns a valid name, which `key` must keep unique. `index` counts the sheets that one grid takes."""
    name = f"{key}{f'-{index + 1}' if index else ''} {title}"
    name = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(name)).split())
    return name.encode("utf-16-le")[: 2 * MAX_NAME_LENGTH].decode("utf-16-le", "ignore").rstrip("' ")


def fit_columns(sheet: Worksheet, widths: Sequence[int], header_rows: int, n_rows: int) -> None:
    for col, width in enumerate(widths):
        sheet.set_column(col, col, min(MAX_WIDTH, max(MIN_WIDTH, width + 3)))
    if 0 < header_rows < n_rows:
        sheet.freeze_panes(header_rows, 0)


def split_for_cells(text: str) -> list[str]:
    size = MAX_TEXT_LENGTH // 2 - 100 if utf16_length(text) > MAX_TEXT_LENGTH else MAX_TEXT_LENGTH
    return [text[start : start + size] for start in range(0, len(text), size)]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _write_text(sheet: Worksheet, row: int, col: int, text: str, style: Format) -> None:
    text = printable(text)
    text = (
        text
        if utf16_length(text) <= MAX_TEXT_LENGTH
        else f"{split_for_cells(text)[0]}… (all of it is on the sheet Text)"
    )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, col, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, col, text, style)
    else:
        sheet.write_blank(row, col, None, style)
