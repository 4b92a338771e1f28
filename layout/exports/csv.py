"""The tables as CSV, in the form that Excel opens: UTF-8 with a byte order mark, and CRLF."""

import csv
import io
import re
from collections.abc import Iterable

from layout.exports.presentation import caption, incomplete_notice, printable
from layout.result import Result
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

# Excel splits a line at semicolons in many locales, and then heeds no quotes within it. So a cell can also start after
# a semicolon or a line break in the text, and it runs on over the commas.
_PART = re.compile(r"[^;\t\n]+")
_FORMULA = re.compile(r'[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20]')
_CALL = re.compile(r"[-+*/&^=<>]\s*[\w.]*[(|]")  # an operator, and then a function or a program
_NEGATIVE = re.compile(rf"-({CURRENCY_SIGN}? ?[.,]?[0-9][0-9.,' \xa0\u202f]*[%{CURRENCY_SIGNS}]?)?")  # or a dash


def to_csv(result: Result) -> bytes:
    """Returns the tables as CSV. One is just its grid. Several have a caption each, and an empty line between them."""
    blocks = [[[caption(table)]] * (len(result.tables) > 1) + table.rows for table in result.tables]
    if note := incomplete_notice(result):
        blocks.append([[note]])
    return csv_bytes([row for rows in blocks for row in (list[str](), *rows)][1:])


def csv_bytes(rows: Iterable[list[str]]) -> bytes:
    """Returns rows as a CSV file in which no text is a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_row, rows))
    return text.getvalue().encode("utf-8-sig")


def _escape_row(row: list[str]) -> list[str]:
    has_call = any(map(_CALL.search, row))
    return [_escape_formulas(printable(text), not col, has_call) for col, text in enumerate(row)]


def _escape_formulas(text: str, starts_line: bool, row_has_call: bool) -> str:
    """Puts an apostrophe wherever a spreadsheet would start a formula.

    A negative number is left alone, unless it could run on into a formula, as "-1,5+HYPERLINK(…)" does.
    """

    def guarded(part: re.Match[str]) -> str:
        may_run_on = row_has_call if part.start() else part[0] != text or (row_has_call and starts_line)
        is_harmless = not _FORMULA.match(part[0]) or (_NEGATIVE.fullmatch(part[0].strip()) and not may_run_on)
        return part[0] if is_harmless else f"'{part[0]}"

    return "'" * text.startswith(("\t", "\n")) + _PART.sub(guarded, text)
