"""Tying one element of an answer to the page, cell by cell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from layout.answers.dialects.answer import Entry
from layout.answers.matching.claims import characters, claim, fits
from layout.answers.matching.normalization import atoms, key, numbers_differ
from layout.answers.matching.readings import Fragment, Reading
from layout.answers.matching.word_index import Run, WordIndex
from layout.boxes import Box, hull, lines
from layout.page.rendered import Word
from layout.page.ticks import TICKS
from layout.page.words import by_phrase
from layout.text.latex import formula_spans

OUTSIDE_BOX = 1000.0  # more than any text earns
AMOUNT = re.compile(r"[\d,.]+")
TIE_BREAK = 0.15  # the most that position may cost: less than one character earns


class BlockMatcher:
    """Equal texts are told apart by position: the element's box, the row so far, the column above."""

    def __init__(
        self, entries: Sequence[Entry], box: Box | None, word_index: WordIndex, glyph: float, top: float
    ) -> None:
        self._entries, self._pool, self._glyph = entries, word_index, glyph
        area = box and box.grown(1.5 * glyph, 0.7 * glyph)
        self._box = area if area and _agrees(entries, area, word_index) else None
        self._top = box.y0 if box and self._box else top  # below this, the next row is expected
        self._columns: dict[int, list[Box]] = defaultdict(list)
        self._fragments: list[Fragment] = []

    def match(self, by_size: bool) -> list[Fragment]:
        """`by_size` also believes text that only the size of some ink speaks for."""
        rows = [list(row) for _, row in groupby(self._entries, lambda entry: entry.row)]
        for row in rows:
            self._match_row([entry for entry in row if entry.text], by_size)
        for _ in range(2):  # the first pass may free ink for a row that it has passed
            for row in rows:
                self._match_by_place([entry for entry in row if entry.text])
        return sorted(self._fragments, key=lambda fragment: (fragment.entry.row, fragment.entry.col))

    def _match_row(self, entries: list[Entry], by_size: bool) -> None:
        row: list[Fragment] = []
        ordered = sorted(entries, key=self._ambiguity)
        for entry in ordered:
            self._add(entry, self._by_text(entry, row), row)
        if by_size or row:
            matched = [fragment.entry for fragment in row]
            for entry in ordered:
                if all(entry is not other for other in matched):
                    self._add(entry, self._by_size(entry, row), row)
        for fragment in row:
            if fragment.entry.col_span == 1:
                self._columns[fragment.entry.col].append(fragment.box)
        if row:
            self._top = min(fragment.box.y1 for fragment in row)
        self._fragments += row

    def _match_by_place(self, entries: list[Entry]) -> None:
        """A misread cell matches nothing, or the same text somewhere else. Its own ink is left over in its row."""
        found = {id(f.entry): f for f in self._fragments if entries and f.entry.row == entries[0].row}
        row = _level(list(found.values()))
        for entry in entries if row else ():
            stray = found.get(id(entry))
            if stray and (any(stray is f for f in row) or entry.row_span > 1):
                continue
            if ink := self._near_in_row(entry, row):
                self._pool.taken.update(ink)
                if stray:
                    self._fragments.remove(stray)
                    self._pool.taken.difference_update([*stray.words, *stray.marks])
                seen = " ".join(word.text for word in ink)
                self._add(entry, [Reading(ink, entry.text, numbers_differ(entry.text, seen))], self._fragments)

    def _near_in_row(self, entry: Entry, row: list[Fragment]) -> Run:
        """The unclaimed word or phrase in the row that is a slip of the pen away from the entry's text."""
        level = [
            word
            for word in self._pool.words
            if word.text and not word.mark and word not in self._pool.taken
            if any(fragment.box.y_overlap(word.box) > 0 for fragment in row)
        ]  # fmt: skip
        said = "".join(entry.text.split())
        runs = [*((word,) for word in level), *map(tuple, by_phrase(level))]
        slips = {run: _slips(said, "".join(word.text for word in run)) for run in runs}
        near = [run for run in runs if _digits(said) and slips[run] <= max(1, len(said) // 4)]
        return min(near, key=lambda run: (slips[run], self._distance(run[0].box, entry, row)), default=())

    def _add(self, entry: Entry, readings: list[Reading], row: list[Fragment]) -> None:
        if readings:
            row.append(Fragment(entry, readings))
            self._take_marks(row[-1])
            self._doubt_if_unsigned(row[-1])

    def _take_marks(self, fragment: Fragment) -> None:
        """Signs beside the words came with their text, and must not come again on their own."""
        area = fragment.box.grown(2.5 * self._glyph, 0)
        text = fragment.text
        signs = [word for word in self._pool.marks if word.text and word.text in text]
        ticks = [word for word in self._pool.words if _is_tick(word)] if not TICKS.isdisjoint(text) else []
        for word in signs + ticks:
            if word not in self._pool.taken and area.holds(word.box):
                self._pool.taken.add(word)
                fragment.marks.append(word)

    def _doubt_if_unsigned(self, fragment: Fragment) -> None:
        """A minus that stands a space away from its amount is a mark, and one that must not go missing."""
        if AMOUNT.fullmatch(fragment.text):
            area = fragment.box.grown(self._glyph, 0)
            if any(w.text in ("-", "−") and w not in self._pool.taken and area.holds(w.box) for w in self._pool.marks):
                fragment.readings[0].doubtful = True

    def _ambiguity(self, entry: Entry) -> tuple[bool, int]:
        """Texts that are on the page once come first, and of those the longest: they fix the row."""
        text = key(entry.text)
        return (True, 0) if not text or len(self._pool.exact(text)) > 1 else (False, -len(text))

    def _by_text(self, entry: Entry, row: list[Fragment]) -> list[Reading]:
        def start_cost(word: Word) -> float:
            if self._box and not self._box.holds(word.box):
                return OUTSIDE_BOX
            distance = self._distance(word.box, entry, row)
            return TIE_BREAK * distance / (distance + 20)

        def expected(word: Word) -> bool:
            return any(fragment.box.y_overlap(word.box) > 0 for fragment in row) if row else bool(self._box)

        return claim(entry.text, self._pool, start_cost, expected)

    def _by_size(self, entry: Entry, row: list[Fragment]) -> list[Reading]:
        """Believe a text that no second reading knows, if ink of its size lies where it should."""
        length = len(key(entry.text))
        unlabelled = (word for word in self._pool.words if not length or word.is_debris)
        spare = [word for word in unlabelled if word not in self._pool.taken and self._could_be(entry, word, row)]
        if not spare or any(formula_spans(entry.text)) or (length and self._is_elsewhere(entry.text)):
            return []
        ink = self._ink_for(length, min(spare, key=lambda word: self._distance(word.box, entry, row)), spare)
        if length and not fits(length, ink):
            return []
        self._pool.taken.update(ink)
        return [Reading(ink, entry.text, stands=bool(length))]

    def _could_be(self, entry: Entry, word: Word, row: list[Fragment]) -> bool:
        in_row = any(fragment.box.y_overlap(word.box) > 0 for fragment in row)
        if (row and not in_row) or (self._box and not self._box.holds(word.box)):
            return False
        if not key(entry.text):  # a dash, a sign or a tick
            same = word.source != "text_layer" or word.text in entry.text or not word.text.isascii()
            is_sign = (word.mark and same) or (entry.text in TICKS and _is_tick(word))
            return is_sign and (in_row or bool(self._box) or self._is_under(entry, word))
        stroke = in_row and key(entry.text) == "1" and word.box.height > 2 * word.box.width
        return word.is_debris and (stroke or not word.mark)

    def _is_under(self, entry: Entry, word: Word) -> bool:
        """Whether `word` could be the next cell of the entry's column."""
        above = self._columns[entry.col][-1:]
        return any(
            box.x_overlap(word.box) > -self._glyph and 0 < word.box.cy - box.y1 < 5 * self._glyph for box in above
        )

    def _is_elsewhere(self, text: str) -> bool:
        """Whether the text is one that was already read: a repeat must not pass for unreadable ink."""
        parts = [atom.key for atom in atoms(text) if len(atom.key) > 2]
        return 2 * sum(map(self._pool.begins_a_word, parts)) > len(parts)

    def _ink_for(self, length: int, first: Word, spare: list[Word]) -> Run:
        """The phrase that `first` is in, and as many of the lines under it as the text needs."""
        if not length:
            return (first,)
        ink = tuple(word for word in spare if word.phrase == first.phrase)
        alone = len(self._entries) == 1 and self._box
        for line in lines((word for word in spare if word not in ink), lambda word: word.box):
            box = hull(word.box for word in ink)
            phrases = {
                w.phrase
                for w in line
                if alone or (w.box.x_overlap(box) > 0 and 0 < w.box.cy - box.y1 < 2 * self._glyph)
            }
            more = tuple(word for word in line if word.phrase in phrases)
            if characters(ink + more) * (0.5 if alone else 0.8) <= length:
                ink += more
        return ink

    def _distance(self, box: Box, entry: Entry, row: list[Fragment]) -> float:
        """How far `box` is from where the cell belongs, in glyphs."""
        if row:
            anchor = row[0].box
            away = 4 * max(0, box.height / 2 - anchor.y_overlap(box))
            away += 8 * self._glyph * sum((f.entry.col < entry.col) != (f.box.x0 < box.x0) for f in row)
        else:
            below = round((box.cy - self._top) / self._glyph * 2) * self._glyph / 2
            away = below if below >= 0 else 40 * self._glyph - below
        column = self._columns[entry.col][-3:]
        away += max(0, -hull(column).x_overlap(box)) / 2 if column else 0
        return (away + box.x0 / 30) / self._glyph


def _level(cells: list[Fragment]) -> list[Fragment]:
    """Those of a row's cells that are level with most of the others, or else its first."""
    row = [f for f in cells if sum(f.box.y_overlap(g.box) > 0 for g in cells) * 2 > len(cells)]
    return row or [f for f in cells if f.entry.col == min(g.entry.col for g in cells)]


def _slips(said: str, seen: str) -> int:
    """A point in the wrong place is one slip, and not two."""
    return 1 if _digits(said) == _digits(seen) else Levenshtein.distance(said, seen)


def _digits(text: str) -> str:
    return "".join(filter(str.isalnum, text)) if any(map(str.isdigit, text)) else ""


def _is_tick(word: Word) -> bool:
    """Whether the ink could be a tick or a cross, which OCR takes for a letter."""
    return key(word.text) in ("", "x", "v") and 0.6 < word.box.width / word.box.height < 1.7


def _agrees(entries: Sequence[Entry], box: Box, word_index: WordIndex) -> bool:
    """Whether the model's box is worth keeping to: most of the text that is on the page is inside it."""
    texts = {key(word) for entry in entries for word in entry.text.split()}
    found = [runs for text in texts if (runs := word_index.exact(text))]
    inside = sum(any(box.holds(run[0].box) for run in runs) for runs in found)
    return inside >= 0.8 * len(found)
