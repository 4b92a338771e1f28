"""The tables as CSV, in the form that Excel opens: UTF-8 with a byte order mark, and CRLF."""

import csv
import io
import re

from layout.exports.reading import caption, incomplete, printable
from layout.result import Result

_FORMULA = re.compile(r"[\t\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_NEGATIVE = re.compile(r"-([$€£¥₹]? ?[.,]?[0-9][0-9.,' \xa0\u202f]*[%$€£¥₹]?)?")  # or a dash for nothing


def to_csv(result: Result) -> bytes:
    """One table is its grid and no more. Several have a caption each, and an empty line between them."""
    blocks = [[[caption(table)]] * (len(result.tables) > 1) + table.rows for table in result.tables]
    if note := incomplete(result):
        blocks.append([[note]])
    text = io.StringIO()
    writer = csv.writer(text)
    for index, rows in enumerate(blocks):
        writer.writerows([[]] * bool(index) + [[_inert(printable(cell)) for cell in row] for row in rows])
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text
