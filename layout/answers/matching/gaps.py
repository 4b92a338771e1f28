"""The stretches of an answer that matched no words, and the unclaimed ink in their place. Lengths are in glyphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layout.answers.dialects.answer import Entry
from layout.answers.matching.readings import Fragment, Passage, Reading
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, hull
from layout.page.rendered import Word

LINE = 0.95  # from the middle of a line to that of an index or an exponent on it


@dataclass(eq=False)
class Gap:
    """`before` and `after` are the nearest words that did match, in the answer's order."""

    passage: Passage
    entry: Entry
    start: int
    text: str
    before: Word | None = None
    after: Word | None = None
    opens: bool = False  # its entry, so that `before` is in another
    closes: bool = False

    @property
    def fragment(self) -> Fragment | None:
        return next((one for one in self.passage.fragments if one.entry is self.entry), None)

    def fill(self, words: Sequence[Word], word_index: WordIndex) -> None:
        """Keep its text as a reading of `words`."""
        word_index.taken.update(words)
        self._put(Reading(tuple(words), self.text, start=self.start, stands=True))

    def join_neighbour(self) -> None:
        """Keep its text as more of the reading beside it, whose word has the ink of both."""
        readings = self.fragment.readings if self.fragment else []
        if before := next((one for one in readings if one.start + len(one.text) == self.start), None):
            before.text, before.stands = before.text + self.text, True
        elif after := next((one for one in readings if one.start == self.start + len(self.text)), None):
            after.text, after.start, after.stands = self.text + after.text, self.start, True

    def _put(self, reading: Reading) -> None:
        old = self.fragment
        readings = sorted([*(old.readings if old else ()), reading], key=lambda one: one.start)
        others = [one for one in self.passage.fragments if one is not old]
        self.passage.fragments = [*others, Fragment(self.entry, readings, old.marks if old else [])]


def gaps_in(passages: Sequence[Passage]) -> list[Gap]:
    """Those of paragraphs and formulas. A table's cells only serve as their neighbours."""
    gaps: list[Gap] = []
    waiting: list[Gap] = []
    last: Word | None = None
    for passage in passages:
        for one in _stretches(passage):
            if isinstance(one, Gap):
                one.before = last
                waiting.append(one)
                continue
            for gap in waiting:
                gap.after = one.words[0]
            gaps, waiting, last = gaps + waiting if waiting else gaps, [], one.words[-1]
    return gaps + waiting


def _stretches(passage: Passage) -> Iterator[Gap | Reading]:
    readings = [reading for fragment in passage.fragments for reading in fragment.readings]
    if passage.kind in ("table", "picture") or not passage.entries:
        yield from readings
        return
    entry, at = passage.entries[0], 0
    for reading in readings:
        if reading.start > at:
            yield Gap(passage, entry, at, entry.text[at : reading.start], opens=not at)
        yield reading
        at = reading.start + len(reading.text)
    if at < len(entry.text):
        yield Gap(passage, entry, at, entry.text[at:], opens=not at, closes=True)


def along_line(word: Word, way: int, reach: float, word_index: WordIndex, glyph: float) -> list[Word]:
    """The unclaimed words next to `word`, to its right if `way` is 1 and its left if -1, up to a claimed one."""
    level = [other for other in word_index.words if other is not word and is_level(word.box, other.box, glyph)]
    ahead = sorted(
        (one for one in level if way * (one.box.cx - word.box.cx) > 0), key=lambda one: -way * one.box[1 - way]
    )
    found, covered = [], word.box
    for other in reversed(ahead):
        if -covered.x_overlap(other.box) > reach or (other in word_index.taken and not other.mark):
            break
        covered = hull([covered, other.box])
        if other not in word_index.taken:
            found.append(other)
    return found


def is_level(a: Box, b: Box, glyph: float) -> bool:
    return abs(a.cy - b.cy) < max(LINE * glyph, 0.55 * max(a.height, b.height))


def in_lines(words: Sequence[Word], glyph: float) -> list[Word]:
    """From the top line to the last, each from the left."""
    found: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.box.cy):
        if found and is_level(found[-1][len(found[-1]) // 2].box, word.box, 1.5 * glyph):
            found[-1].append(word)
        else:
            found.append([word])
    return [word for line in found for word in sorted(line, key=lambda word: word.box.x0)]
