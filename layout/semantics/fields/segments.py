"""Cutting a page's lines into segments, each of which could be a label or a value. Lengths are in font sizes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from layout.boxes import Box, bounding_box
from layout.page.lines import Line, cell_type, font_size_of
from layout.page.rendered import Word
from layout.page.ticks import EMPTY, TICKED, normalise_ticks
from layout.text.cell_types import classify_text
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS
from layout.text.vocabulary import Matcher, fold, phrase_keys

MAX_SPACE = 0.9
MAX_SPACE_IN_LETTERS = 1.9  # a typewriter's space is as wide as a letter
MAX_LABEL_WORDS = 10
MAX_FIGURE_WORDS = 7  # as in a period with the names of its months
_LABEL_START, _LABEL_END = Matcher("label_start"), Matcher("label_end")
_ENDS_IN_COLON = re.compile(r"[^\W\d].*(?:[:#：]|\bN[°º])$")  # noqa: RUF001
_COLONS = tuple(":#：°º")  # noqa: RUF001
_GLUED = re.compile(rf"[^\W\d_]{{2,}}\.?:(?=[\w{CURRENCY_SIGNS}])")
_WORD = re.compile(r"[^\W\d_]{2}")
_ITEM_NUMBER = re.compile(r"[1-9]\d? ?[a-z]?\.?")
_TICK = "☐☒☑✓✔"
_TOKEN = re.compile(rf"[{_TICK}]|[^\s{_TICK}]+")
_FIGURE_FIRST = re.compile(rf"[-(+#]?{CURRENCY_SIGN}|\d+[-/.,:]\d")


@dataclass(eq=False)
class Segment:
    """A run of words on one line."""

    words: Sequence[Word]
    texts: Sequence[str]  # of each word, as it is in the result

    @cached_property
    def box(self) -> Box:
        return bounding_box([word.box for word in self.words])

    @cached_property
    def text(self) -> str:
        return " ".join(filter(None, self.texts))

    @cached_property
    def size(self) -> float:
        return font_size_of(self.words)

    @cached_property
    def has_colon(self) -> bool:
        """Whether it ends in a colon, a # or a N°, which mark it as a label."""
        return _has_colon(self.texts)

    @cached_property
    def is_tick(self) -> bool:
        return self.text in (TICKED, EMPTY)

    @cached_property
    def is_item_number(self) -> bool:
        """Whether it could be the number of a form's line or box, as 7 and 14b could."""
        return bool(_ITEM_NUMBER.fullmatch(self.text))

    @cached_property
    def is_remark(self) -> bool:
        """Whether it is words in brackets, such as a form's "(Last, First)"."""
        return self.text.startswith("(") and not any(map(str.isdecimal, self.text[:3])) and not self.numeric_score

    @cached_property
    def may_be_label(self) -> bool:
        words = fold(self.text).split()
        if len(words) > MAX_LABEL_WORDS or (words and words[0] in phrase_keys("not_label_start")):
            return False
        return bool(_WORD.search(self.text)) and classify_text(self.text.rstrip(":")) == "text"

    @cached_property
    def has_label_word(self) -> bool:
        """Whether it starts or ends with a word that labels often do, such as "invoice" or "date"."""
        return _LABEL_END.is_at_end(self.text) or _LABEL_START.is_at_start(self.text)

    @cached_property
    def numeric_score(self) -> float:
        """It is 1 for a number or a date, less for a code or a figure with words, and 0 for text."""
        if classify_text(self.text) in ("number", "date"):
            return 1
        digits, letters = sum(map(str.isdecimal, self.text)), sum(map(str.isalpha, self.text))
        is_code = digits > 2 and (len(self.words) == 1 or digits >= letters)
        return 0.75 if is_code or cell_type(self.text) == "number" or (digits and _FIGURE_FIRST.match(self.text)) else 0

    def differs_in_font(self, other: "Segment") -> bool:
        """Returns whether the other has another typeface or weight, or is larger, as what is filled in a form is."""
        ours, theirs = self.words[0].style, other.words[0].style
        return (ours.typeface, ours.bold) != (theirs.typeface, theirs.bold) or other.size > 1.25 * self.size

    def part(self, start: int, end: int | None = None) -> "Segment":
        return Segment(self.words[start:end], self.texts[start:end])


def split_line(line: Line, texts: Mapping[Word, str]) -> list[Segment]:
    """Cuts a line into segments. Only the words in `texts`, which are those in the result, are kept."""
    runs = ([(word, texts[word]) for word in chunk.words if word in texts and not word.angle] for chunk in line.chunks)
    return _split_runs(runs)


