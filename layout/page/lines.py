"""Words as a table sees them: in chunks that can be a cell's text, on lines. Lengths are in the size of the type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import pairwise, zip_longest
from operator import attrgetter
from statistics import median

from layout.boxes import Box, hull
from layout.page.rendered import Word
from layout.page.words import by_phrase
from layout.text.cell_types import Kind, kind_of
from layout.text.money import is_currency_sign
from layout.text.numbers import CURRENCY_SIGNS

LEVEL = 0.33  # between the middles of two chunks on one line
DESCENT, MIDDLE = 0.2, 0.33  # below the baseline, and above it
PROSE = 8  # words in a chunk
UNIT_LETTERS = 6  # the most that a figure may have
SHORTEST_RULE = 8  # characters
WIDE_SPACE = 0.5
RANGE_SPACE = 0.6  # on each side of the dash in 8.0 - 15.0
GROUP_SPACE = 0.45  # less parts only the groups of one number
SIZE_PER_HEIGHT = 1.3  # of a word's ink
FIGURES = ("number", "date")
FOOTNOTE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LEFT = attrgetter("box.x0")
_DESCENDS = re.compile(r"[gjpqyQç()\[\]|@]")
_NEXT_GROUP = re.compile(r"\d{3}([.,]\d+)?[^\d.,]*")  # of 1 234,56
_YEAR = re.compile(r"(19|20)\d\d\W*")
_PRICE = re.compile(r"[^\d\sa-z]{1,3}\d[\d.,]*[.,]\d\d")  # with a currency that is not known
_MEASURE = re.compile(r"\W{0,3}\d(?!\d?(st|nd|rd|th)\b)")


@lru_cache(8192)
def sort_of(text: str) -> Kind:
    """The kind of a text, where a figure with a unit, a tax code or a margin of error is a number too."""
    kind = kind_of(text)
    if kind == "text" and (_MEASURE.match(text) or _PRICE.fullmatch(text)):
        return "number" if sum(map(str.isalpha, text)) <= UNIT_LETTERS else kind
    return kind


@dataclass(eq=False)
class Chunk:
    """Words that are a space apart, but never two figures."""

    words: Sequence[Word]
    box: Box = field(init=False)
    cx: float = field(init=False)
    text: str = field(init=False)
    is_figure: bool = field(init=False)  # a number or a date
    is_amount: bool = field(init=False)  # a figure that is unlikely to be a heading
    size: float = field(init=False)
    middle: float = field(init=False)  # of its lower-case letters, whatever their tails
    _cuts: dict[int, tuple["Chunk", "Chunk"]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        words = self.words
        self.box = hull([word.box for word in words])
        self.cx = self.box.cx
        self.text = " ".join([word.text or "?" for word in words])
        sort = sort_of(self.text)
        self.is_figure = sort in FIGURES
        self.is_amount = sort == "number" and not _YEAR.fullmatch(self.text)
        longest = _longest(words)
        self.size = _type_size(longest)
        if longest.angle:
            self.middle = self.box.y1 - MIDDLE * self.size
        elif longest.mark or not longest.text:
            self.middle = self.box.cy
        else:
            descent = DESCENT if _DESCENDS.search(longest.text) else 0
            self.middle = longest.box.y1 - (MIDDLE + descent) * self.size

    def cut(self, count: int) -> tuple["Chunk", "Chunk"]:
        """Its first `count` words, and the rest."""
        if count not in self._cuts:
            self._cuts[count] = Chunk(self.words[:count]), Chunk(self.words[count:])
        return self._cuts[count]

    def words_between(self, x0: float, x1: float) -> Sequence[Word]:
        """Those whose middles are."""
        if x0 <= self.box.x0 and self.box.x1 <= x1:
            return self.words
        return [word for word in self.words if x0 <= word.box.cx <= x1]

    @cached_property
    def joints(self) -> list[tuple[Word, Word]]:
        """Each word that begins with a letter, after the one before it."""
        return [(a, b) for a, b in pairwise(self.words) if b.text[:1].isalpha()]

    @property
    def is_rule(self) -> bool:
        """Whether it is a row of dashes or the like, as a till or a typewriter draws a rule."""
        return len(self.text) >= SHORTEST_RULE and all(word.mark for word in self.words) and len(set(self.text)) < 3


@dataclass(eq=False)
class Line:
    """Chunks that are level with one another."""

    chunks: Sequence[Chunk]  # from the left
    box: Box = field(init=False)
    size: float = field(init=False)
    middle: float = field(init=False)

    def __post_init__(self) -> None:
        if len(self.chunks) == 1:
            (only,) = self.chunks
            self.box, self.size, self.middle = only.box, only.size, only.middle
        else:
            self.box = hull([chunk.box for chunk in self.chunks])
            self.size = median([chunk.size for chunk in self.chunks])
            self.middle = median([chunk.middle for chunk in self.chunks])

    @cached_property
    def has_figures(self) -> bool:
        return any(chunk.is_figure and not _YEAR.fullmatch(chunk.text) for chunk in self.chunks)

    @cached_property
    def has_amounts(self) -> bool:
        return any(chunk.is_amount for chunk in self.chunks)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it has a long chunk, and no short one."""
        lengths = [len(chunk.words) for chunk in self.chunks]
        return max(lengths) >= PROSE and min(lengths) >= PROSE - 3

    @cached_property
    def gaps(self) -> list[tuple[float, float]]:
        """The left and right of each space between its words that is wider than usual."""
        words = [word for chunk in self.chunks for word in chunk.words]
        return [(a.box.x1, b.box.x0) for a, b in pairwise(words) if _is_wide_space(a, b, self.size)]

    @cached_property
    def fine(self) -> "Line | None":
        """The line parted at every gap that is wider than a space, as between tight columns, if a chunk has one."""
        chunks = []
        for chunk in self.chunks:
            cuts = [n for n, (a, b) in enumerate(pairwise(chunk.words), 1) if _is_wide_space(a, b, chunk.size)]
            chunks += [Chunk(chunk.words[a:b]) for a, b in pairwise([0, *cuts, None])] if cuts else [chunk]
        return Line(chunks) if len(chunks) > len(self.chunks) else None


