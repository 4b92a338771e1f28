"""Parses any mixture of HTML and Markdown, as models write them: with boxes on any tag or none, and unclosed tags."""

from layout.answers.dialects.events import OTSL_CELLS, Close, Event, Open, Text
from layout.answers.dialects.formulas import DISPLAY_END, DISPLAY_START, FormulaShield, shield, unshield
from layout.answers.dialects.html_table import TABLE_TAGS, HtmlTable
from layout.answers.dialects.kinds import element_kind
from layout.answers.dialects.lines import LineReader, Marks
from layout.answers.dialects.numbers import parse_box, parse_span
from layout.answers.dialects.prose import ProseReader
from layout.answers.dialects.regions import AnswerRegion
from layout.answers.dialects.tags import Tag, TagScanner
from layout.result import ElementKind

SCALE = (1000, 1000)

_WRAPPERS = {"div", "section", "article", "main", "center", "body", "html", "ul", "ol", "dl", "hr", "table"}
_BLOCKS = {
    *_WRAPPERS, "p", "pre", "address", "blockquote", "caption", "figcaption", "li", "dt", "dd", "header", "footer",
    "h1", "h2", "h3", "h4", "h5", "h6", "heading", "img", "image", "picture", "figure", "chart", "formula",
}  # fmt: skip
_INVISIBLE = {"head", "style", "script", "title"}
_SCRIPTS = {"sup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")}


