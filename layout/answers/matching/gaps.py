"""Finds the parts of an answer that matched no words, and the unclaimed ink there. Lengths are in glyph heights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from layout.answers.dialects.answer import AnswerEntry
from layout.answers.matching.readings import Fragment, Passage, WordReading
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, bounding_box
from layout.page.rendered import Word

MAX_LINE_OFFSET = 0.95  # from the middle of a line to that of an index or an exponent on it


@dataclass(eq=False)
class Gap:
    """Text that matched no words. `before` and `after` are the nearest words that did match, in the answer's order."""

    passage: Passage
    entry: AnswerEntry
    start: int
    text: str
    before: Word | None = None
    after: Word | None = None
    starts_entry: bool = False  # then `before` is in another entry
    ends_entry: bool = False

    @property
    def fragment(self) -> Fragment | None:
        return next((fragment for fragment in self.passage.fragments if fragment.entry is self.entry), None)

    @property
    def neighbours(self) -> tuple[Word | None, Word | None]:
        """Returns `before` and `after`, with None for either that is in another entry."""
        return None if self.starts_entry else self.before, None if self.ends_entry else self.after

    def unclaimed_on_line(self, reach: float, word_index: WordIndex, glyph: float) -> list[Word]:
        """Returns the unclaimed words that follow the neighbour before the gap, or precede the one after it."""
        ends = zip(self.neighbours, (1, -1), strict=True)
        runs = [unclaimed_beside(word, way, reach, word_index, glyph)[::way] for word, way in ends if word]
        return list(dict.fromkeys(word for run in runs for word in run))

    def fill(self, words: Sequence[Word], word_index: WordIndex) -> None:
        """Claims `words`, and keeps the gap's text as an unverifiable reading of them."""
        word_index.claimed.update(words)
        old, new = self.fragment, WordReading(tuple(words), self.text, start=self.start, is_unverifiable=True)
        readings = sorted([*(old.readings if old else ()), new], key=lambda reading: reading.start)
        others = [fragment for fragment in self.passage.fragments if fragment is not old]
        self.passage.fragments = [*others, Fragment(self.entry, readings, old.marks if old else [])]

    def join_neighbour(self) -> None:
        """Adds the gap's text to the reading beside it, whose word has the ink of both."""
        readings, end = self.fragment.readings if self.fragment else [], self.start + len(self.text)
        if before := next((other for other in readings if other.start + len(other.text) == self.start), None):
            before.text, before.is_unverifiable = before.text + self.text, True
        elif after := next((other for other in readings if other.start == end), None):
            after.text, after.start, after.is_unverifiable = self.text + after.text, self.start, True


def find_gaps(passages: Sequence[Passage]) -> list[Gap]:
    """Returns the gaps of paragraphs and formulas. A table's cells serve only as their neighbours."""
    gaps: list[Gap] = []
    waiting: list[Gap] = []
    last: Word | None = None
    for passage in passages:
        for part in _gaps_and_readings(passage):
            if isinstance(part, Gap):
                part.before = last
                waiting.append(part)
                continue
            for gap in waiting:
                gap.after = part.words[0]
            gaps, waiting, last = gaps + waiting if waiting else gaps, [], part.words[-1]
    return gaps + waiting


def _gaps_and_readings(passage: Passage) -> Iterator[Gap | WordReading]:
    readings = [reading for fragment in passage.fragments for reading in fragment.readings]
    if passage.kind in ("table", "picture") or not passage.entries:
        yield from readings
        return
    entry, at = passage.entries[0], 0
    for reading in readings:
        if reading.start > at:
            yield Gap(passage, entry, at, entry.text[at : reading.start], starts_entry=not at)
        yield reading
        at = reading.start + len(reading.text)
    if at < len(entry.text):
        yield Gap(passage, entry, at, entry.text[at:], starts_entry=not at, ends_entry=True)


def unclaimed_beside(word: Word, way: int, reach: float, word_index: WordIndex, glyph: float) -> list[Word]:
    """Returns the unclaimed words to the right (`way` 1) or left (-1) of `word`, up to a claimed one."""
    level = [other for other in word_index.words if other is not word and is_level(word.box, other.box, glyph)]
    ahead = [other for other in level if way * (other.box.cx - word.box.cx) > 0]
    ahead.sort(key=lambda other: -way * other.box[1 - way])
    found, covered = [], word.box
    for other in reversed(ahead):
        if -covered.x_overlap(other.box) > reach or (other in word_index.claimed and not other.mark):
            break
        covered = bounding_box([covered, other.box])
        if other not in word_index.claimed:
            found.append(other)
    return found


def is_level(a: Box, b: Box, glyph: float) -> bool:
    return abs(a.cy - b.cy) < max(MAX_LINE_OFFSET * glyph, 0.55 * max(a.height, b.height))


def sort_by_line(words: Sequence[Word], glyph: float) -> list[Word]:
    """Sorts words from the top line to the last, and each line from the left."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.box.cy):
        if lines and is_level(lines[-1][len(lines[-1]) // 2].box, word.box, 1.5 * glyph):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [word for line in lines for word in sorted(line, key=lambda word: word.box.x0)]
