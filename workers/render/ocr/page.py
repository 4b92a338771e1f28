"""The words in a page's pixels. A trained detector finds the lines, and the ink shows what it missed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from layout.boxes import Box, clusters, holders, shapes, sides
from layout.page.fitted_lines import fitted
from layout.page.line_ink import ink_of, is_lone_dash
from layout.page.phrases import Blob, Writing, find_phrases
from layout.page.pictures import looks_written, without_drawings
from layout.page.scripts import FOREIGN_PAGE, without_debris
from layout.page.separators import with_usual_separators
from layout.page.sheet import Pixels, Rules, Style, Word
from layout.page.stamps import Stamp
from layout.page.strays import with_blots, without_strays
from layout.page.text_lines import TextLine
from layout.page.ticks import TICKED
from layout.page.words import as_one
from workers.render.ocr.detection import detect
from workers.render.ocr.networks import recognise
from workers.render.ocr.words import CAPITAL, read_line

LETTER = 11  # pixels: the size at which the detector is shown a page's usual letters
SURE = 0.9  # for writing that only one of the detector and the ink has found
COVERED = 0.6  # of a word's box
BAR = 0.72  # of its box in ink: a 1 has less, for its flag
AROUND = 2.5  # glyphs of paper that the detector sees round a patch of ink


@dataclass(frozen=True, eq=False)
class Surface:
    """What OCR has to read: a page less its own text."""

    grey: Pixels
    other: Pixels  # the map of rules and clutter
    writing: Writing
    rules: Rules
    glyph: float

    def read(self, line: TextLine) -> list[Word]:
        return read_line(ink_of(line, self.grey, self.other), self.glyph)


def read_pixels(surface: Surface, typed: Sequence[Word], is_whole: bool) -> tuple[list[Word], list[Box]]:
    """The words, and the ink that is no word. Unless `is_whole`, the detector looks only where there is ink."""
    writing, glyph = surface.writing, surface.glyph
    blobs = [blob.box for blob in (*writing.letters, *writing.marks)]
    lines = fitted(list(_detected(surface, is_whole)), blobs, surface.rules.vertical, writing.mask)
    read = [_read_turned(surface, line) if line.is_tall else surface.read(line) for line in lines]
    words = _once_each([replace(word, line=n) for n, line in enumerate(without_debris(read)) for word in line])
    words = _once_each([*words, *_missed(surface, words), *_boxed(surface)])
    words = without_strays(with_usual_separators(words), typed, glyph, is_whole)
    words = with_blots(without_drawings(words, writing, glyph))
    drawn = [word.box for word in words if word.mark and not word.text and word.box.height > 1.5 * glyph]
    art = writing.outside([word.box for word in words if word.text]).art
    return [word for word in words if word.text or word.box not in drawn], drawn + [blob.box for blob in art]


def _missed(surface: Surface, words: Sequence[Word]) -> Iterator[Word]:
    """The ink that no legible word covers, read phrase by phrase."""
    glyph, legible = surface.glyph, [word for word in words if word.text]
    rest = surface.writing.outside([word.box.grown(2, 2) for word in legible])
    phrases = find_phrases(rest, surface.rules, glyph)
    illegible = [word for word in words if not word.text]
    darkest = np.median([surface.grey[word.box.pixels].min(initial=255) for word in legible] or [0])
    is_foreign = sum(not word.mark for word in illegible) > FOREIGN_PAGE * len(legible) + 2
    known = holders([word.box.grown(2, 2) for word in illegible], [phrase.box for phrase in phrases])
    for phrase, over in zip(phrases, known, strict=True):
        box, ink = phrase.box, sum(blob.ink for blob in phrase.blobs)
        is_worth_trying = phrase.legible and 0.45 * glyph < box.height < 6 * glyph and not (over and is_foreign)
        is_worth_trying &= any(b.ink < BAR * b.box.area and b.box.width > 0.22 * glyph for b in phrase.blobs)
        found = without_debris([surface.read(TextLine.around(box))])[0] if is_worth_trying else []
        sure = [word for word in found if (word.confidence or 0) > SURE and not word.unsure]
        if found and (len(sure) == len(found) or len(sure) >= max(3, 0.7 * len(found))):
            yield from found
        elif is_lone_dash(box, ink, glyph) and surface.grey[box.pixels].min() < (darkest + 255) / 2:
            yield Word(box, ink, "-", "ocr", confidence=SURE)  # a minus, or a dash for no amount
        elif not over:
            yield Word(box, ink, mark=not looks_written(phrase, rest.mask, glyph))


def _boxed(surface: Surface) -> Iterator[Word]:
    """What seems to be the mark in a tick box may be a digit or a letter in a frame."""
    for box in (box for box, state in surface.writing.ticks.items() if state == TICKED):
        inside = surface.grey[box.grown(-0.16 * box.width, -0.16 * box.height).pixels]
        found = recognise(np.pad(inside, len(inside) // 5, constant_values=int(inside.max())))
        text, confidence = (
            "".join(one.text for one in found).strip(),
            min((c.confidence for c in found if c.text != " "), default=0),
        )
        if text.isascii() and text.isalnum() and text not in "xXvVyY" and confidence > SURE:
            style = Style(surface.glyph / CAPITAL)
            yield Word(box.grown(-0.2 * box.width, -0.2 * box.height), int(box.width), text, "ocr", style, confidence)


def read_stamp(stamp: Stamp, glyph: float) -> list[Word]:
    """What is legible of it. The rest is a picture."""
    blank, left, top = np.zeros_like(stamp.alone), stamp.box.x0, stamp.box.y0
    lines = [read_line(ink_of(line, stamp.alone, blank), glyph) for line in detect(stamp.alone, 0.5)]
    sure = [[word for word in line if len(word.text) > 1 and (word.confidence or 0) > SURE] for line in lines]
    return [
        replace(word, box=Box(*np.add(word.box, (left, top, left, top)).tolist()), overlay=True)
        for word in (as_one(line, " ") for line in sure if line)
    ]


def _detected(surface: Surface, is_whole: bool) -> Iterator[TextLine]:
    glyph, page = surface.glyph, Box(0, 0, *surface.grey.shape[::-1])
    areas = [page]
    if not is_whole:
        ink = [blob.box for blob in (*surface.writing.letters, *surface.writing.art) if not _is_frame(blob)]
        areas = [box.grown(AROUND * glyph, AROUND * glyph).clipped(page) for box in ink]
        while len(joined := clusters(areas, 0, 0)) < len(areas):
            areas = joined
    for area in areas:
        rows, columns = area.pixels
        for line in detect(surface.grey[rows, columns], min(1, LETTER / glyph)):
            yield replace(line, cx=line.cx + columns.start, cy=line.cy + rows.start)


def _is_frame(blob: Blob) -> bool:
    return blob.ink < 0.03 * blob.box.area


def _read_turned(surface: Surface, line: TextLine) -> list[Word]:
    """A tall box is a line on its side, or else digits one over another, which the ink then parts."""
    ink = ink_of(line.turned(1), surface.grey, surface.other)
    runs = ink.runs(0)
    gaps = [b - a for (_, a), (b, _) in pairwise(runs)]
    if line.height < 2 * line.length or (gaps and np.median(gaps) > 0.5 * ink.height) or ink.height < 4:
        return [word for word in surface.read(line) if len(runs) == 1 and (word.confidence or 0) > SURE]
    readings = [read_line(ink, surface.glyph), surface.read(line.turned(-1))]
    best = max(readings, key=lambda words: sum(len(word.text) * (word.confidence or 0) for word in words))
    return best if len(ink.blobs) > 2 or sum(len(word.text) for word in best) > 2 else []


def _once_each(words: list[Word]) -> list[Word]:
    """Two lines may overlap, and each read the same ink. The longer, surer reading stays."""
    words = sorted(words, key=lambda word: -len(word.text) * (word.confidence or 0))
    boxes = shapes(sides(word.box for word in words))
    tree, kept = shapely.STRtree(boxes), set[int]()
    for n, word in enumerate(words):
        over = [m for m in tree.query(boxes[n]) if m in kept and words[m].text]
        over = [m for m in over if not word.text or _is_same_line(words[m], word)]
        if not over or shapely.union_all(boxes[over]).intersection(boxes[n]).area < COVERED * word.box.area:
            kept.add(n)
    return [words[n] for n in sorted(kept)]


def _is_same_line(a: Word, b: Word) -> bool:
    """As against a watermark, and the small print that it runs across."""
    return a.style.size < 2.5 * b.style.size and abs((a.angle - b.angle + 180) % 360 - 180) < 25
