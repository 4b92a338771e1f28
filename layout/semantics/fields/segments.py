"""A page's lines, cut into the stretches that could each be a label or a value. Lengths are in the size of the type."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from layout.boxes import Box, hull
from layout.cached import cached
from layout.page.lines import Line, size_of, sort_of
from layout.page.rendered import Word
from layout.page.ticks import EMPTY, TICKED
from layout.text.cell_types import kind_of
from layout.text.lexicon import lexicon, plain_words
from layout.text.numbers import CURRENCY_SIGN, CURRENCY_SIGNS

WIDE_SPACE = 0.9
WIDE_PITCH = 1.9  # letters: a typewriter's space is as wide as one
LONGEST_LABEL = 10  # words
LONGEST_FIGURE = 7  # words, as in a period with the names of its months
COMPOUND = 5  # letters of an ending that may close a longer word, as in Rechnungsnummer
_MARKED = re.compile(r"[^\W\d].*(?:[:#：]|\bN[°º])$")  # noqa: RUF001
_MARKS = tuple(":#：°º")  # noqa: RUF001
_GLUED = re.compile(rf"[^\W\d_]{{2,}}\.?:(?=[\w{CURRENCY_SIGNS}])")
_WORD = re.compile(r"[^\W\d_]{2}")
_FIGURE_FIRST = re.compile(rf"[-(+#]?{CURRENCY_SIGN}|\d+[-/.,:]\d")


@dataclass(eq=False)
class Segment:
    words: Sequence[Word]
    texts: Sequence[str]  # of each word, as it is in the result

    @cached
    def box(self) -> Box:
        return hull([word.box for word in self.words])

    @cached
    def text(self) -> str:
        return " ".join(filter(None, self.texts))

    @cached
    def size(self) -> float:
        return size_of(self.words)

    @cached
    def is_marked(self) -> bool:
        """As a label, by a colon or the like."""
        return _is_marked(self.texts)

    @cached
    def is_tick(self) -> bool:
        return self.text in (TICKED, EMPTY)

    @cached
    def may_be_label(self) -> bool:
        words = self.text.lower().split()
        if len(words) > LONGEST_LABEL or (words and words[0] in _listed("paging")):
            return False
        return bool(_WORD.search(self.text)) and kind_of(self.text.rstrip(":")) == "text"

    @cached
    def is_named(self) -> bool:
        """Whether it opens or ends as labels do."""
        words = plain_words(self.text)
        return bool(words) and (
            words[-1] in _listed("endings") or words[-1].endswith(_compounds()) or words[0] in _listed("openings")
        )

    @cached
    def figureness(self) -> float:
        """1 for a number or a date, less for a code or a figure with words, and 0 for text."""
        if kind_of(self.text) in ("number", "date"):
            return 1
        digits, letters = sum(map(str.isdecimal, self.text)), sum(map(str.isalpha, self.text))
        is_code = digits > 2 and (len(self.words) == 1 or digits >= letters)
        return 0.75 if is_code or sort_of(self.text) == "number" or (digits and _FIGURE_FIRST.match(self.text)) else 0

    def is_set_off_from(self, other: "Segment") -> bool:
        """By its type, as a label is from what is filled in."""
        ours, theirs = self.words[0].style, other.words[0].style
        return (ours.typeface, ours.bold) != (theirs.typeface, theirs.bold) or other.size > 1.25 * self.size

    def part(self, start: int, end: int | None = None) -> "Segment":
        return Segment(self.words[start:end], self.texts[start:end])


def segments_of(line: Line, texts: Mapping[Word, str]) -> list[Segment]:
    """`texts` has the words that are in the result."""
    found: list[Segment] = []
    for chunk in line.chunks:
        if words := [word for word in chunk.words if word in texts and not word.angle]:
            parted = [part for word in words for part in _at_colon(word, texts[word])]
            found += _cut(Segment(*zip(*parted, strict=True)))
    return _with_colons(found)


def trailing_figure(segment: Segment) -> tuple[Segment, Segment] | None:
    """A label and a figure that are only a space apart, as in `Total 12.50`, but not in `Suite 200`."""
    if not any(map(str.isdigit, segment.text)):
        return None
    for cut in range(max(1, len(segment.words) - LONGEST_FIGURE), len(segment.words)):
        label, value = segment.part(0, cut), segment.part(cut)
        is_figure = value.figureness == 1 and not value.text.isdecimal()
        is_code = value.figureness > 0 and len(value.words) == 1 and (label.is_named or value.text[0] == "#")
        if (is_figure or is_code) and label.may_be_label and not label.figureness:
            return label, value
    return None


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(lexicon(__package__, "words")[name].split())


@cache
def _compounds() -> tuple[str, ...]:
    return tuple(ending for ending in _listed("endings") if len(ending) >= COMPOUND)


def _is_marked(texts: Sequence[str]) -> bool:
    text = " ".join(filter(None, texts))
    return text.rstrip().endswith(_MARKS) and bool(_MARKED.search(text))


def _at_colon(word: Word, text: str) -> list[tuple[Word, str]]:
    """A till prints no space in `Total:5.50`."""
    if not (glued := _GLUED.match(text)):
        return [(word, text)]
    box, at = word.box, glued.end()
    x = box.x0 + box.width * at / len(text)
    return [(replace(word, box=box._replace(x1=x)), text[:at]), (replace(word, box=box._replace(x0=x)), text[at:])]


def _cut(whole: Segment) -> Iterator[Segment]:
    """At its gaps, and before the next label of several in a row."""
    if len(whole.words) == 1 or len(cuts := _gaps(whole)) == 2:
        yield whole
        return
    for number, (start, end) in enumerate(pairwise(sorted(cuts))):
        part = whole.part(start, end)
        ends = [n for n, text in enumerate(part.texts[:-1], 1) if any(map(str.isdecimal, text))]
        has_label = part.is_marked or any(text.startswith("#") for text in part.texts[1:])
        if number and has_label and whole.part(0, start).is_marked:
            yield from (part.part(*span) for span in pairwise(sorted({0, *ends[:1], *ends[-1:], len(part.words)})))
        else:
            yield part


def _gaps(whole: Segment) -> set[int]:
    """Where it parts: at its ends, after a colon, at a wide gap, and where the type changes."""
    pitch = sum(word.box.width for word in whole.words) / (len("".join(whole.texts)) or 1)
    cuts, wide = {0, len(whole.words)}, max(WIDE_SPACE * whole.size, WIDE_PITCH * pitch)
    for at, (left, right) in enumerate(pairwise(whole.words), 1):
        is_wide = right.box.x0 - left.box.x1 > wide and not left.mark
        is_other_font = left.style.font != right.style.font and left.style.typeface != right.style.typeface
        is_other_type = is_other_font and not (left.mark or right.mark)
        if is_wide or is_other_type or (_is_marked(whole.texts[max(0, at - 2) : at]) and whole.texts[at] != ":"):
            cuts.add(at)
    return cuts


def _with_colons(segments: list[Segment]) -> list[Segment]:
    """A colon that stands apart from its label, as in a column of them, goes back to it. Other lone signs go."""
    found: list[Segment] = []
    for segment in segments:
        if found and (segment.texts[0] == ":" or segment.text == "#"):
            label = found.pop()
            found.append(Segment([*label.words, segment.words[0]], [*label.texts, segment.texts[0]]))
            segment = segment.part(1)
        if segment.is_tick or any(map(str.isalnum, segment.text)):
            found.append(segment)
    return found
