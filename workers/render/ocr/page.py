"""The words in a page's pixels. A trained detector finds the lines, and the ink shows what it missed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from layout.boxes import Box, clusters, shapes, sides
from layout.page.fitted_lines import fitted
from layout.page.line_ink import ink_of
from layout.page.noise import with_blots, without_rule_pieces, without_strays
from layout.page.phrases import Blob
from layout.page.pictures import without_drawings
from layout.page.rendered import Word
from layout.page.scripts import without_debris
from layout.page.separators import with_usual_separators
from layout.page.stamps import Stamp
from layout.page.text_lines import TextLine
from layout.page.words import as_one
from workers.render.ocr.detection import detect
from workers.render.ocr.missed import boxed_words, missed_words
from workers.render.ocr.surface import Surface
from workers.render.ocr.words import read_line

LETTER = 11  # pixels: the size at which the detector is shown a page's usual letters
COVERED = 0.6  # of a word's box
AROUND = 2.5  # glyphs of paper that the detector sees round a patch of ink


def read_pixels(surface: Surface, typed: Sequence[Word], is_scan: bool) -> tuple[list[Word], list[Box]]:
    """The words, and the ink that is no word. Unless `is_scan`, the detector looks only where there is ink."""
    writing, glyph = surface.writing, surface.glyph
    blobs = [blob.box for blob in (*writing.letters, *writing.marks)]
    lines = fitted(list(_detected(surface, is_scan)), blobs, surface.rules.vertical, writing.mask)
    read = [_read_turned(surface, line) if line.is_tall else surface.read(line) for line in lines]
    words = _once_each([replace(word, line=n) for n, line in enumerate(without_debris(read)) for word in line])
    words = _once_each([*words, *missed_words(surface, words), *boxed_words(surface)])
    words = without_rule_pieces(words, surface.grey, glyph)
    words = without_strays(with_usual_separators(words), typed, glyph, is_scan)
    words = with_blots(without_drawings(words, writing, glyph))
    return _apart_from_drawings(words, surface)


def _apart_from_drawings(words: list[Word], surface: Surface) -> tuple[list[Word], list[Box]]:
    drawn = [word.box for word in words if word.mark and not word.text and word.box.height > 1.5 * surface.glyph]
    art = surface.writing.outside([word.box for word in words if word.text]).art
    return [word for word in words if word.text or word.box not in drawn], drawn + [blob.box for blob in art]


def read_stamp(stamp: Stamp, glyph: float) -> list[Word]:
    """What is legible of it. The rest is a picture."""
    left, top = stamp.box.x0, stamp.box.y0
    lines = [read_line(ink_of(line, stamp.alone), glyph) for line in detect(stamp.alone, 0.5)]
    sure = [[word for word in line if len(word.text) > 1 and word.is_sure] for line in lines]
    return [
        replace(word, box=Box(*np.add(word.box, (left, top, left, top)).tolist()), overlay=True)
        for word in (as_one(line, " ") for line in sure if line)
    ]


def _detected(surface: Surface, is_scan: bool) -> Iterator[TextLine]:
    glyph, page = surface.glyph, Box(0, 0, *surface.grey.shape[::-1])
    areas = [page]
    if not is_scan:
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
    ink = surface.ink_of(line.turned(1))
    runs = ink.runs(0)
    gaps = [b - a for (_, a), (b, _) in pairwise(runs)]
    if line.height < 2 * line.length or (gaps and np.median(gaps) > 0.5 * ink.height) or ink.height < 4:
        return [word for word in surface.read(line) if len(runs) == 1 and word.is_sure]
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
