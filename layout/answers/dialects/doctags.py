"""granite-docling's DocTags, with tables in OTSL."""

import re

from layout.answers.dialects.events import OTSL_CELLS, CellStart, Close, Event, Open, RowEnd, Text
from layout.boxes import Box
from layout.result import ElementKind

SCALE = 500
_TAG = re.compile(r"<(/?[a-z_][a-z_0-9]{0,39}|\|[a-z_]{1,38}\|)>")
_UNFINISHED_TAG = re.compile(r"<[/|a-z_0-9]{0,41}\Z")
_LOCATION = re.compile(r"loc_(\d+)")

_KINDS: dict[str, ElementKind] = {
    **dict.fromkeys(("text", "paragraph", "caption", "footnote", "code", "reference"), "text"),
    **dict.fromkeys(("title", "section_header"), "heading"),
    **dict.fromkeys(("page_header", "page_footer"), "furniture"),
    **dict.fromkeys(("picture", "chart"), "picture"),
    **dict.fromkeys(("otsl", "document_index"), "table"),
    **dict.fromkeys(("checkbox_selected", "checkbox_unselected"), "checkbox"),
    "list_item": "list_item",
    "formula": "formula",
}
_TICKS = {"checkbox_selected": "☒ ", "checkbox_unselected": "☐ "}
_CELLS = OTSL_CELLS | {"rhed": CellStart(), "srow": CellStart(), "ched": CellStart(header=True)}


class DocTagsParser:
    is_aside = False

    def __init__(self) -> None:
        self._held = ""
        self._opening = ""  # a tag whose box is still arriving
        self._in_text = False
        self._corners: list[float] = []

    def push(self, text: str) -> list[Event]:
        text = self._held + text
        unfinished = _UNFINISHED_TAG.search(text)
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        events: list[Event] = []
        for index, part in enumerate(_TAG.split(text[:cut])):
            if index % 2:
                events += self._tag(part)
            elif part and not (self._opening and part.isspace()):
                events += [*self._open(), Text(part)]
        return events

    def finish(self) -> list[Event]:
        return self._open()

    def _tag(self, tag: str) -> list[Event]:
        if location := _LOCATION.fullmatch(tag):
            if self._opening:
                self._corners.append(int(location[1]) / SCALE)
            return self._open() if len(self._corners) == 4 else []
        events = self._open()
        name = tag.removeprefix("/").partition("_level_")[0]
        if tag in _CELLS:
            events.append(_CELLS[tag])
        elif tag == "nl":
            events.append(RowEnd())
        elif name in _KINDS and tag.startswith("/"):
            events.append(Close())
        elif name in _KINDS:
            self._opening = name
        elif self._in_text and tag.isalpha() and tag not in ("doctag", "br"):
            events.append(Text(f"<{tag}>"))  # as printed on the page
        if name in _KINDS:
            self._in_text = not tag.startswith("/") and _KINDS[name] != "picture"
        return events

    def _open(self) -> list[Event]:
        name, corners = self._opening, self._corners
        self._opening, self._corners = "", []
        if not name:
            return []
        opened = Open(_KINDS[name], Box(*corners) if len(corners) == 4 else None)
        return [opened, Text(_TICKS[name])] if name in _TICKS else [opened]
