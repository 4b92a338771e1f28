"""Following one stream: parting a model's reasoning from its answer, parsing that, and watching both for a loop."""

import re
from collections.abc import Callable

from layout.answers.dialects.answer import Answer
from layout.answers.dialects.events import Event, Parser
from workers.detection.detector import Detector, Loop
from workers.detection.evidence import Evidence
from workers.engines.base import StreamChunk

END = "</think>"
OPENING = 300  # characters of an answer in which reasoning shows itself
PAGE_WORDS = 5
_TAGGED = re.compile(r"\s*<think>")
_MARKUP = re.compile(r"\s*(?:<(?!think)\S{5}|```|[\[{]\s*[{\"]|---)")
_THINKER = re.compile("think|reason|qvq", re.I)  # a model's name
# A chat template may hold the opening tag, so that only the wording tells.
_MUSING = re.compile(
    r"^\s*(?:okay|ok|alright|got it|hmm|so|first)[,.]"
    r"|\b(?:let me|let's|(?:i|we) (?:need|have) to|i'll|i should|the user)\b"
    "|用户|我需要|好的",
    re.I,
)


class Listener:
    """All content is parsed, since what looks like reasoning may be the page's own text. `</think>` starts afresh."""

    def __init__(self, parser: Callable[[], Parser], evidence: Callable[[], Evidence], model: str) -> None:
        self._new_parser, self._new_evidence = parser, evidence
        self._opening = self._tail = ""
        self._is_thinker = self._is_reasoning = bool(_THINKER.search(model))
        self._has_reasoned = False
        self._so_far = evidence()  # of the opening
        self._start(0)

    @property
    def answer(self) -> Answer:
        return Answer() if self._is_reasoning and _TAGGED.match(self._opening) else self._answer

    @property
    def useful_tokens(self) -> int:
        return self._offset + self._detector.useful_tokens

    def push(self, chunk: StreamChunk) -> Loop | None:
        text, tokens = chunk.text, chunk.tokens
        if chunk.reasoning:
            self._has_reasoned, self._is_reasoning = True, False
            if loop := self._detector.push_aside(chunk.reasoning, tokens - self._offset):
                return loop
        if not self._has_reasoned:
            text = self._after_reasoning(text, tokens)
        events = self._parser.push(text) + (self._parser.finish() if chunk.finish == "stop" else [])
        for event in events:
            self._answer.add(event)
        if not self._has_reasoned and len(self._opening) < OPENING:
            self._notice_page_text(events)
        if self._is_reasoning:
            return self._detector.push_aside(text, tokens - self._offset)
        if self._parser.is_aside:
            return self._detector.push_aside(text, tokens - self._offset, events)
        return self._detector.push(text, events, tokens - self._offset)

    def _notice_page_text(self, events: list[Event]) -> None:
        """A letter may begin as musing does, but then the page has its words."""
        for event in events:
            self._so_far.add(event)
        is_on_page = self._so_far.true_words >= PAGE_WORDS and self._so_far.credit > 4 * self._so_far.debt
        if is_on_page and not _TAGGED.match(self._opening):
            self._is_reasoning, self._opening = False, self._opening.ljust(OPENING)

    def _start(self, tokens: int) -> None:
        self._parser, self._answer, self._offset = self._new_parser(), Answer(), tokens
        self._detector = Detector(self._new_evidence())

    def _after_reasoning(self, text: str, tokens: int) -> str:
        """The part of a chunk that follows `</think>`, or else all of it."""
        _, end, rest = (self._tail + text).partition(END)
        if end:
            self._has_reasoned, self._is_reasoning = True, False
            self._start(tokens)
            return rest
        self._tail = (self._tail + text)[1 - len(END) :]
        if len(self._opening) < OPENING:
            self._opening += text
            is_likely = self._is_thinker or _TAGGED.match(self._opening) or _MUSING.search(self._opening)
            self._is_reasoning = bool(is_likely) and not _MARKUP.match(self._opening)
        return text