class MarkupParser:
    def __init__(self, scale: tuple[int, int] = SCALE, region: AnswerRegion | None = None) -> None:
        self._scale, self._region = scale, region or AnswerRegion()
        self._shield, self._tags = FormulaShield(), TagScanner()
        self._prose = ProseReader(LineReader(is_one_block=self._region.box is not None))
        self._events: list[Event] = []
        self._table: HtmlTable | None = None
        self._kind: ElementKind | None = None  # that the innermost tag names
        self._item = 0  # the next number of an ordered list
        self._script: dict[int, int] = {}
        self._invisible_tag = self._math_end = ""
        self._is_open = False

    @property
    def is_aside(self) -> bool:
        return bool(self._invisible_tag) or self._region.is_description or self._tags.is_aside

    def push(self, text: str) -> list[Event]:
        self._read(self._tags.push(self._shield.push(text)))
        return self._take()

    def finish(self) -> list[Event]:
        """Returns the last events. A table that never ended is left open, as the sign of an answer that broke off."""
        self._read([*self._tags.push(self._shield.finish()), *self._tags.finish()])
        if self._table and self._table.is_otsl:
            self._end_table()
        self._add(self._prose.push("\n"))
        if not self._table and not self._prose.in_tabular:
            self._end_region()
        return self._take()

    def _read(self, tokens: list[Tag | str]) -> None:
        for token in tokens:
            if isinstance(token, str):
                self._text(token)
            elif self._is_open and not token.attributes and token.name in (*_INVISIBLE, "input"):
                self._text(token.source)  # a sentence about HTML
            elif not self._is_skipped(token):
                self._tag(token)

    def _is_skipped(self, tag: Tag) -> bool:
        """Returns whether a tag is in, or begins, a part of the answer that is not on the page."""
        if self._invisible_tag:
            is_over = tag.name == "body" or "data-bbox" in tag.attributes
            is_over |= self._invisible_tag in ("head", "title") and tag.name in _BLOCKS
            if is_over or (tag.is_end and tag.name == self._invisible_tag):
                self._invisible_tag = ""
            if not is_over:
                return True
        if self._region.is_description and "data-label" not in tag.attributes:
            self._leave(tag)
            return True
        if tag.name in _INVISIBLE and not tag.is_end:
            self._invisible_tag = tag.name
        return tag.name in _INVISIBLE

    def _text(self, text: str) -> None:
        if self._invisible_tag or self._region.is_description:
            return
        text = shield(unshield(text)) if self._math_end else text.translate(self._script)
        if self._table and self._table.is_otsl and not self._table.in_cell and text.strip():
            self._end_table()
        if self._table and self._table.in_cell:
            self._add([Text(text)])
        elif not (self._table and self._table.is_open):  # a caption comes before the first row
            self._add(self._prose.push(text))

    def _tag(self, tag: Tag) -> None:
        if self._math_end and len(tag.name) == 1 and not tag.is_end:  # as in `a<b>c`
            self._text(tag.source)
            return
        if self._math_end and (tag.name in _BLOCKS or tag.name in TABLE_TAGS or tag.name == "math"):
            end, self._math_end = self._math_end, ""
            self._text(end)
        if tag.is_end or tag.name in _SCRIPTS:
            self._script = {} if tag.is_end else _SCRIPTS[tag.name]
        if tag.name == "math":
            self._math(tag)
        elif tag.name == "br" or (self._prose.lines.in_row and tag.name in ("img", "li", "ul", "ol")):
            self._text(" ")
        elif tag.name == "input":
            self._input(tag.attributes)
        elif self._table:
            self._in_table(self._table, tag)
        elif tag.name in TABLE_TAGS:
            if not tag.is_end and tag.name != "nl":
                self._end_block()
                self._table = HtmlTable(is_otsl=tag.name in OTSL_CELLS)
                self._in_table(self._table, tag)
        elif tag.is_end:
            self._end(tag)
        elif tag.name in _BLOCKS or "data-bbox" in tag.attributes:
            self._start(tag)

    def _math(self, tag: Tag) -> None:
        if tag.is_end:
            return
        is_display = tag.attributes.get("display", "inline") != "inline" or self._region.kind == "formula"
        if is_display and not self._table and not self._prose.lines.in_row:
            self._text(f"\n{DISPLAY_START}$$")
            self._math_end = f"$${DISPLAY_END}"
        else:
            self._text("$")
            self._math_end = "$"

    def _input(self, attributes: dict[str, str]) -> None:
        if attributes.get("type") in ("checkbox", "radio"):
            self._text("☒ " if "checked" in attributes else "☐ ")
        elif value := attributes.get("value"):
            self._text(shield(f" {value} "))

    def _start(self, tag: Tag) -> None:
        region, attributes = self._region, tag.attributes
        kind = element_kind(attributes.get("data-label", ""), tag.name, *attributes.get("class", "").split())
        if tag.name == "img" and region.kind == "formula":
            return
        number, outer = self._prose.lines.number, self._end_block()
        self._enter_region(region, tag, kind)
        self._kind = kind or outer
        if tag.name == "img" or self._region.is_description:
            self._add([Open("picture"), Close()])
            self._kind = outer
            if self._region.tag == "img":
                self._region = AnswerRegion()
        elif tag.name == "table":
            self._table = HtmlTable()
        elif tag.name in ("ol", "ul"):
            is_counted = tag.name == "ol" and "none" not in attributes.get("style", "")
            self._item = parse_span(attributes.get("start", "")) * is_counted
        elif tag.name != "hr":
            self._begin_prose(tag.name, number * (outer == "list_item"))

    def _enter_region(self, region: AnswerRegion, tag: Tag, kind: ElementKind | None) -> None:
        """Begins a new region if the tag has a box or a label. `region` is the one that was open."""
        label, bbox = tag.attributes.get("data-label"), parse_box(tag.attributes.get("data-bbox", ""), self._scale)
        if bbox or label or (kind in ("formula", "picture") and tag.name != "img" and not region.box):
            if region.is_used or (region.kind == "picture" and kind != "picture"):
                self._end_region()
            inherited = "text" if region.is_used or region.kind == "picture" else region.kind
            is_description = bool(label) and kind == "picture"
            self._region = AnswerRegion(kind or inherited, bbox, tag.name, is_description=is_description)
        elif tag.name == region.tag and region.is_used and region.kind != "formula":
            self._region = AnswerRegion()  # it may never have been closed
        elif tag.name == region.tag:
            region.depth += 1

    def _begin_prose(self, name: str, number: str) -> None:
        marks: Marks = "all" if name in ("body", "html") else "clear" if name in _WRAPPERS else "none"
        if name == "li" and self._item:
            number, self._item = f"{self._item}. ", self._item + 1
        self._prose = ProseReader(LineReader(marks, self._region.box is not None, number))

    def _end(self, tag: Tag) -> None:
        self._item *= tag.name != "ol"
        if tag.name in _BLOCKS or tag.name == self._region.tag:
            self._end_block()
            self._leave(tag)

    def _leave(self, tag: Tag) -> None:
        if tag.name == self._region.tag:
            self._region.depth += -1 if tag.is_end else 1
            if not self._region.depth:
                self._end_region()

    def _in_table(self, table: HtmlTable, tag: Tag) -> None:
        is_outer = tag.name in ("div", "body", "html") if tag.is_end else tag.name == "table"
        is_outer |= tag.name == "div" and "data-bbox" in tag.attributes
        if table.depth == 1 and tag.name == "table" and tag.is_end:
            self._end_table()
            self._leave(tag)
        elif ("data-label" in tag.attributes and tag.name == "div") or (is_outer and not table.in_cell):
            self._end_table()  # it was never closed
            self._tag(tag)
        elif table.depth == 1 and tag.name in TABLE_TAGS:
            self._open_table(table)
            self._add(table.step(tag))
        elif tag.name in _BLOCKS or tag.name in TABLE_TAGS:
            table.depth += (tag.name == "table") * (-1 if tag.is_end else 1)
            self._text(" ")

    def _open_table(self, table: HtmlTable) -> None:
        if not table.is_open:
            self._end_block()
            self._add([Open("table")])
            table.is_open = True

    def _end_table(self) -> None:
        if table := self._table:
            self._open_table(table)
            self._add([*table.end_row(), Close()])
        self._table = None

    def _end_block(self) -> ElementKind | None:
        """Ends the open element, and returns the kind that a tag named if no element has used it yet."""
        self._add(self._prose.finish())
        if self._is_open:
            self._add([Close()])
        self._prose = ProseReader(LineReader("clear" if self._region.tag else "all", self._region.box is not None))
        unused, self._kind = self._kind, None
        return unused

    def _end_region(self) -> None:
        self._end_block()
        if self._region.box and not self._region.is_used:
            self._add([Open(self._region.kind), Close()])
        self._region = AnswerRegion()
        self._prose = ProseReader(LineReader())

    def _add(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Open):
                named = self._kind if event.kind == "text" and self._kind not in ("table", "picture") else None
                event, self._kind = self._region.place(named or event.kind), None
            elif isinstance(event, Text):
                event = Text(unshield(event.text))
            if isinstance(event, Open | Close):
                self._is_open = isinstance(event, Open)
            if event != Text(""):
                self._events.append(event)

    def _take(self) -> list[Event]:
        events, self._events = self._events, []
        return events