class LineBuilder:
    """Groups one page's words into chunks and lines. Its regions and cells share most of them, so each is made once."""

    def __init__(self) -> None:
        self.chunk = cache(lambda *words: Chunk(words))
        self.line = cache(lambda *chunks: Line(chunks))

    def chunks(self, words: Iterable[Word]) -> list[Chunk]:
        """Returns the phrases of `words`, which are in the page's order, cut between figures."""
        chunks: list[Chunk] = []
        for phrase in by_phrase(words):
            phrase = sorted(phrase, key=_LEFT)
            runs = [phrase[:1]]
            for word, following in zip_longest(phrase[1:], phrase[2:]):
                if _starts_a_figure(runs[-1], word, following):
                    runs.append([])
                runs[-1].append(word)
            chunks += [self.chunk(*run) for run in runs]
        return chunks

    def lines(self, chunks: Iterable[Chunk]) -> list[Line]:
        """Groups chunks into lines, from the top."""
        groups: list[list[Chunk]] = []
        for chunk in sorted(chunks, key=attrgetter("middle")):
            last = groups[-1] if groups else []
            if last and chunk.middle - last[len(last) // 2].middle < LEVEL * max(chunk.size, last[0].size):
                last.append(chunk)
            else:
                groups.append([chunk])
        return [self.line(*self._attach_signs(sorted(group, key=_LEFT))) for group in groups]

    def _attach_signs(self, chunks: list[Chunk]) -> list[Chunk]:
        """Joins a lone currency sign to the chunk after it, and a footnote mark to the chunk before it."""
        result: list[Chunk] = []
        for chunk in chunks:
            if result and _belong_together(result[-1], chunk):
                chunk = self.chunk(*result.pop().words, *chunk.words)
            result.append(chunk)
        return result


def _is_wide_space(a: Word, b: Word, size: float) -> bool:
    return b.box.x0 - a.box.x1 > WIDE_SPACE * size and not is_currency_sign(a.text) and a.text != "-"


def size_of(words: Sequence[Word]) -> float:
    return _type_size(_longest(words))


def _longest(words: Sequence[Word]) -> Word:
    """Of those in the largest type that are no marks."""
    return max(words, key=lambda word: (not word.mark, word.style.size, len(word.text))) if words[1:] else words[0]


def _type_size(word: Word) -> float:
    """The size that a word's style gives, or an estimate from its height if the two disagree."""
    size, height = word.style.size, word.box.height
    is_credible = word.mark or word.angle or 0.35 * size < height < 1.6 * size
    return size if size and is_credible else SIZE_PER_HEIGHT * height


def _starts_a_figure(run: Sequence[Word], word: Word, following: Word | None) -> bool:
    """Whether `run` is one figure and `word` starts another, as in tight columns."""
    last = run[-1]
    if is_currency_sign(word.text) and _is_prefix(last, word, following):
        return _kind_of_words(run) != "text"
    if kind_of(word.text) not in FIGURES or _kind_of_words(run) not in FIGURES:
        return False
    if word.text[0] in "([" and not last.text.endswith(")"):  # a note on the figure, as in 12.5 (0.3)
        return False
    if len(run) > 1 and _is_range(run[-2], last, word):
        return False
    together = _kind_of_words([*run, word])
    if together == "date" or (together != "text" and not word.text.isdecimal()):
        return False
    return not _are_digit_groups(last, word)


def _is_range(low: Word, dash: Word, high: Word) -> bool:
    """Whether a dash stands a space from each of two figures, and so is the minus of neither."""
    gaps = dash.box.x0 - low.box.x1, high.box.x0 - dash.box.x1
    return dash.text in ("-", "–") and max(gaps) < min(2 * min(gaps), RANGE_SPACE * _type_size(high))


def _is_prefix(last: Word, word: Word, following: Word | None) -> bool:
    """Whether a currency sign is that of the figure after it, and not of the one before, as in 12,50 €."""
    may_be_suffix = word.text == "€" or re.search(r",\d\d$", last.text)
    return not may_be_suffix or (following is not None and kind_of(following.text) != "text")


def _are_digit_groups(a: Word, b: Word) -> bool:
    """Whether two words are parts of one number, such as 1 234,56."""
    if not a.text.lstrip(f"-+({CURRENCY_SIGNS}").isdecimal():
        return False
    is_close = b.box.x0 - a.box.x1 < GROUP_SPACE * max(a.style.size, a.box.height)
    return is_close or (len(a.text) < 5 and bool(_NEXT_GROUP.fullmatch(b.text)))


def _kind_of_words(words: Iterable[Word]) -> Kind:
    return kind_of(" ".join(word.text for word in words))


def _belong_together(left: Chunk, right: Chunk) -> bool:
    if is_currency_sign(left.text.strip("-( ")) and sort_of(right.text) in ("number", "blank"):
        return True
    return not right.text.strip(FOOTNOTE_MARKS) and right.box.x0 - left.box.x1 < 2 * left.size
