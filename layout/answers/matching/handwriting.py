"""Matches text that the model could read and OCR could not. It is kept if illegible ink of its size is in its place."""

from collections.abc import Sequence
from itertools import groupby

from layout.answers.matching.claims import estimate_length, fits_ink
from layout.answers.matching.formulas import has_formula
from layout.answers.matching.gaps import Gap, is_level, sort_by_line, unclaimed_beside
from layout.answers.matching.normalization import match_key
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, bounding_box
from layout.page.rendered import Word

MAX_GAP = 8.0  # glyph heights, from a printed label to what is written after it
MIN_SCRAWL_ASPECT = 2.0  # of a drawing that may be a line of writing
MIN_ILLEGIBLE_SHARE = 0.4  # of the characters in a paragraph's place, for it to be taken as written by hand


def match_handwriting(gaps: Sequence[Gap], word_index: WordIndex, glyph: float, drawings: Sequence[Box]) -> list[Word]:
    """Fills gaps with illegible ink or `drawings`. Returns the scraps of ink that are left among the handwriting."""
    scraps: list[Word] = []
    if not any(word.is_illegible and not word.mark for word in word_index.unclaimed()):
        return scraps
    scrawls = [Word(box, int(box.width)) for box in drawings if box.width > MIN_SCRAWL_ASPECT * box.height]
    gaps = [gap for gap in gaps if match_key(gap.text) and not has_formula(gap)]
    for _, group in groupby(gaps, lambda gap: gap.passage):
        own = list(group)
        if not own[0].fragment:
            _match_paragraph(own[0], word_index, glyph, scrawls)
        elif (ink := _handwritten_ink(own, word_index, glyph)) is not None:
            scraps += _fill_gaps(ink, own, word_index, glyph)
            word_index.claimed.update(scraps)
        else:
            for gap in own:  # written into a printed line
                _match(gap, gap.unclaimed_on_line(MAX_GAP * glyph, word_index, glyph), word_index)
    return scraps


def _fill_gaps(ink: list[Word], gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> list[Word]:
    """Gives each gap the ink between its neighbours, and returns the scraps that are left."""
    for gap in gaps:
        words = [word for word in ink if word not in word_index.claimed and _is_between(word, *gap.neighbours, glyph)]
        if any(not word.mark for word in words):
            gap.fill(words, word_index)
        else:
            gap.join_neighbour()
    return [word for word in ink if word not in word_index.claimed and (word.is_illegible or word.mark)]


def _handwritten_ink(gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> list[Word] | None:
    """Returns the unclaimed words in a paragraph, if OCR read little of it and the model's text is of its size."""
    matched = gaps[0].fragment.words if gaps[0].fragment else []
    area = _paragraph_area(matched, word_index, glyph)
    ink = sort_by_line(word_index.unclaimed(area), glyph)
    words = [word for word in (*matched, *ink) if not word.mark]
    illegible = [word for word in words if word.is_illegible]
    is_poor = estimate_length(illegible) >= MIN_ILLEGIBLE_SHARE * estimate_length(words)
    length = len(match_key(gaps[0].entry.text))
    return ink if is_poor and len(words) > len(matched) and fits_ink(length, words) else None


def _paragraph_area(matched: Sequence[Word], word_index: WordIndex, glyph: float) -> Box:
    """Returns a paragraph's box, including the illegible ink at its ends."""
    area = bounding_box(word.box for word in matched)
    ends = [unclaimed_beside(matched[end], way, MAX_GAP * glyph, word_index, glyph) for end, way in ((0, -1), (-1, 1))]
    area = bounding_box([area, *(word.box for part in ends for word in part if word.is_illegible and not word.mark)])
    return area.grown(MAX_GAP * glyph, 0) if not is_level(matched[0].box, matched[-1].box, glyph) else area


def _is_between(word: Word, before: Word | None, after: Word | None, glyph: float) -> bool:
    def follows(a: Box, b: Box) -> bool:
        return a.cx < b.cx if is_level(a, b, glyph) else a.cy < b.cy

    return (not before or follows(before.box, word.box)) and (not after or follows(word.box, after.box))


def _match_paragraph(gap: Gap, word_index: WordIndex, glyph: float, scrawls: Sequence[Word]) -> None:
    """Gives a paragraph with no match the ink in its box, or else the lines that follow the word before it."""
    spare = [word for word in (*word_index.words, *scrawls) if word not in word_index.claimed and not word.mark]
    if gap.passage.box:
        area = gap.passage.box.grown(glyph, glyph / 2)
        _match(gap, sort_by_line([word for word in spare if area.contains_centre(word.box)], glyph), word_index)
        return
    taken: list[Word] = []
    for word in sort_by_line([word for word in spare if _is_between(word, gap.before, gap.after, glyph)], glyph):
        is_new_line = bool(taken) and not is_level(taken[-1].box, word.box, glyph)
        if is_new_line and estimate_length(taken) > 0.7 * len(match_key(gap.text)):
            break
        taken.append(word)
    _match(gap, taken, word_index)


def _match(gap: Gap, words: Sequence[Word], word_index: WordIndex) -> None:
    ink = tuple(word for word in words if word.is_illegible and not word.mark)
    if ink and fits_ink(len(match_key(gap.text)), ink):
        gap.fill(ink, word_index)
