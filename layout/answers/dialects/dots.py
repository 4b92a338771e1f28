"""dots.ocr's JSON: a list of `{bbox, category, text}`, with boxes in pixels and the text in Markdown or HTML."""

import re

from layout.answers.dialects.events import Event
from layout.answers.dialects.json_text import JsonScanner, JsonToken
from layout.answers.dialects.kinds import element_kind
from layout.answers.dialects.markdown import MAX_PREFIX_LENGTH, MarkdownParser
from layout.answers.dialects.markup import MarkupParser
from layout.answers.dialects.numbers import parse_box
from layout.answers.dialects.regions import AnswerRegion

MAX_FIELD_LENGTH = 200  # characters of a box or a category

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
        """Returns what is held back of a plain answer. An element whose JSON object never ended stays open."""
        return self._plain.finish() if self._plain else []

    def _step(self, character: str) -> list[Event]:
        if self._plain:
            return self._plain.push(character)
        if self._start is None:
            return [event for token in self._json.step(character) for event in self._read_token(token)]
        start, self._start = self._start + character, None
        if len(start) < MAX_PREFIX_LENGTH and _UNDECIDED.fullmatch(start):
            self._start = start
            return []
        self._plain = None if _JSON.fullmatch(start) else MarkdownParser(self._size)
        return self.push(start)

    def _read_token(self, token: JsonToken) -> list[Event]:
        if token.role == "close":
            events = (self._element or self._begin()).finish()
            self._element, self._fields = None, {}
            return events
        if token.key == "text" and token.role == "text":
            self._element = self._element or self._begin()
            return self._element.push(token.text)
        if token.key in ("bbox", "category"):
            self._fields[token.key] = (self._fields.get(token.key, "") + token.text)[:MAX_FIELD_LENGTH]
        return []

    def _begin(self) -> MarkupParser:
        kind = element_kind(self._fields.get("category", "")) or "text"
        return MarkupParser(self._size, AnswerRegion(kind, parse_box(self._fields.get("bbox", ""), self._size)))