def split_text(text: str) -> list[Segment]:
    """Cuts a text that has no boxes into segments. It is laid out as one typed line, so each x is an index into it."""
    words = [Word(Box(token.start(), 0, token.end(), 2), 0, token[0]) for token in _TOKEN.finditer(text)]
    runs = groupby(words, lambda word: word.text in _TICK and word)  # each tick box stands alone
    return _split_runs([(word, normalise_ticks(word.text)) for word in run] for _, run in runs)


def split_trailing_figure(segment: Segment) -> tuple[Segment, Segment] | None:
    """Splits a label from a figure that is only a space away, as in `Total 12.50`, but not in `Suite 200`."""
    if not any(map(str.isdigit, segment.text)):
        return None
    for cut in range(max(1, len(segment.words) - MAX_FIGURE_WORDS), len(segment.words)):
        label, value = segment.part(0, cut), segment.part(cut)
        is_figure = value.numeric_score == 1 and not value.text.isdecimal()
        is_code = value.numeric_score > 0 and len(value.words) == 1 and (label.has_label_word or value.text[0] == "#")
        if (is_figure or is_code) and label.may_be_label and not label.numeric_score:
            return label, value
    return None


def _split_runs(runs: Iterable[list[tuple[Word, str]]]) -> list[Segment]:
    """Cuts runs of words that are a space apart, each word with its text, into segments."""
    segments: list[Segment] = []
    for run in filter(None, runs):
        parts = [part for word, text in run for part in _split_at_colon(word, text)]
        segments += _split(Segment(*zip(*parts, strict=True)))
    return _attach_colons(segments)


def _has_colon(texts: Sequence[str]) -> bool:
    text = " ".join(filter(None, texts))
    return text.rstrip().endswith(_COLONS) and bool(_ENDS_IN_COLON.search(text))


def _split_at_colon(word: Word, text: str) -> list[tuple[Word, str]]:
    """Splits a word such as `Total:5.50`, which a till prints with no space."""
    if not (glued := _GLUED.match(text)):
        return [(word, text)]
    box, at = word.box, glued.end()
    x = box.x0 + box.width * at / len(text)
    return [(replace(word, box=box._replace(x1=x)), text[:at]), (replace(word, box=box._replace(x0=x)), text[at:])]


def _split(segment: Segment) -> Iterator[Segment]:
    """Splits a segment at its cut points, and before the next label of several in a row."""
    if len(segment.words) == 1 or len(cuts := _cut_points(segment)) == 2:
        yield segment
        return
    for number, (start, end) in enumerate(pairwise(sorted(cuts))):
        part = segment.part(start, end)
        ends = [n for n, text in enumerate(part.texts[:-1], 1) if any(map(str.isdecimal, text))]
        has_label = part.has_colon or any(text.startswith("#") for text in part.texts[1:])
        if number and has_label and segment.part(0, start).has_colon:
            yield from (part.part(*span) for span in pairwise(sorted({0, *ends[:1], *ends[-1:], len(part.words)})))
        else:
            yield part


def _cut_points(segment: Segment) -> set[int]:
    """Returns the indices at which to split: the ends, after a colon, at a wide gap, and where the font changes."""
    pitch = sum(word.box.width for word in segment.words) / (len("".join(segment.texts)) or 1)
    cuts, wide = {0, len(segment.words)}, max(MAX_SPACE * segment.size, MAX_SPACE_IN_LETTERS * pitch)
    for at, (left, right) in enumerate(pairwise(segment.words), 1):
        is_wide = right.box.x0 - left.box.x1 > wide and not left.mark
        is_other_font = left.style.font != right.style.font and left.style.typeface != right.style.typeface
        is_font_change = is_other_font and not (left.mark or right.mark)
        if is_wide or is_font_change or (_has_colon(segment.texts[max(0, at - 2) : at]) and segment.texts[at] != ":"):
            cuts.add(at)
    return cuts


def _attach_colons(segments: list[Segment]) -> list[Segment]:
    """Joins to its label a colon that stands apart, as in a column of them. Other lone signs are dropped."""
    found: list[Segment] = []
    for segment in segments:
        if found and (segment.texts[0] == ":" or segment.text == "#"):
            label = found.pop()
            found.append(Segment([*label.words, segment.words[0]], [*label.texts, segment.texts[0]]))
            segment = segment.part(1)
        if segment.is_tick or any(map(str.isalnum, segment.text)):
            found.append(segment)
    return found
