"""Writing worksheets within Excel's limits, with text that stays text."""

import io
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from layout.exports.reading import printable
from layout.exports.sheets import Sheets

LONGEST_NAME, LONGEST_TEXT = 31, 32_767  # Excel's, in UTF-16 units
NARROWEST, WIDEST = 8, 60  # characters
DOUBT, ALARM = "#FFE08A", "#C00000"
TEXT, DATE = "@", "yyyy-mm-dd"
NOTE_SIZE = {"width": 320, "height": 120}  # pixels: Excel's own cuts a note off after some ten words


class Entry(NamedTuple):
    """What a worksheet's cell holds. One with a note is yellow."""

    value: str | float = ""
    pattern: str = TEXT  # its number format
    note: str = ""
    printed: str = ""  # a number or a date, as the document has it

    @property
    def shown(self) -> str:
        return self.printed or str(self.value)

    @property
    def width(self) -> int:
        return len(DATE if self.pattern == DATE else self.shown)


class Book:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._style = cache(self._new_style)

    def sheet(self, name: str) -> Worksheet:
        return self._book.add_worksheet(name)

    def style(self, entry: Entry, is_header: bool) -> Format:
        return self._style(entry.pattern, is_header, bool(entry.note))

    def write(self, sheet: Worksheet, row: int, col: int, entry: Entry, is_header: bool = False) -> None:
        if isinstance(entry.value, str):
            _write_text(sheet, row, col, entry.value, self.style(entry, is_header))
        else:
            sheet.write_number(row, col, entry.value, self.style(entry, is_header))
        if note := printable(entry.note):
            sheet.write_comment(row, col, in_parts(note)[0], NOTE_SIZE)

    def listing(
        self, name: str, header: Sequence[str], rows: Sequence[Sequence[Entry]], title: str = ""
    ) -> list[Worksheet]:
        """On as many sheets as it takes."""
        rows = [[Entry(text) for text in header], *rows]
        plan, widths = Sheets(len(rows), len(header), 1), [0] * len(header)
        sheets = [self.sheet(sheet_name(name, n, title)) for n in range(plan.count)]
        for row, entries in enumerate(rows):
            for col, entry in enumerate(entries):
                widths[col] = max(widths[col], entry.width)
                for piece in plan.pieces(row, col) if entry.value != "" or entry.note else ():
                    self.write(sheets[piece.sheet], piece.row, piece.col, entry, not row)
        for n, sheet in enumerate(sheets):
            fit(sheet, widths[plan.columns(n)], 1, len(rows))
        return sheets

    def _new_style(self, pattern: str, is_header: bool, is_noted: bool) -> Format:
        style = {"num_format": pattern, "bold": is_header, "valign": "top", "text_wrap": pattern == TEXT}
        return self._book.add_format(style | ({"bg_color": DOUBT} if is_noted else {}))


def written(fill: Callable[[Book], None]) -> bytes:
    """Returns the workbook that `fill` writes. It uses no temporary files, which a kill would leave behind."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        fill(Book(book))
    return content.getvalue()


def sheet_name(key: str, index: int = 0, title: str = "") -> str:
    """`key` must keep it unique. `index` counts the sheets that one grid takes."""
    name = f"{key}{f'-{index + 1}' if index else ''} {title}"
    name = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(name)).split())
    return name.encode("utf-16-le")[: 2 * LONGEST_NAME].decode("utf-16-le", "ignore").rstrip("' ")


def fit(sheet: Worksheet, widths: Sequence[int], header_rows: int, n_rows: int) -> None:
    for col, width in enumerate(widths):
        sheet.set_column(col, col, min(WIDEST, max(NARROWEST, width + 3)))
    if 0 < header_rows < n_rows:
        sheet.freeze_panes(header_rows, 0)


def in_parts(text: str) -> list[str]:
    size = LONGEST_TEXT // 2 - 100 if units(text) > LONGEST_TEXT else LONGEST_TEXT
    return [text[start : start + size] for start in range(0, len(text), size)]


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _write_text(sheet: Worksheet, row: int, col: int, text: str, style: Format) -> None:
    text = printable(text)
    text = text if units(text) <= LONGEST_TEXT else f"{in_parts(text)[0]}… (all of it is on the sheet Text)"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, col, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, col, text, style)
    else:
        sheet.write_blank(row, col, None, style)
