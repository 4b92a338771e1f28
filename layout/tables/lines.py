"""Words as a table sees them: in chunks that can be a cell's text, on lines. Lengths are in the size of the type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from statistics import median

from layout.boxes import Box, hull
from layout.page.sheet import Word
from layout.page.words import by_phrase
from layout.text.kinds import Kind, kind_of

LEVEL = 0.33  # between the middles of two chunks on one line
DESCENT, MIDDLE = 0.2, 0.33  # below the baseline, and above it
PROSE = 8  # words in a chunk
UNIT_LETTERS = 6
SHORTEST_RULE = 8  # characters
WIDE_SPACE = 0.5
CURRENCY_SIGNS = frozenset("$€£¥₹")
_DESCENDS = re.compile(r"[gjpqyQç()\[\]|@]")
_NEXT_GROUP = re.compile(r"\d{3}([.,]\d+)?[^\d.,]*")  # of 1 234,56
_MONEY = re.compile(r"[$€£¥₹]|(?<![\d.,])[1-9][\d.,]*[.,]\d\d(?![\d.,%])")
_YEAR = re.compile(r"(19|20)\d\d\W*")
_PRICE = re.compile(r"[^\d\sa-z]{1,3}\d[\d.,]*[.,]\d\d")  # with a currency that is not known
_MEASURE = re.compile(r"\W{0,3}\d(?!\d?(st|nd|rd|th)\b)")


@lru_cache(8192)
def sort_of(text: str) -> Kind:
    """Its kind, but a figure with a unit, a tax code or a margin of error is a number too."""
    kind = kind_of(text)
    is_measure = kind == "text" and (_MEASURE.match(text) or _PRICE.fullmatch(text)) and sum(map(str.isalpha, text)) <= UNIT_LETTERS
    return "number" if is_measure else kind


def is_money(figure: str) -> bool:
    """As against the ticks of an axis, or the numbers of sections."""
    return bool(_MONEY.search(figure))


@dataclass(eq=False)
class Chunk:
    """Words that are a space apart, but never two figures."""

    words: Sequence[Word]
    box: Box = field(init=False)
    text: str = field(init=False)
    is_figure: bool = field(init=False)  # a number or a date
    size: float = field(init=False)
    middle: float = field(init=False)  # of its lower-case letters, whatever their tails

    def __post_init__(self) -> None:
        words = self.words
        self.box, self.text = hull(word.box for word in words), " ".join(word.text or "?" for word in words)
        self.is_figure = sort_of(self.text) in ("number", "date")
        longest = max(words, key=lambda word: (not word.mark, word.style.size, len(word.text)))
        size, height = longest.style.size, longest.box.height
        self.size = size if longest.mark or longest.angle or 0.35 * size < height < 1.6 * size else 1.3 * height
        self.size = self.size or 1.3 * height
        if longest.angle:
            self.middle = self.box.y1 - MIDDLE * self.size
        elif longest.mark or not longest.text:
            self.middle = self.box.cy
        else:
            self.middle = longest.box.y1 - (MIDDLE + DESCENT * bool(_DESCENDS.search(longest.text))) * self.size

    @property
    def is_rule(self) -> bool:
        """As a till or a typewriter draws one."""
        return len(self.text) >= SHORTEST_RULE and all(word.mark for word in self.words) and len(set(self.text)) < 3

    @property
    def is_amount(self) -> bool:
        """A figure that is unlikely to be a heading."""
        return sort_of(self.text) == "number" and not _YEAR.fullmatch(self.text)


@dataclass(eq=False)
class Line:
    chunks: list[Chunk]  # from the left
    box: Box = field(init=False)
    size: float = field(init=False)
    middle: float = field(init=False)

    def __post_init__(self) -> None:
        self.box = hull(chunk.box for chunk in self.chunks)
        self.size = median(chunk.size for chunk in self.chunks)
        self.middle = median(chunk.middle for chunk in self.chunks)

    @property
    def has_figures(self) -> bool:
        return any(chunk.is_figure and not _YEAR.fullmatch(chunk.text) for chunk in self.chunks)


def chunks_of(words: Iterable[Word]) -> list[Chunk]:
    """`words` are in a sheet's order."""
    chunks = []
    for phrase in by_phrase(words):
        phrase = sorted(phrase, key=lambda word: word.box.x0)
        runs = [phrase[:1]]
        for n, (a, b) in enumerate(pairwise(phrase)):
            if _are_apart(a, b, phrase[n + 2 : n + 3], runs[-1]):
                runs.append([])
            runs[-1].append(b)
        chunks += map(Chunk, runs)
    return chunks


def lines_of(chunks: Iterable[Chunk]) -> list[Line]:
    """From the top. A currency sign that stands apart goes with the figure after it."""
    groups: list[list[Chunk]] = []
    for chunk in sorted(chunks, key=lambda chunk: chunk.middle):
        last = groups[-1] if groups else []
        if last and chunk.middle - last[len(last) // 2].middle < LEVEL * max(chunk.size, last[0].size):
            last.append(chunk)
        else:
            groups.append([chunk])
    return [Line(_with_signs(sorted(group, key=lambda chunk: chunk.box.x0))) for group in groups]


@lru_cache(8192)
def lines_in_cell(words: tuple[Word, ...]) -> list[Line]:
    """Candidates share most of their cells."""
    return lines_of(chunks_of(sorted(words, key=lambda word: word.phrase)))


def finely(line: Line) -> Line:
    """Parted at every gap that is wider than a space, as between tight columns."""
    chunks = []
    for chunk in line.chunks:
        cuts = [n for n, (a, b) in enumerate(pairwise(chunk.words), 1) if is_wide_space(a, b, chunk.size)]
        chunks += [Chunk(chunk.words[a:b]) for a, b in pairwise([0, *cuts, None])] if cuts else [chunk]
    return Line(chunks)


def is_wide_space(a: Word, b: Word, size: float) -> bool:
    return b.box.x0 - a.box.x1 > WIDE_SPACE * size and a.text not in CURRENCY_SIGNS and a.text != "-"


def _are_apart(a: Word, b: Word, after: Sequence[Word], run: Sequence[Word]) -> bool:
    """Whether a space parts two figures, as in tight columns, and not the groups of one, or words of a sentence."""
    is_prefix = b.text in CURRENCY_SIGNS and b.text != "€" and not re.search(r",\d\d$", a.text)
    if is_prefix or (b.text in CURRENCY_SIGNS and after and kind_of(after[0].text) != "text"):
        return kind_of(" ".join(word.text for word in run)) != "text"
    if kind_of(b.text) not in ("number", "date") or b.text[0] in "([" and not a.text.endswith(")"):
        return False
    if kind_of(" ".join(word.text for word in run)) not in ("number", "date"):
        return False
    if kind_of(" ".join(word.text for word in (*run, b))) != "text" and not b.text.isdecimal() or kind_of(" ".join(word.text for word in (*run, b))) == "date":
        return False
    is_close = b.box.x0 - a.box.x1 < 0.45 * max(a.style.size, a.box.height)
    return not (a.text.lstrip("-+($€£").isdecimal() and (is_close or (len(a.text) < 5 and _NEXT_GROUP.fullmatch(b.text))))


def _with_signs(chunks: list[Chunk]) -> list[Chunk]:
    result: list[Chunk] = []
    for chunk in chunks:
        if result and result[-1].text.strip("-( ") in CURRENCY_SIGNS and sort_of(chunk.text) in ("number", "blank"):
            chunk = Chunk([*result.pop().words, *chunk.words])
        result.append(chunk)
    return result
