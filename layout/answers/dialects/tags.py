"""Splits a stream into text and tags. Models do not escape `<` and `&`, so only what is known is markup."""

import re
from collections import deque
from dataclasses import dataclass, field
from html import unescape
from html.entities import html5

from layout.answers.dialects.formulas import shield, unshield

MAX_TAG_LENGTH = 300  # characters, less its quoted values
MAX_VALUE_LENGTH = 200  # the rest of a value is not kept
MAX_ALT_LENGTH = 2000  # characters of a Markdown image's description

_NAMES = (
    "a abbr address article aside b big blockquote body br button caption center chart chem cite code col colgroup dd "
    "del div dl dt em figcaption figure font footer form formula h1 h2 h3 h4 h5 h6 head header heading hr html i image "
    "img input ins label li link main mark math meta nav ol p picture pre s script section small span strike strong "
    "style sub sup table tbody td tfoot th thead title tr u ul fcel ecel lcel ucel xcel nl"
)
_KNOWN = frozenset(_NAMES.split())
_FLAGS = r"(?:\s+(?:checked|disabled|selected|readonly|display|block|border|nowrap|reversed))*"
_PARTIAL_TAG = re.compile(rf"</?(?:\w*|\w+{_FLAGS}(?:\s+[\w:-]*\s*|/|\s+/|\s+[\w:-]{{2,}}\s*=[^<]*))", re.A)
_TAG = re.compile(rf"<(/?)(\w+){_FLAGS}(?:\s*/?|\s+[\w:-]{{2,}}\s*=[^<]*)>", re.A)
_NAME = re.compile(r"</?(\w+)\W", re.A)
_ATTRIBUTE = re.compile(r"""([\w:-]+)(?:\s*=\s*(?:("")|([^\s>"]*)))?""")
_FREE_TEXT = re.compile(r"\b(?:alt|title|src|srcset|href|style|content)\s*=\s*\Z", re.I)
_ENTITY = re.compile(r"&(?:#[0-9]{0,7}|#[xX][0-9a-fA-F]{0,6}|[A-Za-z][A-Za-z0-9]{0,15})?")
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][\w▁]{0,40}(?:(?<=[\w▁]{3})[|\uff5c]>?)?")
_SKIPPED = {"<!--": "-->", "<!doctype": ">", "<?xml": ">"}
_OPENERS = "<!&" + shield("&")


@dataclass(frozen=True)
class Tag:
    name: str
    is_end: bool = False
    attributes: dict[str, str] = field(default_factory=dict)
    source: str = ""


class TagScanner:
    """Splits text from tags. A Markdown image becomes an `img` tag, and comments and special tokens are dropped."""

    def __init__(self) -> None:
        self._queue: deque[str] = deque()
        self._out: list[Tag | str] = []
        self._held = ""
        self._values: list[str] = []  # of the held tag, where each stands as ""
        self._quote = ""
        self._is_free_text = False
        self._skip_to = self._skipped = ""

    @property
    def is_aside(self) -> bool:
        return bool(self._skip_to or (self._quote and self._is_free_text) or self._held.startswith("!["))

    def push(self, text: str) -> list[Tag | str]:
        self._queue += text
        while self._queue:
            self._step(self._queue.popleft())
        out, self._out = self._out, []
        return out

    def finish(self) -> list[Tag | str]:
        """Returns what is held back as text, unless it is a tag that broke off among its attributes."""
        out: list[Tag | str] = []
        while self._held and not self._values:
            self._emit_as_text()
            out += self.push("")
        return out

    def _step(self, character: str) -> None:
        if self._skip_to:
            self._skipped = self._skipped[-2:] + character
            if self._skipped.endswith(self._skip_to) or (self._skip_to == ")" and character == "\n"):
                self._skip_to = self._skipped = ""
        elif self._quote:
            self._in_value(character)
        elif self._held:
            self._held += character
            {"<": self._in_tag, "!": self._in_image}.get(self._held[0], self._in_entity)(character)
        elif character in _OPENERS:
            self._held = character
        else:
            self._out.append(character)

    def _in_tag(self, character: str) -> None:
        held = self._held
        if held[1] in "!?":
            if held.lower() in _SKIPPED:
                self._skip_to, self._held = _SKIPPED[held.lower()], ""
            elif not any(opener.startswith(held.lower()) for opener in _SKIPPED):
                self._emit_as_text()
        elif _SPECIAL_TOKEN.fullmatch(held):
            self._held = "" if character == ">" else held
        elif len(held) > MAX_TAG_LENGTH or ((name := _NAME.match(held)) and not _is_known(name[1])):
            self._emit_as_text()
        elif character in "\"'" and held[:-1].rstrip().endswith("="):
            self._quote, self._is_free_text = character, bool(_FREE_TEXT.search(held[:-1]))
            self._held = held[:-1] + '""'
            self._values.append("")
        elif character == ">" and (tag := _TAG.fullmatch(held)):
            self._out.append(Tag(tag[2].lower(), bool(tag[1]), self._attributes(tag.end(2)), self._source()))
            self._held, self._values = "", []
        elif character == ">" or not _PARTIAL_TAG.fullmatch(held):
            self._emit_as_text()

    def _in_value(self, character: str) -> None:
        if character == self._quote:
            self._quote = ""
        elif character == ">" and not self._is_free_text:  # the quote was never closed
            self._quote = ""
            self._queue.appendleft(character)
        elif len(self._values[-1]) < MAX_VALUE_LENGTH:
            self._values[-1] += character

    def _attributes(self, start: int) -> dict[str, str]:
        values = iter(self._values)
        found = _ATTRIBUTE.findall(self._held, start)
        return {name.lower(): unescape(unshield(next(values, ""))) if quoted else bare for name, quoted, bare in found}

    def _in_image(self, character: str) -> None:
        if self._held.endswith("](") and self._held[1] == "[":
            self._out.append(Tag("img"))
            self._held, self._skip_to = "", ")"
        elif self._held[1] != "[" or self._held.endswith(("\n", "![", "</"), 1) or len(self._held) > MAX_ALT_LENGTH:
            self._emit_as_text()

    def _in_entity(self, character: str) -> None:
        entity = "&" + self._held[1:]
        is_number = entity[1] == "#" and any(map(str.isalnum, entity[2:].lstrip("xX")))
        if character == ";" and (entity[1:] in html5 or is_number):
            self._out.append(shield(unescape(entity)))
            self._held = ""
        elif not _ENTITY.fullmatch(entity):
            self._emit_as_text()

    def _source(self) -> str:
        values = iter(self._values)
        return re.sub('""', lambda _: f'"{next(values, "")}"', self._held)

    def _emit_as_text(self) -> None:
        source = self._source()
        self._out.append(source[0])
        self._queue.extendleft(reversed(source[1:]))
        self._held, self._values = "", []


def _is_known(name: str) -> bool:
    return (name.lower() if name[1:] else name) in _KNOWN
