"""The loop detector: a sliding window over the answer, held against what the image has room for.

Repetition alone never stops an answer, since a page may really repeat itself. The window must
also hold next to nothing that the image bears out.
"""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from layout.answers.dialects.events import Event
from workers.detection.evidence import Evidence

Trigger = Literal["short", "long", "marching", "counting", "drifting", "server"]

# Windows in tokens, set on recorded granite-docling answers. The less a pattern says, the sooner it is cut.
SHORT_WINDOW = 48
LONG_WINDOW = 88
DRIFT_WINDOW = 220
SILENT_WINDOW = 272  # no words at all
ASIDE_WINDOW = 800  # reasoning, a style sheet or a picture's description, with only its numbers changing
SHORT_UNIT = 40  # characters
LEAST_REPEATS = 3
BORNE_OUT = 0.25  # a window with a larger share of credit is left alone
LEAST_DEBT = 8  # characters
CHECK_EVERY = 8  # tokens
QUOTED = 120  # characters of a pattern that go into the result

_NUMBER = re.compile(r"\d+")
_TAG = re.compile(r"<[^<>]*>")


@dataclass(frozen=True)
class Loop:
    trigger: Trigger
    unit: str
    repeats: int


class _Step(NamedTuple):
    """A stretch of the answer, with the running totals at its start."""

    tokens: int
    credit: float
    debt: float
    text: list[str]


class Detector:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._steps = deque([_Step(0, 0, 0, [])], SILENT_WINDOW // CHECK_EVERY + 2)
        self._aside: deque[tuple[int, str]] = deque(maxlen=ASIDE_WINDOW + 1)  # each chunk, after so many tokens of them
        self._tokens = self._aside_tokens = 0
        self.useful_tokens = 0  # the length of the answer up to its last word that the image bore out

    def push_aside(self, text: str, tokens: int, events: Sequence[Event] = ()) -> Loop | None:
        """Take a chunk that does not claim to be on the page. Only a plain cycle stops that."""
        for event in events:
            self._evidence.add(event)
        self._aside.append((self._aside_tokens, text))
        self._aside_tokens += tokens - self._tokens
        self._tokens = tokens
        if self._aside_tokens // CHECK_EVERY == self._aside[-1][0] // CHECK_EVERY:
            return None
        exact, shape = (self._last_aside(window) for window in (DRIFT_WINDOW, ASIDE_WINDOW))
        shape = _NUMBER.sub("0", shape)
        return _loop("long", exact, _period(exact)) or _loop("counting", shape, _period(shape))

    def push(self, text: str, events: list[Event], tokens: int) -> Loop | None:
        """Take the next chunk, its events, and the tokens so far."""
        self._tokens = tokens
        true_words = self._evidence.true_words
        for event in events:
            self._evidence.add(event)
        if self._evidence.true_words > true_words:
            self.useful_tokens = tokens
        self._steps[-1].text.append(text)
        tokens -= self._aside_tokens
        if tokens - self._steps[-1].tokens < CHECK_EVERY:
            return None
        self._steps.append(_Step(tokens, self._evidence.credit, self._evidence.debt, []))
        return self._short() or self._long() or self._drift()

    def _last_aside(self, window: int) -> str:
        start = self._aside_tokens - window
        return "".join(text for at, text in self._aside if at >= start) if start >= 0 else ""

    def _short(self) -> Loop | None:
        text = self._unexplained(SHORT_WINDOW)
        unit = _period(text)
        if not unit or len(unit) > SHORT_UNIT or self._evidence.in_real_leader:
            return None
        if any(map(str.isalnum, _TAG.sub("", unit))):  # words get the longer window
            text = self._unexplained(LONG_WINDOW)
        return _loop("short", text, _period(text))

    def _long(self) -> Loop | None:
        if self._evidence.in_real_leader:
            return None
        for window in (LONG_WINDOW, DRIFT_WINDOW):
            if not (text := self._unexplained(window)):
                continue
            if loop := _loop("long", text, _period(text)):
                return loop
            shape = _NUMBER.sub("0", text)
            if loop := _loop("counting", shape, _period(shape)):
                said = [part for part in _TAG.split(text[text.find(">") + 1 : text.rfind("<")]) if part.strip()]
                same_words = not _NUMBER.search("".join(said)) or 2 * len(set(said)) <= len(said)
                unit = text[_first_tag(text) :][: min(QUOTED, len(text) // loop.repeats)]
                return Loop("marching" if same_words else "counting", unit, loop.repeats)
        return None

    def _drift(self) -> Loop | None:
        text = self._unexplained(DRIFT_WINDOW, LEAST_DEBT) or self._unexplained(SILENT_WINDOW)
        return Loop("drifting", text[-QUOTED:], 1) if text else None

    def _unexplained(self, window: int, least_debt: float = 0) -> str:
        """The text of the last `window` tokens, if the image bears out too little of it."""
        now = self._steps[-1]
        for count, step in enumerate(reversed(self._steps), 1):
            if now.tokens - step.tokens >= window:
                credit, debt = now.credit - step.credit, now.debt - step.debt
                failing = debt >= least_debt and credit <= BORNE_OUT * (credit + debt)
                return "".join(text for one in list(self._steps)[-count:] for text in one.text) if failing else ""
        return ""


def _period(text: str) -> str:
    """The shortest unit that fills `text`, less its ragged ends, several times over."""
    if not (text := text[2:-2]):
        return ""
    probe = text[-len(text) // 4 :]
    at = len(text) - len(probe)
    while (at := text.rfind(probe, 0, at + len(probe) - 1)) >= 0:
        length = len(text) - len(probe) - at
        if length * LEAST_REPEATS > len(text):
            break
        if text[length:] == text[:-length]:
            return text[-length:]
    return ""


def _loop(trigger: Trigger, text: str, unit: str) -> Loop | None:
    start = _first_tag(unit * 2) % max(1, len(unit))
    return Loop(trigger, (unit[start:] + unit[:start])[:QUOTED], len(text) // len(unit)) if unit else None


def _first_tag(text: str) -> int:
    """Where to start quoting a cycle: at a row or an element, or else at any tag that opens."""
    opening = re.search(r"<(?:tr|div|text)\b", text) or re.search(r"<(?!/)", text)
    return opening.start() if opening else 0
