"""Qwen3-VL's HTML, as real servers give it: boxes on any tag or on none, ragged rows, unclosed tags."""

import re
from html.parser import HTMLParser
from itertools import dropwhile

from layout.boxes import Box
from layout.dialects.events import Cell, Close, Event, Kind, Open, RowEnd, Text
from layout.dialects.pipes import PipeReader

SCALE = 1000
WIDEST_SPAN = 200

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "title", "heading"), "heading"),
    **dict.fromkeys(("img", "image", "picture", "figure", "chart"), "picture"),
    **dict.fromkeys(("header", "footer"), "furniture"),
    **dict.fromkeys(("formula", "math"), "formula"),
    "li": "list_item",
    "table": "table",
}
_BLOCKS = {"div", "p", "pre", "section", "address", "blockquote", "caption", "figcaption", *_KINDS} - {"title"}
_SILENT = {"style", "script", "title"}
_SCRIPTS = {"sup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")}
_NUMBER = re.compile(r"-?\d{1,6}(?:\.\d+)?")


class QwenParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._events: list[Event] = []
        self._pending: Open | None = None  # a wrapper passes its box and kind to the first thing in it
        self._pipes = PipeReader()
        self._table: Open | None = None
        self._item = 0  # the next number of an ordered list
        self._script: dict[int, int] = {}
        self._depth = 0  # of tables: one inside a cell is read as that cell's text
        self._in_cell = self._in_row = self._in_head = self._silent = False

    @property
    def is_aside(self) -> bool:
        return self._silent

    def push(self, text: str) -> list[Event]:
        self.feed(text)
        return self._take()

    def finish(self) -> list[Event]:
        self.feed("\n<br>")  # releases text that is held in case it is an entity
        if not self._depth:
            self._end_block()
        return self._take()

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        return self.parse_bogus_comment(i)  # the base class raises on `<![` with an unknown keyword

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        box = _box(attributes.get("data-bbox", ""))
        self._silent = tag in _SILENT
        if tag == "ol":
            self._item = _span(attributes.get("start", ""))
        if tag in _SCRIPTS:
            self._script = _SCRIPTS[tag]
        elif tag == "br":
            self.handle_data(" ")
        elif tag == "input" and attributes.get("type") in ("checkbox", "radio"):
            self.handle_data("☒ " if "checked" in attributes else "☐ ")
        elif self._depth and ((tag == "div" and box and not self._in_cell) or (tag == "table" and not self._in_cell)):
            self._end_table()  # it was never closed
            self.handle_starttag(tag, attrs)
        elif self._depth:
            self._start_in_table(tag, attributes)
        elif tag in ("tr", "td", "th"):
            self.handle_starttag("table", [])
            self._start_in_table(tag, attributes)
        elif tag in _BLOCKS or box:
            self._start_block(tag, attributes.get("class", "").split(), box)
        if tag == "li" and self._item:
            self.handle_data(f"{self._item}. ")
            self._item += 1

    def handle_endtag(self, tag: str) -> None:
        self._silent, self._script = False, {}
        self._item *= tag != "ol"
        if not self._depth:
            if tag in _BLOCKS:
                self._end_block()
        elif self._depth > 1:
            self._depth -= tag == "table"
        elif tag == "table" or (tag in ("div", "body", "html") and not self._in_cell):
            self._end_table()
        elif tag in ("td", "th"):
            self._in_cell = False
        elif tag in ("tr", "thead"):
            self._end_row()
            self._in_head &= tag == "tr"

    def handle_data(self, data: str) -> None:
        if self._silent:
            return
        data = data.translate(self._script)
        if self._in_cell:
            self._events.append(Text(data))
        elif self._depth:
            if self._table:  # a caption, which comes before the first row
                self._events.append(Text(data))
        else:
            self._add_prose(self._pipes.push(data))

    def _add_prose(self, events: list[Event]) -> None:
        if self._pending:
            events = list(dropwhile(_is_blank, events))
        if events and self._pending:
            if not isinstance(events[0], Open):
                kind = self._pending.kind
                self._events.append(Open("text" if kind == "table" else kind, self._pending.box))
            self._pending = None
        self._events += events

    def _start_block(self, tag: str, classes: list[str], box: Box | None) -> None:
        outer = self._pending
        named = next((_KINDS[name] for name in (tag, *classes) if name in _KINDS), None)
        if outer and not box:
            self._pending = None
            opened = Open(named or outer.kind, outer.box)
        else:
            opened = Open(named or "text", box)
            self._pending = outer if outer and outer.kind == "picture" else None
        self._end_block()
        if tag == "table":
            self._table, self._depth = opened, 1
        elif tag == "img":
            self._events += [opened, Close()]
        else:
            self._pending, self._pipes = opened, PipeReader(opened.box, headings=False)

    def _end_block(self) -> None:
        self._add_prose(self._pipes.finish())
        if self._pending and self._pending.box:
            self._events.append(self._pending)
        self._events.append(Close())
        self._pending, self._pipes = None, PipeReader()

    def _start_in_table(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth > 1 or tag not in ("thead", "tbody", "tr", "td", "th"):
            self._depth += tag == "table"
            if tag in _BLOCKS or tag in ("td", "th"):
                self.handle_data(" ")
            return
        if self._table:
            self._events.append(self._table)
            self._table = None
        if tag in ("td", "th"):
            spans = (_span(attributes.get(name, "")) for name in ("rowspan", "colspan"))
            self._events.append(Cell(tag == "th" or self._in_head, next(spans), next(spans)))
            self._in_cell = self._in_row = True
        else:
            self._end_row()
            self._in_head = tag == "thead" or (tag == "tr" and self._in_head)

    def _end_row(self) -> None:
        if self._in_row:
            self._events.append(RowEnd())
        self._in_cell = self._in_row = False

    def _end_table(self) -> None:
        self._end_row()
        self._events += [self._table, Close()] if self._table else [Close()]
        self._table, self._depth, self._in_head = None, 0, False

    def _take(self) -> list[Event]:
        events, self._events = self._events, []
        return events


def _is_blank(event: Event) -> bool:
    return isinstance(event, Close) or (isinstance(event, Text) and not event.text.strip())


def _box(value: str) -> Box | None:
    numbers = _NUMBER.findall(value)
    return Box(*(float(number) / SCALE for number in numbers)) if len(numbers) == 4 else None


def _span(value: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", value)
    return min(max(int(digits[1]), 1), WIDEST_SPAN) if digits else 1
