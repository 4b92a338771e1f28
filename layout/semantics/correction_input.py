"""What every correction shares: its limits, and the checks on the texts and places that a reviewer sends."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from layout.boxes import Box
from layout.errors import BadOption, NotFound
from layout.result import BBox, Page, Result, Table

MAX_TEXT_CHARS = 32_000  # a spreadsheet's cell holds little more
REVIEWED: dict[str, Any] = {"source": "reviewer", "check": "confirmed", "confidence": None}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Place(Strict):
    page: int
    bbox: BBox


def bad_correction(detail: str) -> BadOption:
    return BadOption("bad_correction", detail)


def no_such_table() -> NotFound:
    return NotFound("table_not_found", "The job has no such table. They are counted from t1.")


def table_at(result: Result, table_id: str) -> Table:
    if not (table := next((table for table in result.tables if table.id == table_id), None)):
        raise no_such_table()
    return table


def page_at(result: Result, number: int) -> Page:
    if not (page := next((page for page in result.pages if page.number == number), None)):
        raise NotFound("page_not_found", f"The result has no page {number}.")
    return page


def box_on(page: Page, bbox: BBox) -> Box:
    """Returns the part of the box that is on the page, which must not be empty."""
    box = Box(*bbox).clipped(Box(0, 0, page.width, page.height))
    if not box.area:
        size = f"{page.width:g} by {page.height:g} {page.unit}"
        raise bad_correction(f"`bbox` has no area on page {page.number}, which is {size}. It is [x0, y0, x1, y1].")
    return box


def valid_text(text: str, own: str | None = None) -> str:
    """Returns the text with one kind of line end. The one that was read, `own`, is always valid."""
    if text == own:
        return text
    text = text.replace("\r\n", "\n")
    if found := _CONTROL.search(text):
        raise bad_correction(f"A text has the control character U+{ord(found[0]):04X}.")
    return text


def valid_header_rows(header_rows: int, n_rows: int) -> int:
    if header_rows > n_rows:
        raise bad_correction(f"`header_rows` is {header_rows}, and the table has {n_rows} rows.")
    return header_rows


def next_table_number(result: Result, least: int) -> int:
    """Returns the number for a new table's id: past all that the result has, and `least` or more."""
    return max(least, 1 + max((int(table.id[1:]) for table in result.tables), default=0))
