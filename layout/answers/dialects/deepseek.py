"""DeepSeek-OCR's Markdown, where `<|ref|>label<|/ref|><|det|>[[x1, y1, x2, y2]]<|/det|>` comes before each region."""

from layout.answers.dialects.events import Close, Event, Open
from layout.answers.dialects.kinds import element_kind
from layout.answers.dialects.markdown import MarkdownParser
from layout.answers.dialects.markup import MarkupParser
from layout.answers.dialects.numbers import parse_box, parse_boxes
from layout.answers.dialects.regions import AnswerRegion

SCALE = (999, 999)
MAX_REF_LENGTH = 1000  # characters of a label and its boxes

_REF, _REF_END, _DET, _DET_END = "<|ref|>", "<|/ref|>", "<|det|>", "<|/det|>"


class DeepSeekParser:
    def __init__(self) -> None:
        self._text: MarkdownParser | MarkupParser = MarkdownParser(SCALE)
        self._region = AnswerRegion()
        self._held = ""

    @property
    def is_aside(self) -> bool:
        return self._text.is_aside

    def push(self, text: str) -> list[Event]:
        return [event for character in text for event in self._step(character)]

    def finish(self) -> list[Event]:
        return [*self._text.push("" if self._held.startswith(_REF) else self._held), *self._text.finish()]

    def _step(self, character: str) -> list[Event]:
        held, self._held = self._held + character, ""
        if not held.startswith(_REF):
            if _REF.startswith(held):
                self._held = held
                return []
            self._held = "<" * (character == "<")
            return self._text.push(held.removesuffix(self._held))
        label, has_ended, rest = held.removeprefix(_REF).partition(_REF_END)
        if held.endswith(_DET_END):
            return self._begin(label, rest)
        if has_ended and not _DET.startswith(rest.lstrip(" ")[: len(_DET)]):  # a label with no box
            return [*self._begin(label, ""), *self.push(rest)]
        if len(held) > MAX_REF_LENGTH or (character == "\n" and "[" in rest):
            return self._begin(label, "")
        self._held = held
        return []

    def _begin(self, label: str, numbers: str) -> list[Event]:
        """Begins a region. A table's ref may come before its caption's, and the table itself after the caption."""
        before, kind = self._region, element_kind(label) or "text"
        table_box = None
        if label.strip().endswith(("caption", "footnote")):
            table_box = before.table_box
            if before.kind == "table" and not before.is_used:
                table_box, before.box = before.box, None
        events = self._text.finish()
        self._region = AnswerRegion(kind, parse_box(numbers, SCALE), table_box=table_box)
        if kind == "picture":  # one box round them all would cover the text between them
            events += [event for box in parse_boxes(numbers, SCALE) for event in (Open(kind, box), Close())]
            self._region = AnswerRegion()
        self._text = MarkupParser(SCALE, self._region)
        return events
