"""Reads the words in a page's pixels. A trained detector finds the lines, and the ink shows what it missed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from layout.boxes import Box, box_array, box_polygons, containing_boxes
from layout.page.fitted_lines import fit_lines
from layout.page.ink import areas_around
from layout.page.line_ink import crop_line_ink
from layout.page.noise import (
    clear_edge_shadows,
    clear_false_dashes,
    clear_false_words,
    clear_rule_pieces,
    clear_texture,
    flag_blotted_figures,
)
from layout.page.phrases import Blob
from layout.page.pictures import mark_drawings
from layout.page.rendered import Word
from layout.page.scripts import clear_unsupported_scripts
from layout.page.separators import fix_separators
from layout.page.stamps import Stamp
from layout.page.text_lines import TextLine
from layout.page.words import merge_words
from workers.render.ocr.detection import DETECTOR_GLYPH, detect_lines
from workers.render.ocr.missed import boxed_words, missed_words
from workers.render.ocr.other_scripts import read_other_scripts
from workers.render.ocr.second_look import overlooked_words
from workers.render.ocr.surface import Surface
from workers.render.ocr.words import read_line

MAX_COVERED = 0.6  # of a word's box
INK_MARGIN = 2.5  # glyphs of paper that the detector sees round a patch of ink


def ocr_page(
    surface: Surface, layer_words: Sequence[Word], is_scan: bool, languages: Sequence[str]
) -> tuple[list[Word], list[Box]]:
    """Returns the words, and the boxes of drawings. Unless `is_scan`, the detector looks only where there is ink."""
    writing, glyph = surface.writing, surface.glyph
    blobs = [blob.box for blob in (*writing.letters, *writing.marks)]
    lines = fit_lines(list(_detect_in_surface(surface, is_scan)), blobs, surface.rules.vertical, writing.mask)
    read = [_read_tall_line(surface, line) if line.is_tall else surface.read(line) for line in lines]
    read = clear_unsupported_scripts(read)
    words = _drop_duplicates([replace(word, line=n) for n, line in enumerate(read) for word in line])
    words = _drop_duplicates([*words, *missed_words(surface, words), *boxed_words(surface)])
    words = clear_rule_pieces(words, surface.grey, glyph)
    words = clear_false_dashes(words, surface.grey, surface.rules, glyph)
    words = mark_drawings(clear_false_words(words, layer_words, glyph, is_scan), writing, glyph)
    words = _add_overlooked(clear_texture(words, surface.grey, glyph), surface, len(lines))
    words = clear_edge_shadows(words, Box(0, 0, *surface.grey.shape[::-1]), glyph)
    words = read_other_scripts(surface, lines, words, languages, is_scan)  # it reads figures anew, so it goes first
    return _split_off_drawings(flag_blotted_figures(fix_separators(words)), surface)


def _add_overlooked(words: list[Word], surface: Surface, first_line: int) -> list[Word]:
    """Adds the words that a second look finds, in place of the marks that their ink was taken for."""
    if not (found := overlooked_words(surface, words, first_line)):
        return words
    holding = containing_boxes([word.box.grown(2, 2) for word in found], [word.box for word in words])
    kept = [word for word, hosts in zip(words, holding, strict=True) if word.text or not hosts]
    return _drop_duplicates([*kept, *found])


def _split_off_drawings(words: list[Word], surface: Surface) -> tuple[list[Word], list[Box]]:
    drawn = [word.box for word in words if word.mark and not word.text and word.box.height > 1.5 * surface.glyph]
    art = surface.writing.outside([word.box for word in words if word.text]).art
    return [word for word in words if word.text or word.box not in drawn], drawn + [blob.box for blob in art]


def read_stamp(stamp: Stamp, glyph: float) -> list[Word]:
    """Returns the legible lines of a stamp, each as one word."""
    left, top = stamp.box.x0, stamp.box.y0
    lines = [read_line(crop_line_ink(line, stamp.alone), glyph) for line in detect_lines(stamp.alone, 0.5)]
    sure = [[word for word in line if len(word.text) > 1 and word.is_sure] for line in lines]
    return [
        replace(word, box=Box(*np.add(word.box, (left, top, left, top)).tolist()), overlay=True)
        for word in (merge_words(line, " ") for line in sure if line)
    ]


def _detect_in_surface(surface: Surface, is_scan: bool) -> Iterator[TextLine]:
    glyph, blobs = surface.glyph, (*surface.writing.letters, *surface.writing.art)
    ink = [blob.box for blob in blobs if not _is_frame(blob)]
    areas = [Box(0, 0, *surface.grey.shape[::-1])] if is_scan else areas_around(ink, INK_MARGIN * glyph, surface.grey)
    for area in areas:
        rows, columns = area.pixels
        for line in detect_lines(surface.grey[rows, columns], min(1, DETECTOR_GLYPH / glyph)):
            yield replace(line, cx=line.cx + columns.start, cy=line.cy + rows.start)


def _is_frame(blob: Blob) -> bool:
    return blob.ink < 0.03 * blob.box.area


def _read_tall_line(surface: Surface, line: TextLine) -> list[Word]:
    """Reads a tall box as a line on its side. Digits one over another are left to be read from the ink."""
    ink = surface.ink_of(line.turned(1))
    runs = ink.runs(0)
    gaps = [b - a for (_, a), (b, _) in pairwise(runs)]
    if line.height < 2 * line.length or (gaps and np.median(gaps) > 0.5 * ink.height) or ink.height < 4:
        return [word for word in surface.read(line) if len(runs) == 1 and word.is_sure]
    readings = [read_line(ink, surface.glyph), surface.read(line.turned(-1))]
    best = max(readings, key=lambda words: sum(len(word.text) * (word.confidence or 0) for word in words))
    return best if len(ink.blobs) > 2 or sum(len(word.text) for word in best) > 2 else []


def _drop_duplicates(words: list[Word]) -> list[Word]:
    """Keeps the longer, surer reading where two overlapping lines have read the same ink."""
    words = sorted(words, key=lambda word: -len(word.text) * (word.confidence or 0))
    boxes = box_polygons(box_array(word.box for word in words))
    tree, kept = shapely.STRtree(boxes), set[int]()
    for n, word in enumerate(words):
        others = [m for m in tree.query(boxes[n]) if m in kept and words[m].text]
        others = [m for m in others if not word.text or _is_same_line(words[m], word)]
        if not others or shapely.union_all(boxes[others]).intersection(boxes[n]).area < MAX_COVERED * word.box.area:
            kept.add(n)
    return [words[n] for n in sorted(kept)]


def _is_same_line(a: Word, b: Word) -> bool:
    """Returns whether two words are alike in size and angle, unlike a watermark and the print that it crosses."""
    return a.style.size < 2.5 * b.style.size and abs((a.angle - b.angle + 180) % 360 - 180) < 25
