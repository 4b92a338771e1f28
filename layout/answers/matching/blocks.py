"""Matches one element of an answer to the page's words, cell by cell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from layout.answers.dialects.answer import AnswerEntry
from layout.answers.matching.claims import claim_words, estimate_length, fits_ink
from layout.answers.matching.normalization import match_key, numbers_differ, split_atoms
from layout.answers.matching.readings import Fragment, WordReading
from layout.answers.matching.word_index import Run, WordIndex
from layout.boxes import Box, bounding_box, group_into_lines
from layout.page.rendered import Word
from layout.page.ticks import TICKS
from layout.page.words import by_phrase
from layout.text.latex import formula_spans

OUTSIDE_BOX_COST = 1000.0  # more than any text earns
_AMOUNT = re.compile(r"[\d,.]+")
MAX_POSITION_COST = 0.15  # less than one character earns


class BlockMatcher:
    """Matches an element's entries. Position tells equal texts apart: the box, the row so far, the column above."""

    def __init__(
        self, entries: Sequence[AnswerEntry], box: Box | None, word_index: WordIndex, glyph: float, top: float
    ) -> None:
        self._entries, self._index, self._glyph = entries, word_index, glyph
        area = box and box.grown(1.5 * glyph, 0.7 * glyph)
        self._box = area if area and _is_box_reliable(entries, area, word_index) else None
        self._top = box.y0 if box and self._box else top  # below this, the next row is expected
        self._columns: dict[int, list[Box]] = defaultdict(list)
        self._fragments: list[Fragment] = []

    def match(self, by_size: bool) -> list[Fragment]:
        """Returns what matched of each entry. With `by_size`, illegible ink of the right size is a match too."""
        rows = [list(row) for _, row in groupby(self._entries, lambda entry: entry.row)]
        for row in rows:
            self._match_row([entry for entry in row if entry.text], by_size)
        for _ in range(2):  # the first pass may free ink for a row that it has passed
            for row in rows:
                self._match_by_place([entry for entry in row if entry.text])
        return sorted(self._fragments, key=lambda fragment: (fragment.entry.row, fragment.entry.col))

    def _match_row(self, entries: list[AnswerEntry], by_size: bool) -> None:
        row: list[Fragment] = []
        ordered = sorted(entries, key=self._ambiguity)
        for entry in ordered:
            self._add(entry, self._match_by_text(entry, row), row)
        if by_size or row:
            matched = [fragment.entry for fragment in row]
            for entry in ordered:
                if all(entry is not other for other in matched):
                    self._add(entry, self._match_by_size(entry, row), row)
        for fragment in row:
            if fragment.entry.col_span == 1:
                self._columns[fragment.entry.col].append(fragment.box)
        if row:
            self._top = min(fragment.box.y1 for fragment in row)
        self._fragments += row

    def _match_by_place(self, entries: list[AnswerEntry]) -> None:
        """Rematches misread cells, which matched nothing or an equal text elsewhere, to ink left in their row."""
        by_entry = {id(f.entry): f for f in self._fragments if entries and f.entry.row == entries[0].row}
        row = _level_cells(list(by_entry.values()))
        for entry in entries if row else ():
            matched = by_entry.get(id(entry))
            if matched and (any(matched is f for f in row) or entry.row_span > 1):
                continue
            if ink := self._closest_in_row(entry, row):
                self._index.claimed.update(ink)
                if matched:
                    self._fragments.remove(matched)
                    self._index.claimed.difference_update([*matched.words, *matched.marks])
                page_text = " ".join(word.text for word in ink)
                self._add(entry, [WordReading(ink, entry.text, numbers_differ(entry.text, page_text))], self._fragments)

    def _closest_in_row(self, entry: AnswerEntry, row: list[Fragment]) -> Run:
        """Returns the unclaimed word or phrase in the row that is within a few edits of the entry's figure."""
        level = [word for word in self._index.unclaimed() if word.text and not word.mark and _is_in_row(word, row)]
        model_text = "".join(entry.text.split())
        runs = [*((word,) for word in level), *map(tuple, by_phrase(level))]
        edits = {run: _edit_distance(model_text, "".join(word.text for word in run)) for run in runs}
        near = [run for run in runs if edits[run] <= max(1, len(model_text) // 4) and _figure_characters(model_text)]
        return min(near, key=lambda run: (edits[run], self._distance(run[0].box, entry, row)), default=())

    def _add(self, entry: AnswerEntry, readings: list[WordReading], row: list[Fragment]) -> None:
        if readings:
            row.append(Fragment(entry, readings))
            self._claim_marks(row[-1])
            self._doubt_if_unsigned(row[-1])

    def _claim_marks(self, fragment: Fragment) -> None:
        """Claims the signs beside a fragment that are in its text, so that they do not appear again alone."""
        area = fragment.box.grown(2.5 * self._glyph, 0)
        text = fragment.text
        signs = [word for word in self._index.marks if word.text and word.text in text]
        ticks = [word for word in self._index.words if _could_be_tick(word)] if not TICKS.isdisjoint(text) else []
        for word in signs + ticks:
            if word not in self._index.claimed and area.contains_centre(word.box):
                self._index.claimed.add(word)
                fragment.marks.append(word)

    def _doubt_if_unsigned(self, fragment: Fragment) -> None:
        """Marks an amount as doubtful if the model left out a minus that stands a space away from it."""
        if _AMOUNT.fullmatch(fragment.text):
            area = fragment.box.grown(self._glyph, 0)
            minuses = (mark for mark in self._index.marks if mark.text in ("-", "−") and area.contains_centre(mark.box))
            if not self._index.claimed.issuperset(minuses):
                fragment.readings[0].doubtful = True

    def _ambiguity(self, entry: AnswerEntry) -> tuple[bool, int]:
        """Returns a sort key that puts long texts that are on the page once first, since they locate the row."""
        text = match_key(entry.text)
        return (True, 0) if not text or len(self._index.exact(text)) > 1 else (False, -len(text))

    def _match_by_text(self, entry: AnswerEntry, row: list[Fragment]) -> list[WordReading]:
        def start_cost(word: Word) -> float:
            if self._box and not self._box.contains_centre(word.box):
                return OUTSIDE_BOX_COST
            distance = self._distance(word.box, entry, row)
            return MAX_POSITION_COST * distance / (distance + 20)

        def is_expected(word: Word) -> bool:
            return _is_in_row(word, row) if row else bool(self._box)

        return claim_words(entry.text, self._index, start_cost, is_expected)

    def _match_by_size(self, entry: AnswerEntry, row: list[Fragment]) -> list[WordReading]:
        """Accepts a text that none of the page's words match, if illegible ink of its size lies in its place."""
        length = len(match_key(entry.text))
        illegible = (word for word in self._index.unclaimed() if not length or word.is_illegible)
        spare = [word for word in illegible if self._is_candidate(entry, word, row)]
        if not spare or any(formula_spans(entry.text)) or (length and self._is_repeat(entry.text)):
            return []
        ink = self._ink_for(length, min(spare, key=lambda word: self._distance(word.box, entry, row)), spare)
        if length and not fits_ink(length, ink):
            return []
        self._index.claimed.update(ink)
        return [WordReading(ink, entry.text, is_unverifiable=bool(length))]

    def _is_candidate(self, entry: AnswerEntry, word: Word, row: list[Fragment]) -> bool:
        in_row = _is_in_row(word, row)
        if (row and not in_row) or (self._box and not self._box.contains_centre(word.box)):
            return False
        if not match_key(entry.text):  # a dash, a sign or a tick
            same = word.source != "text_layer" or word.text in entry.text or not word.text.isascii()
            is_sign = (word.mark and same) or (entry.text in TICKS and _could_be_tick(word))
            return is_sign and (in_row or bool(self._box) or self._is_under(entry, word))
        stroke = in_row and match_key(entry.text) == "1" and word.box.height > 2 * word.box.width
        return word.is_illegible and (stroke or not word.mark)

    def _is_under(self, entry: AnswerEntry, word: Word) -> bool:
        """Returns whether `word` could be the next cell of the entry's column."""
        above, box, glyph = self._columns[entry.col][-1:], word.box, self._glyph
        return any(cell.x_overlap(box) > -glyph and 0 < box.cy - cell.y1 < 5 * glyph for cell in above)

    def _is_repeat(self, text: str) -> bool:
        """Returns whether most of the text is legible on the page. A repeat must not pass for illegible ink."""
        parts = [atom.key for atom in split_atoms(text) if len(atom.key) > 2]
        return 2 * sum(map(self._index.begins_a_word, parts)) > len(parts)

    def _ink_for(self, length: int, first: Word, spare: list[Word]) -> Run:
        """Returns the phrase that `first` is in, and as many of the lines under it as the text needs."""
        if not length:
            return (first,)
        ink = tuple(word for word in spare if word.phrase == first.phrase)
        alone, reach = len(self._entries) == 1 and self._box, 2 * self._glyph
        for line in group_into_lines((word for word in spare if word not in ink), lambda word: word.box):
            box = bounding_box(word.box for word in ink)
            under = (word for word in line if word.box.x_overlap(box) > 0 and 0 < word.box.cy - box.y1 < reach)
            phrases = {word.phrase for word in (line if alone else under)}
            more = tuple(word for word in line if word.phrase in phrases)
            if estimate_length(ink + more) * (0.5 if alone else 0.8) <= length:
                ink += more
        return ink

    def _distance(self, box: Box, entry: AnswerEntry, row: list[Fragment]) -> float:
        """Returns how far `box` is from where the cell belongs, in glyph heights."""
        if row:
            anchor = row[0].box
            away = 4 * max(0, box.height / 2 - anchor.y_overlap(box))
            away += 8 * self._glyph * sum((f.entry.col < entry.col) != (f.box.x0 < box.x0) for f in row)
        else:
            below = round((box.cy - self._top) / self._glyph * 2) * self._glyph / 2
            away = below if below >= 0 else 40 * self._glyph - below
        column = self._columns[entry.col][-3:]
        away += max(0, -bounding_box(column).x_overlap(box)) / 2 if column else 0
        return (away + box.x0 / 30) / self._glyph


def _is_in_row(word: Word, row: list[Fragment]) -> bool:
    return any(fragment.box.y_overlap(word.box) > 0 for fragment in row)


def _level_cells(cells: list[Fragment]) -> list[Fragment]:
    """Returns those of a row's cells that are level with most of the others, or else its first."""
    row = [cell for cell in cells if sum(cell.box.y_overlap(other.box) > 0 for other in cells) * 2 > len(cells)]
    return row or [cell for cell in cells if cell.entry.col == min(other.entry.col for other in cells)]


def _edit_distance(model_text: str, page_text: str) -> int:
    """Returns the Levenshtein distance, except that a point in the wrong place is one edit and not two."""
    is_same_figure = _figure_characters(model_text) == _figure_characters(page_text)
    return 1 if is_same_figure else Levenshtein.distance(model_text, page_text)


def _figure_characters(text: str) -> str:
    """Returns the letters and digits of a text that has a digit, or else nothing."""
    return "".join(filter(str.isalnum, text)) if any(map(str.isdigit, text)) else ""


def _could_be_tick(word: Word) -> bool:
    """Returns whether a word could be a tick or a cross, which OCR takes for a letter."""
    return match_key(word.text) in ("", "x", "v") and 0.6 < word.box.width / word.box.height < 1.7


def _is_box_reliable(entries: Sequence[AnswerEntry], box: Box, word_index: WordIndex) -> bool:
    """Returns whether the model's box holds most of the element's words that are on the page."""
    texts = {match_key(word) for entry in entries for word in entry.text.split()}
    found = [runs for text in texts if (runs := word_index.exact(text))]
    inside = sum(any(box.contains_centre(run[0].box) for run in runs) for runs in found)
    return inside >= 0.8 * len(found)
