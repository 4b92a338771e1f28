"""Parses the inside of an HTML table, even with ragged rows and unclosed tags."""

from layout.answers.dialects.events import OTSL_CELLS, CellStart, Event, RowEnd
from layout.answers.dialects.numbers import parse_span
from layout.answers.dialects.tags import Tag

TABLE_TAGS = {"thead", "tbody", "tfoot", "tr", "td", "th", "nl", *OTSL_CELLS}  # PaddleOCR-VL's OTSL has no wrapper


class HtmlTable:
    def __init__(self, is_otsl: bool = False) -> None:
        self.is_otsl = is_otsl
        self.depth = 1  # a table inside a cell is read as that cell's text
        self.is_open = self.in_cell = False
        self._in_row = self._in_head = False

    def step(self, tag: Tag) -> list[Event]:
        """Returns the events for one of `TABLE_TAGS`."""
        if tag.name in ("td", "th", *OTSL_CELLS):
            self.in_cell = not tag.is_end
            if tag.is_end:
                return []
            self._in_row = True
            rows, columns = (parse_span(tag.attributes.get(name, "")) for name in ("rowspan", "colspan"))
            return [OTSL_CELLS.get(tag.name) or CellStart(tag.name == "th" or self._in_head, rows, columns)]
        if tag.name != "tr":
            self._in_head = tag.name == "thead" and not tag.is_end
        return self.end_row()

    def end_row(self) -> list[Event]:
        was_in, self._in_row, self.in_cell = self._in_row, False, False
        return [RowEnd()] if was_in else []
