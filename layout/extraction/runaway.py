"""Telling when an answer in JSON has run away. The document knows how much there is to say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from layout.extraction.search import Finder
from layout.extraction.stream import Closed, JsonStream

Runaway = Literal["whitespace", "string", "items"]

BLANK_TOKENS, BLANK_CHARACTERS = 32, 1000  # in a row: the deepest indentation is less
STRING_TOKENS = 96  # a longer string must be a passage of the document
STRING_STRIDE = 16  # tokens between two looks at it
STALE_ITEMS, STALE_TOKENS = 3, 200  # in a row, that the document has no room for
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|u.{0,3}$|.|$)", re.S)


@dataclass
class _Tally:
    """One array so far."""

    fresh_at: int  # the token at which its last new item ended
    stale: int = 0
    texts: Counter[str] = field(default_factory=Counter)
    room: dict[str, int] = field(default_factory=dict)  # for each text, how often the document could say it
    values: Counter[Any] = field(default_factory=Counter)


class Watcher:
    def __init__(self, finder: Finder) -> None:
        self.stream = JsonStream()
        self._finder = finder
        self._tokens = self._written_at = self._blanks = self._string_at = self._looked_at = 0
        self._string: list[str] | None = None
        self._tallies: dict[int, _Tally] = defaultdict(lambda: _Tally(self._tokens))

    def push(self, text: str, tokens: int) -> Runaway | None:
        """`tokens` counts the whole answer so far. Raises `Malformed`."""
        closed = self.stream.push(text)
        is_stale = any(self._tally(item, tokens) >= STALE_ITEMS for item in closed)
        self._tokens = tokens
        if self.stream.is_done:
            return None
        if is_stale or self._is_stalled():
            return "items"
        return "whitespace" if self._is_blank(text) else "string" if self._rambles() else None

    def _is_blank(self, text: str) -> bool:
        """Counted from the first blank, since a model that reasons spends tokens that give no text."""
        if text.strip() or not self._blanks:
            self._written_at, self._blanks = self._tokens, 0
        self._blanks += len(text) - len(text.rstrip())
        return self._tokens - self._written_at >= BLANK_TOKENS or self._blanks >= BLANK_CHARACTERS

    def _rambles(self) -> bool:
        if self.stream.string is not self._string:
            self._string, self._string_at = self.stream.string, self._tokens
        is_due = self._tokens >= max(self._string_at + STRING_TOKENS, self._looked_at + STRING_STRIDE)
        if self._string is None or not is_due:
            return False
        self._looked_at = self._tokens
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", "".join(self._string))
        return not self._finder.has_passage(text)

    def _tally(self, closed: Closed, tokens: int) -> int:
        """How many items in a row have been stale: said more often than the document says them, or not in it."""
        tally = self._tallies[id(closed.array)]
        counts = {value: self._finder.count(value) for value in _scalars(closed.item)}
        tally.values.update(counts.keys())
        tally.texts[closed.text] += 1
        tally.room[closed.text] = min(filter(None, counts.values()), default=0)
        is_repeat = tally.texts[closed.text] > tally.room[closed.text]
        if is_repeat or all(tally.values[value] > count for value, count in counts.items()):
            tally.stale += 1
        else:
            tally.stale, tally.fresh_at = 0, tokens
        return tally.stale

    def _is_stalled(self) -> bool:
        """For items so long that three of them would be too many to wait for."""
        for frame in self.stream.frames:
            tally = self._tallies.get(id(frame.value))
            if tally and self._tokens - tally.fresh_at >= STALE_TOKENS:
                begun = self.stream.written(frame)
                spent = (text for text, count in tally.texts.items() if count >= tally.room[text])
                if tally.stale or any(text.startswith(begun) for text in spent):
                    return True
        return False


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _scalars(inner)
    elif value is not None:
        yield value
