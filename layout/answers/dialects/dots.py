"""dots.ocr's JSON: a list of `{bbox, category, text}`, with boxes in pixels and the text in Markdown or HTML."""

import re

from layout.answers.dialects.events import Event
from layout.answers.dialects.json_text import JsonScanner, Part
from layout.answers.dialects.kinds import kind_of
from layout.answers.dialects.markdown import LONGEST_START, MarkdownParser
from layout.answers.dialects.markup import MarkupParser
from layout.answers.dialects.numbers import box
from layout.answers.dialects.regions import Region

LONGEST_VALUE = 200  # characters of a box or a category

_UNDECIDED = re.compile(r"\s*`{1,3}\w*|\s*(?:```\w*\s+)?(?:\[\s*)?(?:\{\s*)?")
_JSON = re.compile(r'\s*(?:```\w*\s+)?(?:(?:\[\s*)?\{\s*"|\[\s*\])')


class DotsParser:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._json = size, JsonScanner()
        self._start: str | None = ""  # until it is known whether the answer is JSON
        self._plain: MarkdownParser | None = None  # if it is not
        self._fields: dict[str, str] = {}
        self._element: MarkupParser | None = None

    @property
    def is_aside(self) -> bool:
        parser = self._plain or self._element
        return parser is not None and parser.is_aside

    def push(self, text: str) -> list[Event]:
        return [event for character in text for event in self._step(character)]

    def finish(self) -> list[Event]:
        """An element whose object never ended stays open."""
        return self._plain.finish() if self._plain else []

    def _step(self, character: str) -> list[Event]:
        if self._plain:
            return self._plain.push(character)
        if self._start is None:
            return [event for part in self._json.step(character) for event in self._part(part)]
        start, self._start = self._start + character, None
        if len(start) < LONGEST_START and _UNDECIDED.fullmatch(start):
            self._start = start
            return []
        self._plain = None if _JSON.fullmatch(start) else MarkdownParser(self._size)
        return self.push(start)

    def _part(self, part: Part) -> list[Event]:
        if part.role == "close":
            events = (self._element or self._begin()).finish()
            self._element, self._fields = None, {}
            return events
        if part.key == "text" and part.role == "text":
            self._element = self._element or self._begin()
            return self._element.push(part.text)
        if part.key in ("bbox", "category"):
            self._fields[part.key] = (self._fields.get(part.key, "") + part.text)[:LONGEST_VALUE]
        return []

    def _begin(self) -> MarkupParser:
        kind = kind_of(self._fields.get("category", "")) or "text"
        return MarkupParser(self._size, Region(kind, box(self._fields.get("bbox", ""), self._size)))
