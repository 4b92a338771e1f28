"""The image that OCR reads: a page without its text layer, with a map of its rules and clutter."""

from dataclasses import dataclass

import cv2

from layout.page.fitted_lines import MAX_LEVEL_ANGLE
from layout.page.ink import Ink, morph
from layout.page.line_ink import CLUTTER, RULE, LineInk, crop_line_ink
from layout.page.phrases import Writing
from layout.page.rendered import Pixels, Rules, Word
from layout.page.text_lines import TextLine
from workers.render.ocr.words import read_line

LARGE_TYPE = 4.5  # glyphs: in type this size, the strokes of a letter pass for rules


@dataclass(frozen=True, eq=False)
class Surface:
    grey: Pixels
    clutter: Pixels  # `RULE` or `CLUTTER` on the ink that is not writing
    writing: Writing
    rules: Rules
    glyph: float
    drafts_figures: bool  # whether a model will read the page too, so that a figure need not be read exactly yet

    def ink_of(self, line: TextLine) -> LineInk:
        is_large = min(line.height, line.length) > LARGE_TYPE * self.glyph
        return crop_line_ink(line, self.grey, None if is_large else self.clutter)

    def read(self, line: TextLine) -> list[Word]:
        return read_line(self.ink_of(line), self.glyph, self.drafts_figures and abs(line.angle) < MAX_LEVEL_ANGLE)


def build_surface(grey: Pixels, ink: Ink, writing: Writing, rules: Rules, drafts_figures: bool = False) -> Surface:
    clutter = morph(ink.mask & ~writing.mask, cv2.MORPH_DILATE, 3, 3) & ~writing.mask
    clutter *= CLUTTER
    for rule in rules.horizontal:
        area = clutter[rule.grown(0, 2).pixels]
        area[area > 0] = RULE
    for box in writing.ticks:
        clutter[box.grown(2, 2).pixels] = CLUTTER
    return Surface(grey, clutter, writing, rules, ink.glyph, drafts_figures)
