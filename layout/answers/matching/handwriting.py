"""Text that the model could read and OCR could not. It stands if poor readings of about its size lie in its place."""

from collections.abc import Sequence
from itertools import groupby

from layout.answers.matching.claims import characters, fits
from layout.answers.matching.formulas import has_formula
from layout.answers.matching.gaps import Gap, along_line, in_lines, is_level
from layout.answers.matching.normalization import key
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, hull
from layout.page.rendered import Word

REACH = 8.0  # glyphs, from a printed label to what is written after it
SCRAWL = 2.0  # the least width of a drawing that may be a line of writing, against its height
DEBRIS = 0.4  # of the characters in a paragraph's place, for it to be taken as written by hand


def tie_handwriting(gaps: Sequence[Gap], word_index: WordIndex, glyph: float, drawings: Sequence[Box]) -> list[Word]:
    """Gives the scraps of ink that lie among such text, and that no reading has. Any of `drawings` may be a scrawl."""
    scraps: list[Word] = []
    if not any(word.is_debris and not word.mark and word not in word_index.taken for word in word_index.words):
        return scraps
    scrawls = [Word(box, int(box.width)) for box in drawings if box.width > SCRAWL * box.height]
    for _, group in groupby((gap for gap in gaps if key(gap.text) and not has_formula(gap)), lambda gap: gap.passage):
        own = list(group)
        if not own[0].fragment:
            _tie_paragraph(own[0], word_index, glyph, scrawls)
        elif (ink := _if_by_hand(own, word_index, glyph)) is not None:
            scraps += _share_out(ink, own, word_index, glyph)
            word_index.taken.update(scraps)
        else:
            for gap in own:
                _tie_in_line(gap, word_index, glyph)
    return scraps


def _share_out(ink: list[Word], gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> list[Word]:
    """Each gap takes the ink between its neighbours. Gives the scraps that are left."""
    for gap in gaps:
        words = [word for word in ink if word not in word_index.taken and _is_between(word, gap, glyph)]
        if any(not word.mark for word in words):
            gap.fill(words, word_index)
        else:
            gap.join_neighbour()
    return [word for word in ink if word not in word_index.taken and (word.is_debris or word.mark)]


def _if_by_hand(gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> list[Word] | None:
    """The unclaimed words among a paragraph's own, if OCR made little of the whole, and the text is of their size."""
    matched = gaps[0].fragment.words if gaps[0].fragment else []
    area = _extent(matched, word_index, glyph)
    ink = in_lines([word for word in word_index.words if word not in word_index.taken and area.holds(word.box)], glyph)
    whole = tuple(word for word in (*matched, *ink) if not word.mark)
    is_poor = characters(tuple(word for word in whole if word.is_debris)) >= DEBRIS * characters(whole)
    return ink if is_poor and len(whole) > len(matched) and fits(len(key(gaps[0].entry.text)), whole) else None


def _extent(matched: Sequence[Word], word_index: WordIndex, glyph: float) -> Box:
    """A paragraph's box, with the illegible ink at its ends."""
    area = hull(word.box for word in matched)
    ends = [along_line(matched[end], way, REACH * glyph, word_index, glyph) for end, way in ((0, -1), (-1, 1))]
    area = hull([area, *(word.box for part in ends for word in part if word.is_debris and not word.mark)])
    return area.grown(REACH * glyph, 0) if not is_level(matched[0].box, matched[-1].box, glyph) else area


def _is_between(word: Word, gap: Gap, glyph: float) -> bool:
    def follows(a: Box, b: Box) -> bool:
        return a.cx < b.cx if is_level(a, b, glyph) else a.cy < b.cy

    before, after = None if gap.opens else gap.before, None if gap.closes else gap.after
    return (not before or follows(before.box, word.box)) and (not after or follows(word.box, after.box))


def _tie_in_line(gap: Gap, word_index: WordIndex, glyph: float) -> None:
    """As what is written into a printed line."""
    ends = [(gap.before, 1)] * (not gap.opens) + [(gap.after, -1)] * (not gap.closes)
    found = (
        one for word, way in ends if word for one in along_line(word, way, REACH * glyph, word_index, glyph)[::way]
    )
    _tie(gap, list(dict.fromkeys(found)), word_index)


def _tie_paragraph(gap: Gap, word_index: WordIndex, glyph: float, scrawls: Sequence[Word]) -> None:
    """One of which nothing matched takes what is in its box, or else the lines that follow the word before it."""
    box = gap.passage.box
    spare = [word for word in (*word_index.words, *scrawls) if word not in word_index.taken and not word.mark]
    if box:
        _tie(gap, in_lines([word for word in spare if box.grown(glyph, glyph / 2).holds(word.box)], glyph), word_index)
        return
    between = Gap(gap.passage, gap.entry, gap.start, gap.text, gap.before, gap.after)
    taken: list[Word] = []
    for word in in_lines([word for word in spare if _is_between(word, between, glyph)], glyph):
        is_new_line = bool(taken) and not is_level(taken[-1].box, word.box, glyph)
        if is_new_line and characters(tuple(taken)) > 0.7 * len(key(gap.text)):
            break
        taken.append(word)
    _tie(gap, taken, word_index)


def _tie(gap: Gap, words: Sequence[Word], word_index: WordIndex) -> None:
    ink = tuple(word for word in words if word.is_debris and not word.mark)
    if ink and fits(len(key(gap.text)), ink):
        gap.fill(ink, word_index)
