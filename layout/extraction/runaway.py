"""Detects that an answer in JSON has run away, by comparing it with how much the document has to say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from layout.extraction.search import ValueFinder
from layout.extraction.stream import ClosedItem, JsonStream

Runaway = Literal["whitespace", "string", "items"]

MAX_BLANK_TOKENS, MAX_BLANK_CHARS = 32, 1000  # in a row: the deepest indentation is less
MAX_STRING_TOKENS = 96  # a longer string must be a passage of the document
STRING_STRIDE = 16  # tokens between two checks of it
MAX_STALE_ITEMS, MAX_STALE_TOKENS = 3, 200  # in a row, that the document does not have so often
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|u.{0,3}$|.|$)", re.S)


@dataclass
class _ArrayCounts:
    fresh_at: int  # the token at which its last new item ended
    stale: int = 0
    texts: Counter[str] = field(default_factory=Counter)
    allowed: dict[str, int] = field(default_factory=dict)  # for each text, how often the document could say it
    values: Counter[Any] = field(default_factory=Counter)


class RunawayDetector:
    def __init__(self, finder: ValueFinder) -> None:
        self.stream = JsonStream()
        self._finder = finder
        self._tokens = self._written_at = self._blanks = self._string_at = self._checked_at = 0
        self._string: list[str] | None = None
        self._arrays: dict[int, _ArrayCounts] = defaultdict(lambda: _ArrayCounts(self._tokens))

    def push(self, text: str, tokens: int) -> Runaway | None:
        """Takes more text, and returns how the answer has run away, if it has. `tokens` counts all of it so far.

        Raises `MalformedJson`.
        """
        closed = self.stream.push(text)
        is_stale = any(self._count_stale(item, tokens) >= MAX_STALE_ITEMS for item in closed)
        self._tokens = tokens
        if self.stream.is_done:
            return None
        if is_stale or self._is_stalled():
            return "items"
        return "whitespace" if self._is_endless_whitespace(text) else "string" if self._is_endless_string() else None

    def _is_endless_whitespace(self, text: str) -> bool:
        """Counts from the first blank, since a model that reasons spends tokens that give no text."""
        if text.strip() or not self._blanks:
            self._written_at, self._blanks = self._tokens, 0
        self._blanks += len(text) - len(text.rstrip())
        return self._tokens - self._written_at >= MAX_BLANK_TOKENS or self._blanks >= MAX_BLANK_CHARS

    def _is_endless_string(self) -> bool:
        if self.stream.string is not self._string:
            self._string, self._string_at = self.stream.string, self._tokens
        is_due = self._tokens >= max(self._string_at + MAX_STRING_TOKENS, self._checked_at + STRING_STRIDE)
        if self._string is None or not is_due:
            return False
        self._checked_at = self._tokens
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", "".join(self._string))
        return not self._finder.has_passage(text)

    def _count_stale(self, closed: ClosedItem, tokens: int) -> int:
        """Returns how many items in a row are stale: not in the document, or written more often than it has them."""
        array = self._arrays[id(closed.array)]
        counts = {value: self._finder.count(value) for value in _scalars(closed.item)}
        array.values.update(counts.keys())
        array.texts[closed.text] += 1
        array.allowed[closed.text] = min(filter(None, counts.values()), default=0)
        is_repeat = array.texts[closed.text] > array.allowed[closed.text]
        if is_repeat or all(array.values[value] > count for value, count in counts.items()):
            array.stale += 1
        else:
            array.stale, array.fresh_at = 0, tokens
        return array.stale

    def _is_stalled(self) -> bool:
        """Returns whether a stale item is so long that three of them would be too many to wait for."""
        for container in self.stream.containers:
            array = self._arrays.get(id(container.value))
            if array and self._tokens - array.fresh_at >= MAX_STALE_TOKENS:
                begun = self.stream.written(container)
                spent = (text for text, count in array.texts.items() if count >= array.allowed[text])
                if array.stale or any(text.startswith(begun) for text in spent):
                    return True
        return False


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _scalars(inner)
    elif value is not None:
        yield value
